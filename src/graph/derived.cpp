#include "hyperdo/graph/derived.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/identification.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/graph/relations.hpp"

namespace hyperdo {
namespace {

struct NamedRelation {
  std::string_view name;
  std::vector<VertexId> (*find)(const Hypergraph&, std::span<const VertexId>);
};

constexpr std::array kNamedRelations{NamedRelation{"parents", parents},
                                     NamedRelation{"children", children},
                                     NamedRelation{"neighbours", neighbours},
                                     NamedRelation{"co_tails", co_tails},
                                     NamedRelation{"boundary", boundary},
                                     NamedRelation{"closure", closure},
                                     NamedRelation{"ancestors", ancestors},
                                     NamedRelation{"anterior", anterior},
                                     NamedRelation{"descendants", descendants},
                                     NamedRelation{"non_descendants", non_descendants},
                                     NamedRelation{"markov_blanket", markov_blanket}};

Statements without_edges(const Structure& structure) {
  const Statements& said = structure.statements();
  return {.vertices = said.vertices, .states = said.states, .hidden = said.hidden};
}

/// The hyperedges of `structure`, with its vertices, for each of which `keep(graph, edge)` holds.
template <class Keep>
Statements hyperedges_where(const Structure& structure, const Progress& progress, Keep keep) {
  const Structure whole = with_hidden_causes(structure);
  const Hypergraph graph = whole.hypergraph(progress);
  Statements said = without_edges(whole);
  said.noisy = whole.statements().noisy;
  Reporter reporter(progress, "comparing hyperedges");
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    reporter.report(static_cast<double>(edge) / static_cast<double>(graph.hyperedge_count()));
    if (keep(graph, edge)) said.hyperedges.push_back(graph.hyperedge(edge));
  }
  return said;
}

/// Whether another hyperedge contains `edge` and is larger or, being equal, earlier.
bool is_absorbed(const Hypergraph& graph, HyperedgeId edge) {
  // For each of its vertices, the hyperedges that have it on the same side, in increasing order.
  std::vector<std::span<const HyperedgeId>> sharers;
  for (const VertexId vertex : graph.head(edge)) sharers.push_back(graph.incoming(vertex));
  for (const VertexId vertex : graph.tail(edge)) sharers.push_back(graph.outgoing(vertex));
  const auto fewest = std::ranges::min(sharers, {}, &std::span<const HyperedgeId>::size);
  return std::ranges::any_of(fewest, [&](HyperedgeId other) {
    const auto has_other = [&](auto list) {
      return std::binary_search(list.begin(), list.end(), other);
    };
    return (other < edge || graph.scope(other).size() > sharers.size()) &&
           std::ranges::all_of(sharers, has_other);
  });
}

/// The co-tails in the canonical hypergraph: those of explicit tails, and those with arrows into
/// the same child.
std::vector<VertexId> canonical_co_tails(const Structure& structure,
                                         std::span<const VertexId> set) {
  const Hypergraph& graph = structure.outline();
  // The outline starts with the explicit hyperedges.
  const std::size_t first_arrow = structure.statements().hyperedges.size();
  std::vector<VertexId> found = co_tails(graph, set);
  std::vector<bool> is_visited(graph.vertex_count());
  for (const VertexId vertex : set) {
    for (const HyperedgeId arrow : graph.outgoing(vertex)) {
      const VertexId child = graph.head(arrow)[0];
      if (arrow < first_arrow || is_visited[child]) continue;
      is_visited[child] = true;
      for (const HyperedgeId other : graph.incoming(child)) {
        if (other >= first_arrow && !graph.tail(other).empty()) {
          found.push_back(graph.tail(other)[0]);
        }
      }
    }
  }
  const std::vector<bool> is_in_set = flags_of(graph, set);
  std::erase_if(found, [&](VertexId vertex) { return is_in_set[vertex]; });
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

[[noreturn]] void refuse_name(std::string_view kind, std::string_view name,
                              std::span<const std::string> known) {
  throw InputError(fmt::format("there is no {} '{}' among {}{}", kind, name, listed(known),
                               suggestion(name, known)));
}

}  // namespace

Structure canonical_hypergraph(const Structure& structure, const Progress& progress) {
  const auto all = [](const Hypergraph&, HyperedgeId) { return true; };
  return Structure(hyperedges_where(structure, progress, all));
}

Structure moral_graph(const Structure& structure) {
  const Structure whole = shadow(with_hidden_causes(structure));
  const Hypergraph& graph = whole.outline();
  Lists<VertexId> married;
  auto count = static_cast<double>(graph.hyperedge_count());
  for (ComponentId component; component < graph.component_count(); ++component) {
    married.push_back(graph.parents(component));
    count += pair_count(married[component].size());
  }
  check_edge_count(count, "the moral graph");

  Statements said = without_edges(whole);
  said.lines = whole.statements().arrows;
  const std::vector<Edge>& lines = whole.statements().lines;
  said.lines.insert(said.lines.end(), lines.begin(), lines.end());
  for (std::size_t i = 0; i < married.size(); ++i) add_pairs(said.lines, married[i]);
  return Structure(std::move(said));
}

Structure canonical_dag(const Structure& structure) {
  const Structure whole = with_hidden_causes(structure);
  const Hypergraph& graph = whole.outline();
  Statements said{};
  for (ComponentId component; component < graph.component_count(); ++component) {
    std::string name;
    for (const VertexId member : graph.members(component)) {
      name.append(name.empty() ? "" : ", ").append(graph.name(member));
    }
    const VertexId child = add_vertex(said, std::move(name));
    for (const VertexId parent : graph.parents(component)) {
      said.arrows.push_back({VertexId(std::size_t{graph.component_of(parent)}), child});
    }
  }
  return Structure(std::move(said));
}

Structure maximal_hyperedges(const Structure& structure, const Progress& progress) {
  return Structure(hyperedges_where(structure, progress, std::not_fn(is_absorbed)));
}

Structure undirected_hypergraph(const Structure& structure, const Progress& progress) {
  std::set<std::vector<VertexId>> scopes;
  const auto is_new = [&](const Hypergraph& graph, HyperedgeId edge) {
    std::vector<VertexId> scope(graph.scope(edge).begin(), graph.scope(edge).end());
    std::sort(scope.begin(), scope.end());
    return scopes.insert(std::move(scope)).second;
  };
  Statements said = hyperedges_where(structure, progress, is_new);
  said.noisy.clear();
  for (auto& [tail, head] : said.hyperedges) {
    head.insert(head.begin(), tail.begin(), tail.end());
    tail.clear();
  }
  return Structure(std::move(said));
}

Structure derived(const Structure& structure, std::string_view name, const Progress& progress) {
  if (name == "text") return structure;
  if (name == "shadow") return shadow(structure);
  if (name == "hypergraph") return canonical_hypergraph(structure, progress);
  if (name == "moral") return moral_graph(structure);
  if (name == "components") return canonical_dag(structure);
  if (name == "maximal") return maximal_hyperedges(structure, progress);
  if (name == "undirected") return undirected_hypergraph(structure, progress);
  if (name == "projection") return latent_projection(structure);
  const std::vector<std::string> known{"text",       "shadow",  "hypergraph", "moral",
                                       "components", "maximal", "undirected", "projection"};
  refuse_name("form", name, known);
}

Hypergraph with_implicit_hyperedges(const Hypergraph& graph) {
  std::vector<Hyperedge> edges;
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    if (graph.incoming(vertex).empty()) edges.push_back({{}, {vertex}});
  }
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    edges.push_back(graph.hyperedge(edge));
  }
  return {graph.names(), edges};
}

Uniformity uniformity(const Hypergraph& graph) {
  const auto shared_size = [&](auto part) -> std::optional<std::size_t> {
    if (graph.hyperedge_count() == 0) return std::nullopt;
    const std::size_t size = (graph.*part)(HyperedgeId(0)).size();
    for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
      if ((graph.*part)(edge).size() != size) return std::nullopt;
    }
    return size;
  };
  return {shared_size(&Hypergraph::scope), shared_size(&Hypergraph::tail),
          shared_size(&Hypergraph::head)};
}

std::vector<std::string> relation_names() {
  std::vector<std::string> names;
  names.reserve(kNamedRelations.size());
  for (const NamedRelation& relation : kNamedRelations) names.emplace_back(relation.name);
  return names;
}

std::vector<VertexId> related(const Structure& structure, std::string_view relation,
                              std::span<const VertexId> set) {
  const auto* found = std::ranges::find(kNamedRelations, relation, &NamedRelation::name);
  if (found == kNamedRelations.end()) refuse_name("relation", relation, relation_names());
  const Structure whole = with_hidden_causes(structure);
  if (found->find == co_tails) return canonical_co_tails(whole, set);
  return found->find(whole.outline(), set);
}

}  // namespace hyperdo
