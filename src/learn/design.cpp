#include "learn/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/noisy.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

constexpr double kMostFittedEntries = 5e7;
constexpr double kMostIteratedEntries = 4e6;  // The optimiser keeps some forty copies.
constexpr std::size_t kMostFittedHyperedges = 2'000'000;

/// Adds the subsets of `order` vertices that meet the head.
void add_subsets(const Hypergraph& graph, HyperedgeId edge, std::size_t order,
                 std::set<std::vector<VertexId>>& seen, std::vector<Hyperedge>& hyperedges) {
  const auto scope = graph.scope(edge);
  const std::size_t tail_size = graph.tail(edge).size();
  // Positions fall from the first to the last, so the first is in the head.
  std::vector<std::size_t> chosen(order);
  for (std::size_t i = 0; i < order; ++i) chosen[i] = scope.size() - 1 - i;
  while (chosen[0] >= tail_size) {
    Hyperedge subset;
    std::vector<VertexId> key;
    for (auto at = chosen.rbegin(); at != chosen.rend(); ++at) {
      (*at < tail_size ? subset.tail : subset.head).push_back(key.emplace_back(scope[*at]));
    }
    std::sort(key.begin(), key.end());
    if (seen.insert(std::move(key)).second) hyperedges.push_back(std::move(subset));
    if (hyperedges.size() > kMostFittedHyperedges) {
      throw LimitError(
          fmt::format("there are over {} interactions of {} variables; lower the order",
                      kMostFittedHyperedges, order));
    }
    std::size_t moved = order;
    while (moved > 0 && chosen[moved - 1] == order - moved) --moved;
    if (moved == 0) return;
    --chosen[moved - 1];
    for (; moved < order; ++moved) chosen[moved] = chosen[moved - 1] - 1;
  }
}

double cell_count(std::span<const Variable> variables, std::span<const VertexId> scope) {
  double count = 1;
  for (const VertexId v : scope) count *= static_cast<double>(variables[v].states.size());
  return count;
}

/// Rows that fix only part of a component have normalisers of their own, and so no closed form.
bool is_partly_set(const Hypergraph& graph, ComponentId id, const Regimes& regimes) {
  return std::ranges::any_of(regimes, [&](const std::vector<VertexId>& regime) {
    const auto inside =
        std::ranges::count_if(regime, [&](VertexId v) { return graph.component_of(v) == id; });
    return inside > 0 && inside < std::ssize(graph.members(id));
  });
}

std::optional<HyperedgeId> closed_form_edge(const Hypergraph& graph, ComponentId id,
                                            const Regimes& regimes) {
  if (is_partly_set(graph, id, regimes)) return std::nullopt;
  const std::size_t all = graph.members(id).size() + graph.parents(id).size();
  for (const HyperedgeId edge : graph.hyperedges(id)) {
    if (graph.scope(edge).size() == all) return edge;
  }
  return std::nullopt;
}

/// Adds a table's entries to `total`, and throws LimitError if that passes `limit`.
void add_entries(const Hypergraph& graph, HyperedgeId edge, double cells, double& total,
                 double limit, std::string_view whole) {
  total += cells;
  if (total <= limit) return;
  throw LimitError(fmt::format(
      "the hyperedge {} needs a table of {:.3g} entries, which takes {} past the limit of {:.3g}. "
      "Cap the order of interactions (--max-order 2, or max_order=2), or remove edges",
      describe(graph.names(), graph.hyperedge(edge)), cells, whole, limit));
}

Model uniform_model(const Hypergraph& graph, std::vector<Variable> variables,
                    const Regimes& regimes, std::map<VertexId, Noisy> noisy) {
  double in_model = 0;
  std::vector<Potential> potentials(graph.hyperedge_count());
  for (ComponentId id; id < graph.component_count(); ++id) {
    if (const auto links = noisy.find(graph.members(id)[0]); links != noisy.end()) {
      potentials[graph.hyperedges(id)[0]] = {
          graph.parents(id), {links->first}, {}, std::move(links->second)};
      continue;
    }
    const auto closed = closed_form_edge(graph, id, regimes);
    double in_component = 0;
    for (const HyperedgeId edge : graph.hyperedges(id)) {
      const double cells = cell_count(variables, graph.scope(edge));
      add_entries(graph, edge, cells, in_model, kMostFittedEntries, "the model");
      if (!closed)
        add_entries(graph, edge, cells, in_component, kMostIteratedEntries, "its component");
      auto [tail, head] = graph.hyperedge(edge);
      const double value = edge == closed ? 1 / cell_count(variables, head) : 1;
      potentials[edge] = {std::move(tail), std::move(head),
                          std::vector<double>(static_cast<std::size_t>(cells), value)};
    }
  }
  return {std::move(variables), std::move(potentials)};
}

FittedComponent fitted_component(const Model& model, ComponentId id, const Regimes& regimes,
                                 std::vector<std::size_t>& position) {
  const Hypergraph& graph = model.graph();
  FittedComponent component;
  for (const std::size_t column : family_columns(graph, id, false)) {
    position[column] = component.variables.size();
    component.sizes.push_back(model.state_count(component.variables.emplace_back(column)));
  }
  component.first_member = component.variables.size() - graph.members(id).size();
  for (const std::vector<VertexId>& regime : regimes) {
    std::vector<bool>& responds = component.responds.emplace_back(component.first_member, false);
    for (const VertexId member : component.members()) {
      responds.push_back(!std::ranges::binary_search(regime, member));
    }
  }
  if (const auto edge = noisy_edge(model, component.variables.back())) {
    const NoisyLayout& layout = component.noisy.emplace(model, *edge);
    component.method = FitMethod::kNoisy;
    component.edges = {*edge};
    component.parameter_count = static_cast<double>(layout.free_rows.size() * (layout.width - 1));
    for (std::size_t cause = 0; cause < component.first_member; ++cause) {
      component.scopes.push_back({cause, component.first_member});
    }
    return component;
  }
  if (const auto closed = closed_form_edge(graph, id, regimes)) {
    component.edges = {*closed};
    const std::size_t cells = model.table(*closed).size();
    const std::size_t rows = cells / component.member_settings();
    component.parameter_count = static_cast<double>(cells - rows);
  } else {
    component.method = FitMethod::kLikelihood;
    component.edges.assign(graph.hyperedges(id).begin(), graph.hyperedges(id).end());
  }
  for (const HyperedgeId edge : component.edges) {
    std::vector<std::size_t>& scope = component.scopes.emplace_back();
    for (const VertexId variable : graph.scope(edge)) scope.push_back(position[variable]);
    component.strides.push_back(
        row_major_strides(scope, [&](auto v) { return component.sizes[v]; }));
  }
  if (component.method == FitMethod::kLikelihood && !is_partly_set(graph, id, regimes)) {
    component.decomposition =
        Decomposition::of(component.sizes, component.first_member, component.scopes);
  }
  if (component.parameter_count <= kMostReportedParameters) {
    component.terms.emplace(component.sizes, component.first_member, component.scopes);
    component.parameter_count = static_cast<double>(component.terms->size());
  }
  return component;
}

}  // namespace

std::size_t FittedComponent::member_settings() const {
  std::size_t count = 1;
  for (const std::size_t size : std::span(sizes).subspan(first_member)) count *= size;
  return count;
}

bool FittedComponent::any_responds(std::size_t regime) const {
  return regime == 0 || std::ranges::count(responds[regime], true) > 0;
}

Tables FittedComponent::filled(double value) const {
  if (noisy) return {std::vector(noisy->uniform.size(), value)};
  Tables tables;
  tables.reserve(edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    tables.emplace_back(strides[i][0] * sizes[scopes[i][0]], value);
  }
  return tables;
}

Design::Design(const Hypergraph& graph, std::vector<Variable> variables, Regimes all_regimes,
               std::map<VertexId, Noisy> noisy)
    : uniform(uniform_model(graph, std::move(variables), all_regimes, std::move(noisy))),
      regimes(std::move(all_regimes)) {
  std::vector<std::size_t> position(graph.vertex_count());
  components.reserve(graph.component_count());
  for (ComponentId id; id < graph.component_count(); ++id) {
    components.push_back(fitted_component(uniform, id, regimes, position));
  }
}

Hypergraph hypergraph_to_fit(const Structure& structure, std::optional<std::size_t> max_order,
                             const Progress& progress) {
  check_noisy_vertices(structure);
  const Hypergraph graph = without_noisy_mechanisms(structure).hypergraph(progress);
  const Hypergraph& outline = structure.outline();
  std::vector<Hyperedge> hyperedges;
  std::set<std::vector<VertexId>> seen;
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    // Only a noisy vertex has parents here.
    if (graph.incoming(vertex).empty()) {
      hyperedges.push_back({outline.parents(outline.component_of(vertex)), {vertex}});
    }
  }
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (max_order && graph.scope(edge).size() > *max_order) {
      add_subsets(graph, edge, *max_order, seen, hyperedges);
    } else {
      hyperedges.push_back(graph.hyperedge(edge));
    }
  }
  return {graph.names(), hyperedges};
}

std::vector<std::size_t> family_columns(const Hypergraph& graph, ComponentId component,
                                        bool has_regimes) {
  const std::vector<VertexId> parents = graph.parents(component);
  std::vector<std::size_t> columns(parents.begin(), parents.end());
  columns.insert(columns.end(), graph.members(component).begin(), graph.members(component).end());
  if (has_regimes) columns.push_back(graph.vertex_count());
  return columns;
}

}  // namespace hyperdo
