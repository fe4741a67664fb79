#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "search/pc.hpp"

namespace hyperdo::search {

using Vertices = std::vector<VertexId>;

/// A set given which a test found independence.
struct Separator {
  Vertices given;
  double log_p = 0;
};

/// Puts questions to the tests, and looks for sets that separate.
class SeparatorSearch {
 public:
  /// The arguments must outlive it.
  SeparatorSearch(const IndependenceTests& tests, const Problem& problem, const PcOptions& options);

  const IndependenceTests& tests() const { return tests_; }
  const Problem& problem() const { return problem_; }
  const PcOptions& options() const { return options_; }
  std::size_t variable_count() const { return problem_.names.size(); }
  double log_alpha() const { return log_alpha_; }
  std::size_t max_given() const { return options_.max_given.value_or(variable_count()); }
  bool is_set(VertexId vertex, std::size_t regime) const;

  /// Two variables, and the regimes in which to test them.
  struct Pair {
    VertexId first;
    VertexId second;
    std::vector<std::size_t> regimes;
  };
  /// Rows that set neither variable keep both the edge between them and any separator. Where those
  /// are few, rows that set just one count too: they hide no edge, but may keep a false one.
  Pair pair(VertexId first, VertexId second) const;

  std::optional<double> log_p(const Pair& pair, std::span<const VertexId> given) const;
  /// How far the log p-value lies below the level, shared among `tries` tests. Zero if it does not.
  double dependence(const Pair& pair, std::span<const VertexId> given, double tries = 1) const;

  struct Outcome {
    std::optional<Separator> separator = {};
    bool had_sets = false;
    /// If not, no larger set could be tested either.
    bool was_informative = false;
    bool was_cut_short = false;
  };
  enum class Want : bool { kFirst, kBest };
  /// Tries the subsets of each pool that have this size, earlier members first. The best separator
  /// is the one with the highest p-value.
  Outcome search(const Pair& pair, std::span<const Vertices> pools, std::size_t size, Want want,
                 const Progress& heartbeat) const;
  /// The best of the smallest separators.
  std::optional<Separator> smallest(const Pair& pair, std::span<const Vertices> pools,
                                    const Progress& heartbeat) const;

 private:
  const IndependenceTests& tests_;
  const Problem& problem_;
  const PcOptions& options_;
  double log_alpha_;
};

}  // namespace hyperdo::search
