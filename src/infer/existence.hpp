#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "infer/request.hpp"

namespace hyperdo {

/// The components whose normalisers could be zero, under some intervention. In increasing order.
std::vector<ComponentId> suspect_components(const Model& model);

/// Checks that a model has a distribution under an intervention: that no component's normaliser is
/// zero for parent values that can occur. Pruning would hide that from a query about other
/// variables. Remembers recent verdicts, and is safe to share between threads.
class ExistenceCheck {
 public:
  explicit ExistenceCheck(Model model) : model_(std::move(model)) {}

  /// Throws NoAnswerError, naming the component and its parents' values.
  void require(const Request& request, const QueryOptions& options);

  /// As `require`, but passes over components without parents that hold evidence. If the evidence
  /// proves possible, their normalisers are positive, and they may be too large to compute.
  void require_if_possible(const Request& request, const QueryOptions& options);

 private:
  struct Case {
    std::vector<Setting> intervention;
    std::vector<ComponentId> suspects;

    friend bool operator==(const Case&, const Case&) = default;
  };

  const std::vector<ComponentId>& suspects();
  void check(Case asked, const QueryOptions& options);

  Model model_;
  std::once_flag listed_;
  std::vector<ComponentId> suspects_;
  std::mutex mutex_;
  std::deque<Case> passed_;
};

}  // namespace hyperdo
