#include "infer/plan_cache.hpp"

#include <algorithm>

#include "infer/request.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kMostPlans = 32;
constexpr double kMostBytes = 256e6;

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
