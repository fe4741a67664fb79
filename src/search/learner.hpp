#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hyperdo/data/rows.hpp"
#include "hyperdo/search/learn.hpp"
#include "learn/design.hpp"
#include "search/knowledge.hpp"

/// What every learner receives and returns. A bootstrap calls one on several threads at once.
namespace hyperdo::search {

/// All but the cells, so it serves any kind of data and every resample.
struct Problem {
  /// Sorted, so that a tie that goes to the earlier vertex does not depend on the columns' order.
  Names names;
  Regimes regimes;
  /// Required and forbidden edges, tiers, and the order of the blocks; it is consistent. A line
  /// needs both directions to be allowed. A constant column is allowed no edge that is not
  /// required, and a measurement none to a category.
  Knowledge knowledge;
  /// In causal order, each in increasing order. They need not hold every variable.
  std::vector<std::vector<VertexId>> blocks = {};
  /// `LearnOptions::refine`, on `names`.
  std::optional<Structure> refine = {};
  /// What `attach_copies` returned.
  std::vector<Edge> copies = {};
};

struct Finding {
  /// Every adjacency, directed only where the data or the knowledge determine the direction.
  Pattern pattern;
  /// A chain graph or hyperedges, with a line for each of the pattern's undirected edges.
  std::optional<Structure> structure = {};
  /// Sentences with no full stop. They and the notes reach the user.
  std::vector<std::string> conflicts = {};
  std::vector<std::string> notes = {};
  std::optional<double> score = {};
};

/// Calls the learner that the options name. `rows` has a column for each name, and then any of
/// regimes. It may have measurements, weights, missing cells and repeated rows, and every weight is
/// positive. Of the options, a learner reads only its own, the seed and the progress.
Finding find_in_rows(const Rows& rows, const Problem& problem, const LearnOptions& options);

}  // namespace hyperdo::search
