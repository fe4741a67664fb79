#include "learn/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace hyperdo {
namespace {

/// The rows over `family_columns` that show all parents and some member that responds. Every row
/// counts as showing a hidden variable.
std::vector<double> informative_weights(const Design& design, const FittedComponent& component,
                                        const std::vector<bool>& is_hidden, const Rows& family) {
  std::vector<double> weights(family.size);
  for (std::size_t row = 0; row < family.size; ++row) {
    const std::vector<bool>& responds = component.responds[design.regime_of(family, row)];
    for (std::size_t v = 0; v < responds.size(); ++v) {
      const bool is_seen = is_hidden[v] || family.columns[v][row] != kMissingCode;
      if (v < component.first_member && !is_seen) break;
      if (responds[v] && is_seen) weights[row] = 1;
    }
  }
  return weights;
}

/// A setting of the observed parents is seen, or not, with all settings of the hidden ones.
void find_unseen(const Design& design, ComponentId id, const Tally& tally,
                 const std::vector<VertexId>& hidden, ComponentFit& fit) {
  const FittedComponent& component = design.components[id];
  std::vector<bool> is_hidden(component.variables.size());
  for (std::size_t v = 0; v < is_hidden.size(); ++v) {
    is_hidden[v] = std::ranges::count(hidden, component.variables[v]) > 0;
  }
  std::vector<std::size_t> observed;
  std::vector<std::size_t> unobserved;
  for (std::size_t v = 0; v < component.first_member; ++v) {
    (is_hidden[v] ? unobserved : observed).push_back(v);
  }
  Counter counter(observed);
  const auto columns = family_columns(design.uniform.graph(), id, design.regimes.size() > 1);
  for (const Rows& family : {tally.families[id], count(tally.incomplete, columns)}) {
    if (family.size == 0) continue;
    counter.add(family, informative_weights(design, component, is_hidden, family));
  }
  const Rows seen = std::move(counter).finish();

  double settings = 1;
  auto covered = static_cast<double>(seen.size);
  for (const std::size_t v : observed) settings *= static_cast<double>(component.sizes[v]);
  for (const std::size_t v : unobserved) {
    settings *= static_cast<double>(component.sizes[v]);
    covered *= static_cast<double>(component.sizes[v]);
  }
  fit.unseen_count = std::min(settings, 1e308) - std::min(covered, 1e308);
  if (fit.unseen_count == 0 || !lists_unseen(fit.method, settings)) return;
  std::vector<std::size_t> strides(component.first_member, 1);
  for (std::size_t v = strides.size(); v > 1; --v) {
    strides[v - 2] = strides[v - 1] * component.sizes[v - 1];
  }
  // Flagged with the hidden parents in their first states.
  std::vector<bool> is_seen(static_cast<std::size_t>(settings));
  for (std::size_t row = 0; row < seen.size; ++row) {
    std::size_t index = 0;
    for (std::size_t i = 0; i < observed.size(); ++i) {
      index += strides[observed[i]] * seen.columns[i][row];
    }
    is_seen[index] = true;
  }
  for (std::size_t index = 0; index < is_seen.size(); ++index) {
    std::size_t flagged = index;
    for (const std::size_t v : unobserved) {
      flagged -= index / strides[v] % component.sizes[v] * strides[v];
    }
    if (!is_seen[flagged]) fit.unseen.push_back(index);
  }
}

std::vector<InterventionalRows> rows_by_intervention(const Design& design, const Rows& rows) {
  std::map<std::vector<std::pair<VertexId, Code>>, double> totals;
  std::vector<std::pair<VertexId, Code>> key;
  for (std::size_t row = 0; row < rows.size; ++row) {
    key.clear();
    for (const VertexId v : design.regimes[design.regime_of(rows, row)]) {
      key.emplace_back(v, rows.columns[v][row]);
    }
    if (!key.empty()) totals[key] += rows.weights[row];
  }
  std::vector<InterventionalRows> regimes;
  for (const auto& [settings, total] : totals) {
    InterventionalRows& regime = regimes.emplace_back(InterventionalRows{{}, total});
    for (const auto& [v, state] : settings) regime.settings.push_back({v, StateId(state)});
  }
  return regimes;
}

double sum_of_n_log_n(const Rows& counts) {
  double total = 0;
  for (const double n : counts.weights) total += n == 1 ? 0 : n * std::log(n);
  return total;
}

}  // namespace

FitRecord describe_data(const Design& design, const FitData& data, std::vector<VertexId> hidden) {
  FitRecord record{.rows = data.rows,
                   .has_fractional_weights = data.has_fractional_weights,
                   .hidden = std::move(hidden)};
  for (const Variable& variable : data.variables)
    record.state_totals.emplace_back(variable.states.size());

  const Rows& incomplete = data.tally.incomplete;
  std::vector<bool> lacks_cells(incomplete.size);
  for (VertexId v; v < data.variables.size(); ++v) {
    if (std::ranges::count(record.hidden, v) > 0) continue;
    for (std::size_t row = 0; row < incomplete.size; ++row) {
      const Code code = incomplete.columns[v][row];
      (code == kMissingCode ? record.missing_cells : record.state_totals[v][code]) +=
          incomplete.weights[row];
      if (code == kMissingCode) lacks_cells[row] = true;
    }
  }
  for (std::size_t row = 0; row < incomplete.size; ++row) {
    if (lacks_cells[row]) record.incomplete_rows += incomplete.weights[row];
  }
  if (design.regimes.size() > 1) record.regimes = rows_by_intervention(design, *data.distinct);
  for (const InterventionalRows& regime : record.regimes) record.interventional_rows += regime.rows;

  for (ComponentId id; id < design.components.size(); ++id) {
    const FittedComponent& component = design.components[id];
    const Rows& family = data.tally.families[id];
    for (std::size_t v = component.first_member; v < component.variables.size(); ++v) {
      for (std::size_t row = 0; row < family.size; ++row) {
        record.state_totals[component.variables[v]][family.columns[v][row]] += family.weights[row];
      }
    }
    record.free_parameters += component.parameter_count;
    const auto members = component.members();
    const auto parents = component.parents();
    record.components.push_back(
        {{members.begin(), members.end()}, {parents.begin(), parents.end()}, component.method});
    // A noisy mechanism needs data on each cause, not on each setting of them all.
    if (component.noisy) continue;
    find_unseen(design, id, data.tally, record.hidden, record.components.back());
  }
  return record;
}

void mark_boundaries(const Fitter& fitter, const Solution& solution, double negligible,
                     FitRecord& record) {
  const std::vector<Statistics> statistics = fitter.statistics(solution.estimates);
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    const FittedComponent& component = fitter.design().components[i];
    bool& on_boundary = record.components[i].on_boundary = solution.estimates[i].diverges;
    if (component.noisy || statistics[i].total() == 0) continue;
    // An empty cell counts only if the uniform distribution would put rows in it.
    Tables residuals;
    objective_of(component, statistics[i], {}).evaluate(component.filled(0), residuals);
    for (std::size_t edge = 0; edge < residuals.size(); ++edge) {
      for (std::size_t cell = 0; cell < residuals[edge].size(); ++cell) {
        on_boundary |= statistics[i].margins[edge][cell] <= negligible &&
                       residuals[edge][cell] < -std::max(10 * negligible, 1e-12 * record.rows);
      }
    }
  }
}

void add_deviance(const Design& design, const FitData& data, FitRecord& record) {
  if (!record.log_likelihood || !data.distinct || data.tally.incomplete.size > 0) return;
  const Rows& rows = *data.distinct;
  double saturated = sum_of_n_log_n(rows);
  double df = -record.free_parameters;
  // Each regime has a table of its own for each setting of its intervened variables.
  for (std::size_t regime = 0; regime < design.regimes.size(); ++regime) {
    const std::vector<VertexId>& set = design.regimes[regime];
    std::vector<double> weights = rows.weights;
    for (std::size_t row = 0; row < rows.size; ++row) {
      if (design.regime_of(rows, row) != regime) weights[row] = 0;
    }
    const Rows arms = count(rows, std::vector<std::size_t>(set.begin(), set.end()), weights);
    double cells = 1;
    for (VertexId v; v < data.variables.size(); ++v) {
      if (!std::ranges::binary_search(set, v))
        cells *= static_cast<double>(data.variables[v].states.size());
    }
    saturated -= sum_of_n_log_n(arms);
    if (arms.size > 0) df += static_cast<double>(arms.size) * (cells - 1);
  }
  record.deviance = std::max(0.0, 2 * (saturated - *record.log_likelihood));
  if (df >= 0 && std::isfinite(df)) record.df = df;
}

}  // namespace hyperdo
