#include "hyperdo/graph/procedures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/derived.hpp"
#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {
namespace {

constexpr std::array<std::string_view, 6> kProcedureNames{"as-written", "graph",     "hypergraph",
                                                          "deletion",   "shrinking", "regimes"};

/// For each vertex, whether it is in an explicit head.
std::vector<bool> in_explicit_heads(const Statements& said) {
  std::vector<bool> flags(said.vertices.size());
  for (const Hyperedge& edge : said.hyperedges) {
    for (const VertexId vertex : edge.head) flags[vertex] = true;
  }
  return flags;
}

/// A hidden cause of one vertex can be summed into that vertex's full table, and nowhere else.
void cut_confounding(Statements& said, const std::vector<bool>& is_target) {
  std::vector<bool> needs_cause = in_explicit_heads(said);
  for (const auto& [a, b] : said.lines) {
    if (!is_target[a] && !is_target[b]) needs_cause[a] = needs_cause[b] = true;
  }
  for (const NoisyVertex& noisy : said.noisy) needs_cause[noisy.effect] = true;
  for (const Edge pair : std::exchange(said.confounded, {})) {
    const VertexId other = is_target[pair.first] ? pair.second : pair.first;
    if (!is_target[pair.first] && !is_target[pair.second]) {
      said.confounded.push_back(pair);
    } else if (!is_target[other] && needs_cause[other]) {
      add_hidden_cause(said, pair);
    }
  }
}

Statements redirected_statements(const Structure& structure, std::vector<bool> is_target) {
  Statements said = structure.statements();
  cut_confounding(said, is_target);
  is_target.resize(said.vertices.size());

  for (const auto& [a, b] : std::exchange(said.lines, {})) {
    if (!is_target[a] && !is_target[b]) said.lines.push_back({a, b});
    if (is_target[a]) said.arrows.push_back({a, b});
    if (is_target[b]) said.arrows.push_back({b, a});
  }
  std::erase_if(said.arrows, [&](Edge arrow) { return is_target[arrow.second]; });
  std::erase_if(said.noisy, [&](const NoisyVertex& noisy) { return is_target[noisy.effect]; });

  // The outline starts with the explicit hyperedges.
  for (HyperedgeId edge; edge < said.hyperedges.size(); ++edge) {
    said.hyperedges[edge] = redirect(structure.outline(), edge, is_target);
  }
  std::erase_if(said.hyperedges, [](const Hyperedge& edge) { return edge.head.empty(); });
  return said;
}

/// After redirection, targets are only in tails.
Statements without_targets(Statements said, std::vector<bool> is_target) {
  is_target.resize(said.vertices.size());
  Statements kept{};
  std::vector<VertexId> new_id(said.vertices.size());
  for (VertexId vertex; vertex < new_id.size(); ++vertex) {
    if (is_target[vertex]) continue;
    new_id[vertex] = VertexId(kept.vertices.insert(said.vertices[vertex]).first);
    kept.states.push_back(std::move(said.states[vertex]));
  }
  const auto renumbered = [&](std::vector<VertexId> vertices) {
    std::erase_if(vertices, [&](VertexId vertex) { return is_target[vertex]; });
    for (VertexId& vertex : vertices) vertex = new_id[vertex];
    return vertices;
  };
  for (const auto kind : {&Statements::arrows, &Statements::lines, &Statements::confounded}) {
    for (const auto& [first, second] : said.*kind) {
      if (!is_target[first]) (kept.*kind).push_back({new_id[first], new_id[second]});
    }
  }
  for (auto& [tail, head] : said.hyperedges) {
    kept.hyperedges.push_back({renumbered(std::move(tail)), renumbered(std::move(head))});
  }
  kept.hidden = renumbered(std::move(said.hidden));
  for (const auto& [effect, off] : said.noisy) {
    kept.noisy.push_back({new_id[effect]});
    for (const auto& [vertex, label] : off) {
      if (!is_target[vertex]) kept.noisy.back().off.push_back({new_id[vertex], label});
    }
  }
  return kept;
}

Statements with_regimes(Statements said, const std::vector<bool>& is_target) {
  const std::vector<bool> is_explicit = in_explicit_heads(said);
  // A regime overrides the causes, as no further cause could.
  std::erase_if(said.noisy, [&](const NoisyVertex& noisy) { return is_target[noisy.effect]; });
  for (VertexId target; target < is_target.size(); ++target) {
    if (!is_target[target]) continue;
    const VertexId regime = add_vertex(said, "F_" + said.vertices[target]);
    if (is_explicit[target]) {
      said.hyperedges.push_back({{regime}, {target}});
    } else {
      said.arrows.push_back({regime, target});
    }
    if (!said.states[target].empty()) said.states[regime].emplace_back("idle");
    for (const std::string& state : said.states[target]) {
      said.states[regime].push_back("do_" + state);
    }
  }
  return said;
}

Structure starting_point(const Structure& structure, Procedure procedure,
                         const Progress& progress) {
  if (procedure == Procedure::kGraph || procedure == Procedure::kDeletion) return shadow(structure);
  if (procedure == Procedure::kHypergraph || procedure == Procedure::kShrinking) {
    return canonical_hypergraph(structure, progress);
  }
  return structure;
}

}  // namespace

std::string_view name_of(Procedure procedure) {
  return kProcedureNames.at(static_cast<std::size_t>(procedure));
}

Procedure procedure_named(std::string_view name) {
  const auto* found = std::ranges::find(kProcedureNames, name);
  if (found != kProcedureNames.end())
    return static_cast<Procedure>(found - kProcedureNames.begin());
  const std::vector<std::string> known(kProcedureNames.begin(), kProcedureNames.end());
  throw InputError(fmt::format("there is no procedure '{}' among {}{}", name, listed(known),
                               suggestion(name, known)));
}

Structure intervene(const Structure& structure, std::span<const VertexId> targets,
                    Procedure procedure, const Progress& progress) {
  const Structure start = starting_point(structure, procedure, progress);
  const std::vector<bool> is_target = flags_of(start.outline(), targets);
  if (procedure == Procedure::kRegimes) {
    return Structure(with_regimes(start.statements(), is_target));
  }
  Statements said = redirected_statements(start, is_target);
  if (procedure == Procedure::kDeletion || procedure == Procedure::kShrinking) {
    said = without_targets(std::move(said), is_target);
  }
  return Structure(std::move(said));
}

}  // namespace hyperdo
