#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "infer/plan.hpp"

namespace hyperdo {

/// One model's recent plans, bounded in number and in memory. Safe to share between threads.
class PlanCache {
 public:
  explicit PlanCache(Model model) : model_(std::move(model)) {}

  const Model& model() const { return model_; }
  /// Plans if need be, without holding up other threads. Throws InputError for bad targets.
  std::shared_ptr<const Plan> get(const QueryShape& shape, const QueryOptions& options);

 private:
  struct Entry {
    QueryShape shape;
    std::shared_ptr<const Plan> plan;
  };

  Model model_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
  double bytes_ = 0;
};

}  // namespace hyperdo
