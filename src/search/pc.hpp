#pragma once

#include <cstddef>
#include <optional>

#include "hyperdo/core/progress.hpp"
#include "search/independence_tests.hpp"
#include "search/learner.hpp"

namespace hyperdo::search {

/// For each end of an edge. It is all there are among 11 neighbours.
inline constexpr std::size_t kMostSetsTried = 500;

struct PcOptions {
  /// Otherwise it finds a class of DAGs.
  bool finds_chain_graph = false;
  double alpha = 0.01;
  /// Without it, sets may have any size, but only the likeliest `kMostSetsTried` of each are tried.
  std::optional<std::size_t> max_given = {};
  Progress progress = {};
};

/// PC-stable (Colombo and Maathuis 2014), or its form for LWF chain graphs (Javidian, Valtorta and
/// Jamshidi 2020). Whatever the tests say, some DAG extends the pattern or, for a chain graph, the
/// pattern has the edges of the structure, which is the largest that the knowledge allows.
Finding find_by_tests(const IndependenceTests& tests, const Problem& problem,
                      const PcOptions& options);

}  // namespace hyperdo::search
