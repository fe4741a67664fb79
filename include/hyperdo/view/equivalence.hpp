#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/equivalence.hpp"
#include "hyperdo/graph/equivalence_class.hpp"
#include "hyperdo/graph/pattern.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// The verdict, and the witness in words.
std::string to_text(const Equivalence& equivalence);
std::string to_json(const Equivalence& equivalence);

/// One edge on each line. An unknown direction is `a - b`, which is not structure text.
std::string to_text(const Pattern& pattern, std::size_t max_rows = kAllRows);
std::string to_json(const Pattern& pattern);

/// What there is to say about a Markov equivalence class.
struct ClassSummary {
  Complexes complexes;
  Structure largest_chain_graph;
  std::optional<Pattern> cpdag;
  /// In decimal digits.
  std::string dag_count;
  std::vector<Structure> dags;
};

/// Lists at most `most_complexes` complexes and `most_dags` DAGs. Throws LimitError if those DAGs
/// hold more than ten million vertices and arrows.
ClassSummary summarise_class(const Structure& structure, std::size_t most_complexes,
                             std::size_t most_dags, const Progress& progress = {});

/// Each list of edges stops after `max_rows`, but the DAGs are whole.
std::string to_text(const ClassSummary& summary, std::size_t max_rows = kAllRows);
/// The count is a string, since it can be past the range of any reader's numbers.
std::string to_json(const ClassSummary& summary);

}  // namespace hyperdo
