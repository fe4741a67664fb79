#include "hyperdo/search/learned_graph.hpp"

#include <algorithm>
#include <utility>

namespace hyperdo {

StructureOrPattern graph_of(const Learned& learned, const Progress& progress) {
  const bool has_states =
      std::ranges::any_of(learned.states, [](const auto& states) { return !states.empty(); });
  // Readers close a pattern under Meek's rules, which would direct the edge to a column's copy.
  if (!learned.structure && !has_states &&
      apply_meek_rules(learned.pattern, progress).arrows().size() ==
          learned.pattern.arrows().size()) {
    return learned.pattern;
  }
  Statements said =
      (learned.structure ? *learned.structure : dag_extension(learned.pattern, progress))
          .statements();
  said.states = learned.states;
  Structure structure(std::move(said));
  if (learned.undecided.empty()) return structure;
  return ClassMember{std::move(structure), learned.undecided};
}

}  // namespace hyperdo
