#include "hyperdo/search/learn.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "search/options.hpp"
#include "search/problem.hpp"
#include "search/sample.hpp"

namespace hyperdo {
namespace {

/// The user declares mutual influence by a block, or by the lines of a structure to refine.
void split_undirected(Learned& learned, const search::Problem& problem, bool is_mutual) {
  DisjointSets declared(problem.names.size());
  for (const std::vector<VertexId>& block : problem.blocks) {
    for (const VertexId v : block) declared.join(block[0], v);
  }
  if (problem.refine) {
    const Hypergraph& outline = problem.refine->outline();
    for (VertexId v; v < outline.vertex_count(); ++v) {
      declared.join(outline.members(outline.component_of(v))[0], v);
    }
  }
  for (const Edge edge : learned.pattern.undirected()) {
    const bool is_line = is_mutual || declared.first(edge.first) == declared.first(edge.second);
    (is_line ? learned.lines : learned.undecided).push_back(edge);
  }
}

/// A CPDAG is a chain graph, but one with further arrows need not be.
Structure as_chain_graph(const Learned& learned) {
  const auto arrows = learned.pattern.arrows();
  try {
    return Structure(
        Statements{learned.pattern.names(), {arrows.begin(), arrows.end()}, learned.lines});
  } catch (const InputError& error) {
    throw NoAnswerError(fmt::format(
        "the undirected edges cannot all be mutual influence; choose the kind chain. As lines, {}",
        error.what()));
  }
}

}  // namespace

Learned learn(const DataSource& data, std::span<const std::string> header,
              const LearnOptions& options) {
  search::check_options(options);
  search::Problem problem = search::problem_of(search::chosen_variables(header, options), options);
  const auto states = search::declared_states(problem.names, options);
  const search::Sample sample = search::read_sample(data, problem, states, options);
  search::Finding found = sample.find(problem, options);

  Learned learned{.kind = options.kind,
                  .pattern = std::move(found.pattern),
                  .structure = std::move(found.structure),
                  .conflicts = std::move(found.conflicts),
                  .notes = sample.notes,
                  .rows = sample.rows,
                  .score = found.score,
                  .states = sample.states,
                  .cuts = sample.cuts};
  learned.notes.insert(learned.notes.end(), found.notes.begin(), found.notes.end());
  split_undirected(learned, problem, options.mutual);
  if (!learned.structure && !learned.lines.empty()) learned.structure = as_chain_graph(learned);
  if (options.bootstrap > 0) search::add_stability(learned, sample, problem, options);
  return learned;
}

}  // namespace hyperdo
