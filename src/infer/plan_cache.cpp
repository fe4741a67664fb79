#include "infer/plan_cache.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kMostPlans = 32;
constexpr double kMostBytes = 256e6;

void check_targets(const Model& model, std::span<const VertexId> targets) {
  std::vector<bool> seen(model.variable_count());
  for (const VertexId target : targets) {
    require_known(model, target);
    if (seen[target]) {
      throw InputError(
          fmt::format("the target '{}' is listed twice; list it once", model.name(target)));
    }
    seen[target] = true;
  }
}

}  // namespace

std::shared_ptr<const Plan> PlanCache::get(const QueryShape& shape, const QueryOptions& options) {
  std::unique_lock lock(mutex_);
  if (const auto entry = std::ranges::find(entries_, shape, &Entry::shape);
      entry != entries_.end()) {
    if (!entry->plan->needs_remaking(options.memory_limit)) {
      entries_.splice(entries_.begin(), entries_, entry);
      return entry->plan;
    }
    bytes_ -= entry->plan->idle_bytes();
    entries_.erase(entry);
  }
  lock.unlock();
  check_targets(model_, shape.targets);
  std::shared_ptr<const Plan> plan = make_plan(model_, shape, options);
  lock.lock();
  bytes_ += plan->idle_bytes();
  while (!entries_.empty() && (entries_.size() >= kMostPlans || bytes_ > kMostBytes)) {
    bytes_ -= entries_.back().plan->idle_bytes();
    entries_.pop_back();
  }
  entries_.push_front({shape, plan});
  return plan;
}

}  // namespace hyperdo
