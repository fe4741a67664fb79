#include "infer/plan.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

constexpr double kMostIdleBytes = 128e6;

/// How many workspaces of this size a plan keeps between runs.
std::size_t idle_count(double bytes) {
  constexpr std::size_t kMost = 2;
  return std::min(kMost, static_cast<std::size_t>(kMostIdleBytes / (bytes + 1)));
}

[[noreturn]] void refuse(double bytes, const std::string& reason) {
  constexpr double kMoreThanAnyMachine = 1e13;
  throw LimitError(fmt::format(
      "an exact answer needs {} of memory, {}. Ask about fewer variables, or observe or intervene "
      "on some that cut the model apart{}. Query, effect and rank can also estimate an answer "
      "(with --method sample, or method=\"sample\" in Python)",
      format_bytes(bytes), reason,
      bytes > kMoreThanAnyMachine
          ? ""
          : ", or raise the limit (--memory-limit, or memory_limit in Python and C++)"));
}

}  // namespace

Plan::Plan(const Circuit& circuit, std::span<const TensorId> results, Bindings bindings,
           Outputs outputs, double answer_entries, double memory_limit)
    : program_(std::make_unique<const Program>(circuit, results, memory_limit)),
      bindings_(std::move(bindings)),
      outputs_(std::move(outputs)),
      answer_bytes_(sizeof(double) * answer_entries) {}

Cost Plan::cost() const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (!program_) return {kInfinity, kInfinity, kInfinity};
  Cost total = program_->cost;
  total.bytes += answer_bytes_;
  return total;
}

double Plan::idle_bytes() const {
  if (!program_) return 0;
  const double arena = sizeof(double) * static_cast<double>(program_->arena_entries);
  const std::size_t lists =
      sizeof(OffsetPair) * (program_->offsets.size() + outputs_.cells.values().size()) +
      2 * sizeof(Step) * program_->tensor_count;
  return static_cast<double>(lists) + arena * static_cast<double>(idle_count(arena));
}

bool Plan::fits(double memory_limit) const {
  return program_ && program_->can_run() && cost().bytes <= memory_limit;
}

bool Plan::needs_remaking(double memory_limit) const {
  return program_ && program_->is_addressable() && !program_->can_run() &&
         cost().bytes <= memory_limit;
}

void Plan::require_fit(double memory_limit) const {
  if (fits(memory_limit)) return;
  refuse(cost().bytes, program_ && cost().bytes <= memory_limit
                           ? "with a table past the limit of 2^32 entries"
                           : "and the limit is " + format_bytes(memory_limit));
}

void Plan::require_wide_fit(double memory_limit) const {
  const std::size_t extra = sizeof(Wide) * program_->input_entries +
                            (sizeof(Wide) - sizeof(double)) * program_->arena_entries;
  if (const double bytes = cost().bytes + static_cast<double>(extra); bytes > memory_limit) {
    refuse(bytes, "since its numbers pass the range of doubles, and the limit is " +
                      format_bytes(memory_limit));
  }
}

std::vector<const double*> Plan::bind(const QueryValues& values) const {
  std::vector<const double*> inputs = bindings_.tables;
  for (const auto& [input, edge] : bindings_.changing) inputs[input] = values.tables[edge].data();
  for (const auto& [input, weighted] : bindings_.weights) inputs[input] = values.weights[weighted];
  for (const auto& [input, fixed, stride] : bindings_.slices) {
    inputs[input] += stride * values.states[fixed];
  }
  return inputs;
}

std::vector<std::size_t> Plan::slice_starts(const QueryValues& values) const {
  std::vector<std::size_t> starts(bindings_.tables.size());
  for (const auto& [input, fixed, stride] : bindings_.slices)
    starts[input] += stride * values.states[fixed];
  return starts;
}

std::unique_ptr<Workspace<double>> Plan::borrow() const {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    auto workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }
  return std::make_unique<Workspace<double>>(*program_);
}

void Plan::give_back(std::unique_ptr<Workspace<double>> workspace) const {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < idle_count(sizeof(double) * static_cast<double>(program_->arena_entries))) {
    idle_.push_back(std::move(workspace));
  }
}

}  // namespace hyperdo
