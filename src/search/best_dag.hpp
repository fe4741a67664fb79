#pragma once

#include <cstdint>
#include <functional>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/data/rows.hpp"
#include "hyperdo/graph/pattern.hpp"
#include "learn/design.hpp"
#include "search/knowledge.hpp"
#include "search/score.hpp"

namespace hyperdo::search {

struct DagOptions {
  /// Otherwise it climbs hills.
  bool searches_orders = true;
  Criterion criterion = Criterion::kSparse;
  /// BDeu's equivalent sample size.
  double sample_size = 1;
  /// How many steps hill climbing walks on from a peak.
  std::size_t tabu = 10;
  std::uint64_t seed = 0;
  Progress progress = {};
  /// If set, takes the result's score, unless cells are missing.
  std::function<void(double)> take_score = {};
};

/// The best DAG that the search finds from `start`, which must respect the knowledge.
Dag best_dag(const Score& score, const Knowledge& knowledge, Dag start, const DagOptions& options);

/// The same for rows, which may have measurements, weights, missing cells and a column of regimes.
Dag best_dag(const Rows& rows, const Regimes& regimes, const Names& names,
             const Knowledge& knowledge, const DagOptions& options);

/// The DAGs that neither the data nor the knowledge can tell from this one. An edge is directed by
/// an immorality, by knowledge, by a regime that intervenes on just one of its ends (Hauser and
/// Bühlmann 2012), or by what follows from those.
Pattern class_of(const Dag& dag, const Regimes& regimes, const Names& names,
                 const Knowledge& knowledge);

}  // namespace hyperdo::search
