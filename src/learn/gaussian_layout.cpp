#include "learn/gaussian_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo::measured {
namespace {

/// Several dense matrices are this wide.
constexpr double kMostColumns = 3000;

Hypergraph graph_to_fit(const Structure& structure, const MixedData& data,
                        const FitOptions& options) {
  Statements said = structure.statements();
  std::map<VertexId, std::vector<VertexId>> parents;
  std::vector<Hyperedge> pairs;
  const auto ends_measured = [&](Edge edge) { return data.is_measurement(edge.second); };
  for (const Edge arrow : said.arrows) {
    if (ends_measured(arrow)) parents[arrow.second].push_back(arrow.first);
  }
  for (const Edge line : said.lines) {
    if (!ends_measured(line)) continue;
    pairs.push_back({{}, {line.first, line.second}});
    for (const VertexId end : pairs.back().head) parents.try_emplace(end);
  }
  std::erase_if(said.arrows, ends_measured);
  std::erase_if(said.lines, ends_measured);
  for (auto& [member, tail] : parents) {
    std::sort(tail.begin(), tail.end());
    said.hyperedges.push_back({std::move(tail), {member}});
  }
  said.hyperedges.insert(said.hyperedges.end(), pairs.begin(), pairs.end());

  Hypergraph graph =
      hypergraph_to_fit(Structure(std::move(said)), options.max_order, options.progress);
  if (data.measurements.size() == graph.vertex_count()) return graph;
  std::vector<Hyperedge> edges;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    edges.push_back(graph.hyperedge(edge));
  }
  std::ranges::stable_partition(
      edges, [&](const Hyperedge& edge) { return !data.is_measurement(edge.head[0]); });
  return {graph.names(), edges};
}

std::vector<VertexId> categories_in(const MixedData& data, std::span<const VertexId> tail) {
  std::vector<VertexId> found(tail.begin(), tail.end());
  std::erase_if(found, [&](VertexId v) { return data.is_measurement(v); });
  return found;
}

void require_narrow(const Hypergraph& graph, ComponentId id, double columns) {
  if (columns <= kMostColumns) return;
  throw LimitError(fmt::format(
      "the component {{{}}} has over {} measurements and effects of categories. Cap the order of "
      "interactions (--max-order 2, or max_order=2), or remove edges",
      listed(graph.names(), graph.members(id)), kMostColumns));
}

/// The members that each interaction of categories acts on, from the lowest order up.
using Interactions = std::map<std::pair<std::size_t, std::vector<VertexId>>, Indices>;

void add_interactions(const Hypergraph& graph, ComponentId id, const MixedData& data,
                      std::span<const VertexId> tail, const Indices& members, Interactions& all) {
  std::vector<VertexId> categories = categories_in(data, tail);
  std::sort(categories.begin(), categories.end());
  std::vector<std::vector<VertexId>> subsets(1);
  double settings = 1;
  for (const VertexId v : categories) {
    const std::size_t states = data.variables[v].states.size();
    require_narrow(graph, id, settings *= static_cast<double>(states));
    for (std::size_t i = states > 1 ? subsets.size() : 0; i-- > 0;) {
      subsets.push_back(subsets[i]);
      subsets.back().push_back(v);
    }
  }
  for (const std::vector<VertexId>& subset : subsets) {
    Indices& acted_on = all[{subset.size(), subset}];
    acted_on.insert(acted_on.end(), members.begin(), members.end());
  }
}

void make_set(Indices& list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// Members and measured parents are each in increasing order.
Indices columns_of(const Component& component, std::span<const VertexId> variables,
                   bool are_members) {
  const std::span<const VertexId> all(component.measured);
  const auto among = are_members ? all.first(component.size) : all.subspan(component.size);
  Indices columns;
  for (const VertexId v : variables) {
    const auto found = std::lower_bound(among.begin(), among.end(), v);
    if (found != among.end() && *found == v) columns.push_back(&*found - all.data());
  }
  return columns;
}

void add_arms(const MixedData& data, Component& component) {
  for (std::size_t regime = 0; regime < data.regimes.size(); ++regime) {
    Indices responding;
    for (std::size_t j = 0; j < component.size; ++j) {
      if (!data.is_set(component.measured[j], regime)) responding.push_back(j);
    }
    const auto known = std::ranges::find(component.responders, responding);
    component.arm_of_regime.push_back(known - component.responders.begin());
    if (known == component.responders.end()) component.responders.push_back(std::move(responding));
  }
}

Component component_of(const Hypergraph& graph, ComponentId id, const MixedData& data) {
  const auto members = graph.members(id);
  Component component{id, members.size(), 0, {members.begin(), members.end()}};
  for (const VertexId v : graph.parents(id)) {
    if (data.is_measurement(v)) component.measured.push_back(v);
  }
  component.width = component.measured.size();
  require_narrow(graph, id, static_cast<double>(component.width));
  component.predictors.resize(component.size);
  component.neighbours.resize(component.size);

  std::vector<Indices> parents(component.size);
  Interactions interactions;
  for (const HyperedgeId edge : graph.hyperedges(id)) {
    const Indices head = columns_of(component, graph.head(edge), true);
    const Indices tail = columns_of(component, graph.tail(edge), false);
    for (const std::size_t j : head) {
      parents[j].insert(parents[j].end(), tail.begin(), tail.end());
      std::ranges::remove_copy(head, std::back_inserter(component.neighbours[j]), j);
    }
    add_interactions(graph, id, data, graph.tail(edge), head, interactions);
  }
  for (auto& [key, acted_on] : interactions) {
    std::size_t count = 1;
    for (const VertexId v : key.second) count *= data.variables[v].states.size() - 1;
    component.contrasts.push_back({key.second, component.width});
    require_narrow(graph, id, static_cast<double>(component.width + count));
    make_set(acted_on);
    for (; count > 0; --count, ++component.width) {
      for (const std::size_t j : acted_on) component.predictors[j].push_back(component.width);
    }
  }
  for (std::size_t j = 0; j < component.size; ++j) {
    make_set(parents[j]);
    make_set(component.neighbours[j]);
    std::ranges::copy(parents[j], std::back_inserter(component.predictors[j]));
  }
  add_arms(data, component);
  return component;
}

/// K, -B and -h in the data's units.
Matrix in_own_units(const MixedData& data, const Component& component, Matrix numbers) {
  const auto spread = [&](std::size_t k) {
    return data.spreads[data.places[component.measured[k]]];
  };
  for (std::size_t j = 0; j < component.size; ++j) {
    const double scale = spread(j).standard_deviation;
    for (std::size_t k = component.constant(); k < component.width; ++k) numbers(j, k) /= scale;
    for (std::size_t k = 0; k < component.constant(); ++k) {
      numbers(j, k) /= scale * spread(k).standard_deviation;
      numbers(j, component.constant()) -= numbers(j, k) * spread(k).mean;
    }
  }
  return numbers;
}

/// Appends h for each setting of the categories, and takes it out of `left`.
void take_intercepts(const MixedData& data, const Component& component,
                     std::span<const VertexId> categories, const Indices& head, Matrix& left,
                     std::vector<double>& table) {
  const Rows settings = all_settings(data, categories);
  Indices taken;
  Indices ones;
  for (std::size_t setting = 0; setting < settings.size; ++setting) {
    component.ones_in(settings, setting, ones);
    for (const std::size_t j : head) {
      double& sum = table.emplace_back();
      for (const std::size_t k : ones) sum -= left(j, k);
    }
    taken.insert(taken.end(), ones.begin(), ones.end());
  }
  for (const std::size_t j : head) {
    for (const std::size_t k : taken) left(j, k) = 0;
  }
}

}  // namespace

void Component::ones_in(const Rows& cells, std::size_t cell, Indices& ones) const {
  ones.clear();
  for (const auto& [categories, first] : contrasts) {
    std::size_t index = 0;
    const bool is_one = std::ranges::all_of(categories, [&](VertexId v) {
      if (v >= cells.columns.size() || cells.columns[v].empty()) return false;
      const Code state = cells.columns[v][cell];
      index = index * (cells.state_counts[v] - 1) + state - 1;
      return state != 0 && state != kMissingCode;
    });
    if (is_one) ones.push_back(first + index);
  }
}

std::vector<Setting> Component::settings_of(std::size_t column,
                                            std::span<const Variable> variables) const {
  if (column < constant()) return {{measured[column], {}}};
  const Contrast& contrast = *--std::ranges::upper_bound(contrasts, column, {}, &Contrast::first);
  std::vector<Setting> settings(contrast.categories.size());
  std::size_t index = column - contrast.first;
  for (std::size_t i = settings.size(); i-- > 0;) {
    const std::size_t later_states = variables[contrast.categories[i]].states.size() - 1;
    settings[i] = {contrast.categories[i], StateId(1 + index % later_states)};
    index /= later_states;
  }
  return settings;
}

Layout::Layout(const Structure& structure, const MixedData& data, const FitOptions& options)
    : graph(graph_to_fit(structure, data, options)) {
  for (ComponentId id; id < graph.component_count(); ++id) {
    if (data.is_measurement(graph.members(id)[0])) {
      components.push_back(component_of(graph, id, data));
    } else {
      table_count += graph.hyperedges(id).size();
    }
  }
}

Hypergraph Layout::categorical_graph(const MixedData& data) const {
  std::vector<Hyperedge> edges;
  for (HyperedgeId edge; edge < table_count; ++edge) edges.push_back(graph.hyperedge(edge));
  for (const std::size_t v : data.measurements) edges.push_back({{}, {VertexId(v)}});
  return {graph.names(), edges};
}

Rows all_settings(const MixedData& data, std::span<const VertexId> categories) {
  if (categories.empty()) return {1};
  Rows all{1, std::vector<std::vector<Code>>(data.variables.size()), data.cells.state_counts};
  for (const VertexId v : categories) all.size *= all.state_counts[v];
  std::size_t stride = all.size;
  for (const VertexId v : categories) {
    stride /= all.state_counts[v];
    for (std::size_t i = 0; i < all.size; ++i) {
      all.columns[v].push_back(static_cast<Code>(i / stride % all.state_counts[v]));
    }
  }
  return all;
}

void write_terms(const Layout& layout, const MixedData& data, const Component& component,
                 const Matrix& numbers, Tables& tables) {
  const Hypergraph& graph = layout.graph;
  Matrix left = in_own_units(data, component, numbers);
  for (const HyperedgeId edge : graph.hyperedges(component.id)) {
    const Indices head = columns_of(component, graph.head(edge), true);
    const Indices tail = columns_of(component, graph.tail(edge), false);
    std::vector<double>& table = tables[edge];
    for (const std::size_t j : head) {
      for (const std::size_t k : head) table.push_back(std::exchange(left(j, k), 0));
    }
    for (const std::size_t j : head) {
      for (const std::size_t k : tail) table.push_back(0 - std::exchange(left(j, k), 0));
    }
    take_intercepts(data, component, categories_in(data, graph.tail(edge)), head, left, table);
  }
}

}  // namespace hyperdo::measured
