#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/graph/separation.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

/// Up to these sizes, counted without hidden vertices, `check` tries every statement.
inline constexpr std::size_t kMostExhaustiveVariables = 12;
inline constexpr std::size_t kMostExhaustiveStates = 1'000'000;

struct CheckOptions {
  /// A dependence up to this counts as none. Rounding errors are about 1e-15.
  double tolerance = 1e-13;
  /// When the check is not exhaustive, the most statements to compute for each axiom.
  std::size_t max_statements = 2000;
  Progress progress = {};
};

enum class Verdict : std::uint8_t {
  kHolds,
  kFails,
  /// Not every statement was tried, and none of those tried fails.
  kUndecided,
  /// Of minimality, when the distribution is not Markov.
  kNotApplicable,
};

/// A statement about two variables x and y given z, and how far the distribution is from it.
struct MeasuredStatement {
  Independence statement;
  /// The largest gap between P(x, y | z) and P(x | z) P(y | z), as a fraction of the larger of the
  /// two, over the values that z can take. It runs from 0 to 1, and rare events count in full.
  double dependence = 0;
};

struct AxiomResult {
  Verdict verdict = Verdict::kUndecided;
  /// The statement that fails. For minimality it is the one that removing `edge` would add, and is
  /// absent if no observed vertices would separate its ends.
  std::optional<MeasuredStatement> witness = {};
  /// For minimality: an arrow or line of the shadow that the distribution does not need.
  std::optional<Edge> edge = {};
};

struct AxiomReport {
  /// The structure with its hidden causes. The vertices in the results are its own.
  Structure structure;
  /// Every separation is an independence.
  AxiomResult markov = {};
  /// The distribution is Markov to the shadow, and to no proper subgraph of it.
  AxiomResult minimal = {};
  /// Every independence is a separation.
  AxiomResult faithful = {};
  bool is_exhaustive = false;
  /// The statements whose dependence was computed, and those whose tables were too large.
  std::size_t tested = 0;
  std::size_t skipped = 0;
  double tolerance = 0;
  /// The model's variables that the structure lacks or hides.
  std::vector<std::string> summed_out = {};
};

/// Checks the causal axioms for the model's distribution over the structure's observed vertices,
/// matched by name. Throws InputError if the model lacks one, and NoAnswerError if it has no
/// distribution.
AxiomReport check(const Structure& structure, const Engine& engine,
                  const CheckOptions& options = {});

}  // namespace hyperdo
