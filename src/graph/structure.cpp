#include "hyperdo/graph/structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "graph/cliques.hpp"
#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

void require_declared(const Names& names, VertexId vertex) {
  if (vertex < names.size()) return;
  throw InputError(fmt::format("vertex id {} is past the {} that are declared", std::size_t{vertex},
                               names.size()));
}

/// Checks the edges, and keeps the first of each that is repeated. `sign` tells their kind.
void tidy_edges(const Names& names, std::vector<Edge>& edges, std::string_view sign) {
  if (edges.empty()) return;
  for (const auto& [first, second] : edges) {
    require_declared(names, std::max(first, second));
    if (first == second) {
      throw InputError(fmt::format("{0} {1} {0} is a loop; remove it", names[first], sign));
    }
  }
  const bool is_directed = sign == "->";
  const auto ends = [&](std::size_t i) {
    const auto [first, second] = edges[i];
    return is_directed || first < second ? edges[i] : Edge{second, first};
  };
  const auto by_first = Lists<std::size_t>::grouped(names.size(), [&](auto add) {
    for (std::size_t i = 0; i < edges.size(); ++i) add(ends(i).first, i);
  });
  std::vector<std::size_t> last_first(names.size(), names.size());
  std::vector<bool> is_repeat(edges.size());
  for (const std::size_t i : by_first.values()) {
    is_repeat[i] = std::exchange(last_first[ends(i).second], ends(i).first) == ends(i).first;
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (!is_repeat[i]) edges[kept++] = edges[i];
  }
  edges.resize(kept);
}

Statements tidied(Statements said) {
  tidy_edges(said.vertices, said.arrows, "->");
  tidy_edges(said.vertices, said.lines, "--");
  tidy_edges(said.vertices, said.confounded, "<->");
  std::sort(said.hidden.begin(), said.hidden.end());
  said.hidden.erase(std::unique(said.hidden.begin(), said.hidden.end()), said.hidden.end());
  if (!said.hidden.empty()) require_declared(said.vertices, said.hidden.back());
  std::ranges::stable_sort(said.noisy, {}, &NoisyVertex::effect);
  for (const auto& [effect, off] : said.noisy) {
    require_declared(said.vertices, effect);
    for (const auto& state : off) require_declared(said.vertices, state.vertex);
  }
  const auto twice = std::ranges::adjacent_find(said.noisy, {}, &NoisyVertex::effect);
  if (twice != said.noisy.end()) {
    throw InputError(
        fmt::format("'{}' is called noisy twice; keep one", said.vertices[twice->effect]));
  }
  if (!said.states.empty()) require_declared(said.vertices, VertexId(said.states.size() - 1));
  said.states.resize(said.vertices.size());
  return said;
}

Hypergraph outline_of(const Statements& said) {
  std::vector<Hyperedge> edges = said.hyperedges;
  edges.reserve(edges.size() + said.arrows.size() + said.lines.size());
  for (const auto& [from, to] : said.arrows) edges.push_back({{from}, {to}});
  for (const auto& [first, second] : said.lines) edges.push_back({{}, {first, second}});
  return {said.vertices, edges};
}

Statements statements_of(const Hypergraph& graph) {
  Statements said{graph.names()};
  said.hyperedges.reserve(graph.hyperedge_count());
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    said.hyperedges.push_back(graph.hyperedge(edge));
  }
  return said;
}

}  // namespace

struct Structure::Data {
  explicit Data(Statements said)
      : statements(tidied(std::move(said))), outline(outline_of(statements)) {}

  Statements statements;
  Hypergraph outline;
  mutable std::once_flag causes_added;
  mutable std::optional<Structure> with_causes;
};

Structure::Structure(Statements statements)
    : data_(std::make_shared<const Data>(std::move(statements))) {}

Structure::Structure(const Hypergraph& graph) : Structure(statements_of(graph)) {}

const Statements& Structure::statements() const { return data_->statements; }
const Names& Structure::names() const { return data_->statements.vertices; }
const Hypergraph& Structure::outline() const { return data_->outline; }

Hypergraph Structure::hypergraph(const Progress& progress) const {
  const Statements& said = statements();
  if (said.arrows.empty() && said.lines.empty()) return outline();
  std::vector<Hyperedge> edges = canonical_hyperedges(said, progress);
  edges.insert(edges.end(), said.hyperedges.begin(), said.hyperedges.end());
  return {names(), edges};
}

Structure with_hidden_causes(const Structure& structure) {
  if (structure.statements().confounded.empty()) return structure;
  const Structure::Data& data = *structure.data_;
  std::call_once(data.causes_added, [&] {
    Statements said = data.statements;
    for (const Edge pair : std::exchange(said.confounded, {})) add_hidden_cause(said, pair);
    data.with_causes.emplace(std::move(said));
  });
  return *data.with_causes;
}

Structure shadow(const Structure& structure) {
  const std::vector<Hyperedge>& hyperedges = structure.statements().hyperedges;
  if (hyperedges.empty()) return structure;
  double count = 0;
  for (const auto& [tail, head] : hyperedges) {
    count += static_cast<double>(tail.size() * head.size()) + pair_count(head.size());
  }
  check_edge_count(count, "the shadow");

  Statements said = structure.statements();
  said.hyperedges.clear();
  for (const auto& [tail, head] : hyperedges) {
    for (const VertexId from : tail) {
      for (const VertexId to : head) said.arrows.push_back({from, to});
    }
    add_pairs(said.lines, head);
  }
  return Structure(std::move(said));
}

}  // namespace hyperdo
