#include "learn/gaussian_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/row_parts.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "learn/gaussian_requirements.hpp"
#include "learn/regimes.hpp"

namespace hyperdo::measured {
namespace {

void require_no_noisy_measurement(const Structure& structure, std::span<const Variable> variables) {
  const Hypergraph& graph = structure.outline();
  for (const NoisyVertex& noisy : structure.statements().noisy) {
    if (!variables[noisy.effect].is_measurement) continue;
    throw InputError(
        fmt::format("'{}' is noisy, so it must be a category; declare its states, as in '{}: 0, 1'",
                    graph.name(noisy.effect), format_name(graph.name(noisy.effect))));
  }
}

InputError empty_column(const std::string& name) {
  return InputError(fmt::format("every cell of the column '{}' is missing; leave it out", name));
}

MeasuredCells spread_of(const std::string& name, const Moments& moments, std::size_t place) {
  if (moments.weight == 0) throw empty_column(name);
  const double mean = moments.means[place];
  const double deviation =
      std::sqrt(moments.scatter[place * (moments.means.size() + 1)] / moments.weight);
  if (deviation <= 1e-14 * std::abs(mean)) {
    throw InputError(fmt::format(
        "the column '{}' is constant, at {:.6g}, so it has no variance to fit; leave it out", name,
        mean));
  }
  if (!(deviation > 1e-100 && deviation < 1e100)) {
    throw InputError(fmt::format(
        "the standard deviation of '{}' is not between 1e-100 and 1e100; change its units", name));
  }
  return {moments.weight, mean, deviation};
}

}  // namespace

MixedData::MixedData(const Structure& structure, const DataSource& source,
                     const FitOptions& options) {
  const Names& names = structure.names();
  Dataset table = read_rows(source, selection_for(structure, options), options.progress);
  weight = total_weight(table.rows);
  require_some_rows(weight);
  regimes = options.intervened ? take_regimes(table, names) : Regimes(1);
  for (VertexId v; v < names.size(); ++v) {
    const bool has_values = table.rows.is_measurement(v);
    if (!has_values && table.states[v].empty()) throw empty_column(names[v]);
    variables.push_back({names[v], table.states[v], has_values, table.cuts[v]});
    places.push_back(measurements.size());
    (has_values ? measurements : keys).push_back(v);
  }
  if (regimes.size() > 1) keys.push_back(names.size());
  require_no_measured_cause(structure, table.rows);
  require_no_noisy_measurement(structure, variables);
  rows = std::make_shared<const Rows>(std::move(table.rows));
  measure_spreads();
  group_rows();
}

bool MixedData::has_fractional_weights() const {
  return std::ranges::any_of(rows->weights, [](double w) { return w != std::floor(w); });
}

bool MixedData::is_set(VertexId v, std::size_t regime) const {
  return std::ranges::binary_search(regimes[regime], v);
}

bool MixedData::lacks(std::size_t row, VertexId v) const { return lacks_cell(*rows, v, row); }

void MixedData::measure_spreads() {
  if (measurements.size() <= kMostForAllProducts && rows->weights.empty() && regimes.size() == 1) {
    moments = moments_of(*rows, measurements);
    if (moments->weight < weight) moments.reset();
  }
  std::vector<Moments> apart(moments ? 0 : measurements.size());
  const auto measure = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) apart[i] = moments_of(*rows, {&measurements[i], 1});
  };
  apart.size() * rows->size < kFewestSharedCells ? measure(0, apart.size())
                                                 : parallel_for(apart.size(), measure);
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    const std::string& name = variables[measurements[i]].name;
    spreads.push_back(moments ? spread_of(name, *moments, i) : spread_of(name, apart[i], 0));
  }
}

bool MixedData::may_lack(VertexId v) const {
  return !is_measurement(v) || !rows->weights.empty() || spreads[places[v]].count < weight;
}

std::size_t MixedData::cell_with(const std::vector<Code>& codes) {
  const auto [found, is_new] = known_cells_.try_emplace(codes, cells.size);
  if (!is_new) return found->second;
  for (const std::size_t v : measurements) cells.columns[v].push_back(0);
  for (std::size_t i = 0; i < keys.size(); ++i) cells.columns[keys[i]].push_back(codes[i]);
  cells.weights.push_back(0);
  return cells.size++;
}

void MixedData::group_rows() {
  cells = {0, std::vector<std::vector<Code>>(rows->columns.size()), rows->state_counts};
  for (const std::size_t v : measurements) cells.state_counts[v] = 1;
  cell_of_row.resize(rows->size);
  std::vector<Code> codes(keys.size());
  if (keys.empty()) {
    const std::size_t only = cell_with(codes);
    cells.weights[only] = weight;
    return;
  }
  for (std::size_t row = 0; row < rows->size; ++row) {
    if (rows->weight(row) == 0) continue;
    for (std::size_t i = 0; i < keys.size(); ++i) codes[i] = rows->columns[keys[i]][row];
    const std::size_t cell = cell_of_row[row] = cell_with(codes);
    cells.weights[cell] += rows->weight(row);
    for (const VertexId v : regimes[regime_of(cell)]) {
      if (lacks(row, v)) throw set_without_value(variables[v].name);
    }
  }
}

FitData MixedData::categories(const Hypergraph& graph) const {
  FitData data{variables,    regimes, tally_of(graph, regimes, cells, cells.weights),
               count(cells), weight,  has_fractional_weights()};
  for (const std::size_t v : measurements) data.variables[v] = {variables[v].name, {"any"}};
  return data;
}

}  // namespace hyperdo::measured
