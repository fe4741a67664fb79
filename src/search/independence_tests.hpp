#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "hyperdo/core/ids.hpp"

namespace hyperdo::search {

/// Is `first` independent of `second`, given `given`?
struct Hypothesis {
  VertexId first;
  /// The variable after the last is the regime itself: does `first` respond alike in all of them?
  VertexId second;
  std::span<const VertexId> given;
  /// The regimes whose rows count, in increasing order. Each is a stratum, unless it is `second`.
  std::span<const std::size_t> regimes;
};

/// What the constraint-based learners know of the data.
class IndependenceTests {
 public:
  virtual ~IndependenceTests() = default;

  /// The weight of a regime's rows.
  virtual double rows_in(std::size_t regime) const = 0;

  /// The log of the p-value. Where that is below `log_alpha`, any upper bound that is too. Nothing
  /// if the data are too few or too uniform to have shown a dependence, in which case they are so
  /// for any larger `given`. Called on several threads at once.
  virtual std::optional<double> log_p_value(const Hypothesis& hypothesis,
                                            double log_alpha) const = 0;

  /// Whether, in enough rows to tell, `function` is a function of `argument`.
  virtual bool determines(VertexId argument, VertexId function) const = 0;
};

}  // namespace hyperdo::search
