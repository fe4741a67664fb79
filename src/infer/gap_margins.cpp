#include "infer/gap_margins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/parallel.hpp"
#include "table/strides.hpp"
#include "table/wide.hpp"

namespace hyperdo {
namespace {

/// Beside a chance this large, whatever underflowed is negligible.
constexpr double kLeastGapChance = 1e-200;
constexpr double kMostKeptOffsets = 1e7;

/// A row costs the engine about as much as enumerating this many entries.
double table_entries(const Model& model) {
  double entries = 0;
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge)
    entries += static_cast<double>(model.table(edge).size());
  return entries;
}

std::vector<VertexId> parents_then_members(const Hypergraph& graph, ComponentId component) {
  std::vector<VertexId> scope = graph.parents(component);
  scope.insert(scope.end(), graph.members(component).begin(), graph.members(component).end());
  return scope;
}

template <class Variables>
double settings_among(const Model& model, const Variables& variables) {
  double settings = 1;
  for (const auto v : variables) settings *= static_cast<double>(model.state_count(VertexId(v)));
  return settings;
}

/// Zero if the row-major table over `scope` lacks the variable.
std::uint32_t stride_within(const Model& model, std::span<const VertexId> scope, VertexId v) {
  const auto found = std::ranges::find(scope, v);
  if (found == scope.end()) return 0;
  return static_cast<std::uint32_t>(settings_among(model, std::span(found + 1, scope.end())));
}

}  // namespace

bool GapMargins::suits(const Model& model, std::size_t row_count) {
  const Hypergraph& graph = model.graph();
  double offsets = 0;
  for (ComponentId id; id < graph.component_count(); ++id) {
    offsets += settings_among(model, parents_then_members(graph, id)) *
               static_cast<double>(graph.hyperedges(id).size() + 1);
  }
  return offsets <=
         std::min(kMostKeptOffsets, static_cast<double>(row_count) * table_entries(model) / 8);
}

GapMargins::GapMargins(const Model& model, const EvidenceRows& rows,
                       std::span<const double> weights)
    : uses_(model.variable_count()), most_row_work_(table_entries(model)) {
  add_conditionals(model);
  Index shapes;
  Index gaps;
  std::vector<std::int32_t> states(model.variable_count(), EvidenceRows::kMissing);
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    if (weights[row] == 0) continue;
    for (std::size_t column = 0; column < rows.columns.size(); ++column)
      states[rows.columns[column]] = rows.states[row * rows.columns.size() + column];
    if (!add_row(model, states, weights[row], shapes, gaps)) left_.push_back(row);
  }
}

void GapMargins::add_conditionals(const Model& model) {
  const Hypergraph& graph = model.graph();
  for (ComponentId id; id < graph.component_count(); ++id) {
    const std::vector<VertexId> scope = parents_then_members(graph, id);
    Conditional own{seen_.size(),
                    static_cast<std::size_t>(settings_among(model, scope)),
                    static_cast<std::size_t>(settings_among(model, graph.members(id))),
                    {}};
    for (const VertexId v : scope)
      uses_[v].push_back({static_cast<std::uint32_t>(id), stride_within(model, scope, v)});
    for (const HyperedgeId edge : graph.hyperedges(id)) {
      Offsets& cells = own.cells.emplace_back(edge, Offsets(1)).second;
      for (const VertexId v : scope)
        append_axis(cells, 0, model.state_count(v), stride_within(model, graph.scope(edge), v));
    }
    seen_.resize(own.first + own.entries);
    cycles_ += 6 * static_cast<double>(own.entries * (own.cells.size() + 1));
    conditionals_.push_back(std::move(own));
  }
}

auto GapMargins::components_around(std::span<const std::uint32_t> variables) const -> Offsets {
  Offsets components;
  for (const std::uint32_t v : variables) {
    for (const Use& use : uses_[v]) components.push_back(use.component);
  }
  std::ranges::sort(components);
  components.erase(std::unique(components.begin(), components.end()), components.end());
  return components;
}

auto GapMargins::shape_of(const Model& model, std::span<const std::uint32_t> variables) const
    -> Shape {
  Shape shape{components_around(variables), {}};
  const std::size_t width = shape.components.size();
  shape.moves.resize(width);
  for (const std::uint32_t v : variables) {
    Offsets strides(width);
    for (const auto [component, stride] : uses_[v])
      strides[std::ranges::find(shape.components, component) - shape.components.begin()] = stride;
    const std::size_t before = shape.moves.size();
    shape.moves.resize(before * model.state_count(VertexId(v)));
    for (std::size_t i = before; i < shape.moves.size(); ++i)
      shape.moves[i] = shape.moves[i - before] + strides[i % width];
  }
  return shape;
}

bool GapMargins::add_row(const Model& model, std::span<const std::int32_t> states, double weight,
                         Index& shapes, Index& gaps) {
  constexpr auto kWhole = std::numeric_limits<std::uint32_t>::max();
  Offsets starts(conditionals_.size());
  std::ranges::transform(conditionals_, starts.begin(), &Conditional::first);
  Offsets missing;
  Offsets last_missing(conditionals_.size(), kWhole);
  DisjointSets sets(states.size());
  for (std::uint32_t v = 0; v < states.size(); ++v) {
    if (states[v] == EvidenceRows::kMissing) missing.push_back(v);
    for (const auto [component, stride] : uses_[v]) {
      if (states[v] != EvidenceRows::kMissing) {
        starts[component] += stride * static_cast<std::uint32_t>(states[v]);
      } else if (const auto other = std::exchange(last_missing[component], v); other != kWhole) {
        sets.join(other, v);
      }
    }
  }
  const auto gap_of = [&](std::uint32_t v) { return sets.first(v); };
  std::ranges::stable_sort(missing, {}, gap_of);
  std::vector<Offsets> own;
  for (const std::uint32_t v : missing)
    (gap_of(v) == v ? own.emplace_back() : own.back()).push_back(v);

  double work = 0;
  for (const Offsets& variables : own) {
    const auto known = shapes.find(variables);
    work += known != shapes.end() ? static_cast<double>(shapes_[known->second].moves.size())
                                  : settings_among(model, variables) *
                                        static_cast<double>(components_around(variables).size());
  }
  if (work > std::min(most_row_work_, kMostKeptOffsets - kept_moves_)) return false;

  for (std::size_t component = 0; component < starts.size(); ++component) {
    if (last_missing[component] == kWhole) seen_[starts[component]] += weight;
  }
  Offsets key;
  for (const Offsets& variables : own) {
    const auto [known, is_new_shape] = shapes.try_emplace(variables, shapes_.size());
    if (is_new_shape)
      kept_moves_ +=
          static_cast<double>(shapes_.emplace_back(shape_of(model, variables)).moves.size());
    const Shape& shape = shapes_[known->second];
    key.assign(1, known->second);
    for (const std::uint32_t component : shape.components) key.push_back(starts[component]);
    const auto [gap, is_new_gap] = gaps.try_emplace(key, gaps_.size());
    if (is_new_gap) {
      gaps_.push_back({known->second, 0});
      starts_.push_back(std::span(key).subspan(1));
      cycles_ += 100 + 4 * static_cast<double>(shape.moves.size());
    }
    gaps_[gap->second].weight += weight;
  }
  return true;
}

template <class Number>
void GapMargins::Conditional::fill(std::span<const std::vector<double>> tables,
                                   std::span<double> chances) const {
  std::vector<Number> products;
  for (std::size_t start = 0; start < entries; start += width) {
    products.assign(width, Number(1));
    for (const auto& [edge, places] : cells) {
      const double* table = tables[edge].data();
      for (std::size_t i = 0; i < width; ++i)
        products[i] = products[i] * Number(table[places[start + i]]);
    }
    const Number total = std::accumulate(products.begin(), products.end(), Number());
    if (!(Number() < total)) continue;
    for (std::size_t i = 0; i < width; ++i)
      chances[first + start + i] = static_cast<double>(products[i] / total);
  }
}

std::vector<double> GapMargins::conditionals_from(
    std::span<const std::vector<double>> tables) const {
  std::vector<double> chances(seen_.size());
  for (const Conditional& own : conditionals_) {
    // A product of one entry from each table must stay within the range of doubles.
    const double most = std::exp2(900 / static_cast<double>(own.cells.size() + 1));
    const auto is_moderate = [&](double x) { return x == 0 || (x < most && x * most > 1); };
    const auto has_moderate_table = [&](const auto& cell) {
      return std::ranges::all_of(tables[cell.first], is_moderate);
    };
    if (std::ranges::all_of(own.cells, has_moderate_table)) {
      own.fill<double>(tables, chances);
    } else {
      own.fill<Wide>(tables, chances);
    }
  }
  return chances;
}

double GapMargins::count_gaps(std::size_t first, std::size_t last, std::span<const double> chances,
                              std::span<double> counts) const {
  double log_total = 0;
  std::vector<double> products;
  for (std::size_t gap = first; gap < last; ++gap) {
    const auto starts = starts_[gap];
    const Offsets& moves = shapes_[gaps_[gap].shape].moves;
    products.clear();
    double total = 0;
    for (auto move = moves.begin(); move != moves.end();) {
      double product = 1;
      for (const std::uint32_t start : starts) product *= chances[start + *move++];
      total += products.emplace_back(product);
    }
    if (total < kLeastGapChance) return std::nan("");
    log_total += gaps_[gap].weight * std::log(total);
    auto move = moves.begin();
    for (const double product : products) {
      const double share = gaps_[gap].weight * (product / total);
      for (const std::uint32_t start : starts) counts[start + *move++] += share;
    }
  }
  return log_total;
}

std::optional<double> GapMargins::add_to(std::span<std::vector<double>> margins,
                                         std::span<const std::vector<double>> tables) const {
  const std::vector<double> chances = conditionals_from(tables);
  // The stripes do not depend on the number of threads, so nor do the sums.
  const std::size_t stripes =
      std::clamp<std::size_t>(gaps_.size() / (1000 + seen_.size() / 8), 1, 16);
  std::vector<std::vector<double>> counts(stripes, std::vector<double>(seen_.size()));
  std::vector<double> logs(stripes);
  parallel_for(stripes, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      logs[i] = count_gaps(i * gaps_.size() / stripes, (i + 1) * gaps_.size() / stripes, chances,
                           counts[i]);
    }
  });
  double log_total = std::accumulate(logs.begin(), logs.end(), 0.0);
  std::vector<double> totals = seen_;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (seen_[i] != 0 && chances[i] < kLeastGapChance) return std::nullopt;
    if (seen_[i] != 0) log_total += seen_[i] * std::log(chances[i]);
    for (const std::vector<double>& stripe : counts) totals[i] += stripe[i];
  }
  if (std::isnan(log_total)) return std::nullopt;
  for (const Conditional& own : conditionals_) {
    for (const auto& [edge, places] : own.cells) {
      for (std::size_t i = 0; i < own.entries; ++i)
        margins[edge][places[i]] += totals[own.first + i];
    }
  }
  return log_total;
}

}  // namespace hyperdo
