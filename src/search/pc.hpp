#pragma once

#include <cstddef>
#include <limits>

#include "hyperdo/core/progress.hpp"
#include "search/independence_tests.hpp"
#include "search/learner.hpp"

namespace hyperdo::search {

struct PcOptions {
  /// Otherwise it finds a class of DAGs.
  bool finds_chain_graph = false;
  double alpha = 0.01;
  std::size_t max_given = std::numeric_limits<std::size_t>::max();
  Progress progress = {};
};

/// PC-stable (Colombo and Maathuis 2014), or its form for LWF chain graphs (Javidian, Valtorta and
/// Jamshidi 2020). Whatever the tests say, some DAG extends the pattern or, for a chain graph, the
/// pattern has the edges of the structure, which is the largest that the knowledge allows.
Finding find_by_tests(const IndependenceTests& tests, const Problem& problem,
                      const PcOptions& options);

}  // namespace hyperdo::search
