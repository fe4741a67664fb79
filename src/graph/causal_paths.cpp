#include "graph/causal_paths.hpp"

#include <fmt/core.h>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {

void require_effect_sets(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                         VertexSpan set) {
  if (treatments.empty() || outcomes.empty()) {
    throw InputError(fmt::format("there is no {}; name at least one",
                                 treatments.empty() ? "treatment" : "outcome"));
  }
  const Hypergraph& graph = structure.outline();
  const std::vector<bool> is_treatment = flags_of(graph, treatments);
  const std::vector<bool> is_outcome = flags_of(graph, outcomes);
  const std::vector<bool> is_member = flags_of(graph, set);
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    if (is_treatment[vertex] && is_outcome[vertex]) {
      throw InputError(fmt::format("'{}' is both a treatment and an outcome; keep it as one",
                                   graph.name(vertex)));
    }
    if (is_member[vertex] && (is_treatment[vertex] || is_outcome[vertex])) {
      throw InputError(fmt::format("'{}' is {}; remove it from the set", graph.name(vertex),
                                   is_treatment[vertex] ? "a treatment" : "an outcome"));
    }
  }
  for (const VertexId vertex : structure.statements().hidden) {
    if (is_treatment[vertex] || is_outcome[vertex] || is_member[vertex]) {
      throw InputError(
          fmt::format("'{}' is hidden; name only observed vertices", graph.name(vertex)));
    }
  }
}

std::vector<bool> reached_avoiding(const Hypergraph& graph, VertexSpan starts, Link along,
                                   VertexSpan barred) {
  const std::vector<bool> is_barred = flags_of(graph, barred);
  std::vector<bool> is_reached = flags_of(graph, starts);
  std::vector<bool> is_crossed(graph.hyperedge_count());
  std::vector<VertexId> pending(starts.begin(), starts.end());
  const auto cross = [&](HyperedgeId edge) {
    if (is_crossed[edge]) return;
    is_crossed[edge] = true;
    for (const VertexId next : along == Link::kForward ? graph.head(edge) : graph.scope(edge)) {
      if (is_reached[next] || is_barred[next]) continue;
      is_reached[next] = true;
      pending.push_back(next);
    }
  };
  while (!pending.empty()) {
    const VertexId vertex = pending.back();
    pending.pop_back();
    for (const HyperedgeId edge : graph.incoming(vertex)) cross(edge);
    if (along != Link::kForward) continue;
    for (const HyperedgeId edge : graph.outgoing(vertex)) cross(edge);
  }
  return is_reached;
}

Hypergraph without_arrows(const Hypergraph& graph, VertexSpan sources,
                          const std::vector<bool>& into) {
  const std::vector<bool> is_source = flags_of(graph, sources);
  std::vector<Hyperedge> families(graph.vertex_count());
  for (VertexId child; child < graph.vertex_count(); ++child) {
    families[child].head = {child};
    for (const VertexId parent : graph.parents(graph.component_of(child))) {
      if (!is_source[parent] || !into[child]) families[child].tail.push_back(parent);
    }
  }
  return {graph.names(), families};
}

std::vector<VertexId> flagged_except(std::vector<bool> flags, VertexSpan except) {
  for (const VertexId vertex : except) flags[vertex] = false;
  std::vector<VertexId> vertices;
  for (VertexId vertex; vertex < flags.size(); ++vertex) {
    if (flags[vertex]) vertices.push_back(vertex);
  }
  return vertices;
}

}  // namespace hyperdo
