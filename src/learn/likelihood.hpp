#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hyperdo/infer/margins.hpp"
#include "learn/design.hpp"

namespace hyperdo {

/// A component's sufficient statistics, observed or expected.
struct Statistics {
  explicit Statistics(const FittedComponent& component);

  /// Counts complete rows over the component's `family_columns`. By equation 7, a row counts unless
  /// every member was intervened on.
  void add(const Design& design, const FittedComponent& component, const Rows& family);
  /// For the exact likelihood: appends a row to `settings`, from one that starts with the
  /// component's variables.
  void add_setting(const FittedComponent& component, const Rows& from, std::size_t row,
                   std::size_t regime, double weight);

  double total() const;

  Tables margins;
  /// For the exact likelihood: what the normaliser depends on, which is the parents and intervened
  /// members. Members that respond are missing.
  Rows settings;
  /// For the pseudo-likelihood and a noisy mechanism: the rows themselves, and each one's regime.
  Rows rows;
  std::vector<std::size_t> regimes;
  /// For a noisy mechanism: the leak's entries, which end the margins.
  std::size_t leak_entries = 0;
};

/// Takes a component's log potentials, and returns its log-likelihood or a stand-in for it. Sets
/// `residuals` to the derivatives, which are observed less expected margins.
struct Objective {
  std::function<double(const Tables& logs, Tables& residuals)> evaluate;
  /// The estimated time of one call.
  double cycles = 0;
};

/// By the component's method. It refers to the first two arguments. Throws LimitError if an exact
/// likelihood does not fit in memory.
Objective objective_of(const FittedComponent& component, const Statistics& statistics,
                       const Progress& progress);

/// Each table's exponential, scaled to a largest entry of one. Returns the logs of those scales'
/// product.
double exponentiate(const Tables& logs, Tables& tables);

/// The same rows in the engine's form.
EvidenceRows as_evidence(const Rows& rows, std::span<const std::size_t> columns);

}  // namespace hyperdo
