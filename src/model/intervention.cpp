#include "hyperdo/model/intervention.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "model/bare_intervention.hpp"
#include "model/gaussian_intervention.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// The table of `edge`, laid out over the same variables in the order of `redirected`.
std::vector<double> rearranged(const Model& model, HyperedgeId edge, const Hyperedge& redirected) {
  const auto scope = model.graph().scope(edge);
  const auto strides = row_major_strides(scope, [&](VertexId v) { return model.state_count(v); });
  std::vector<std::size_t> offsets{0};
  for (const auto& part : {redirected.tail, redirected.head}) {
    for (const VertexId variable : part) {
      const auto axis = std::ranges::find(scope, variable) - scope.begin();
      append_axis(offsets, 0, model.state_count(variable), strides[axis]);
    }
  }
  std::vector<double> table;
  table.reserve(offsets.size());
  for (const std::size_t offset : offsets) table.push_back(model.table(edge)[offset]);
  return table;
}

void append_redirected(std::vector<Potential>& potentials, const Model& model,
                       const std::vector<bool>& intervened) {
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    Hyperedge redirected = redirect(model.graph(), edge, intervened);
    if (redirected.head.empty()) continue;
    if (model.is_gaussian(edge)) {
      potentials.push_back(redirected_term(model, edge, std::move(redirected)));
      continue;
    }
    if (const Noisy* noisy = model.noisy(edge)) {
      auto [causes, effect] = model.graph().hyperedge(edge);
      potentials.push_back({std::move(causes), std::move(effect), {}, *noisy});
      continue;
    }
    std::vector<double> table = rearranged(model, edge, redirected);
    potentials.push_back(
        {std::move(redirected.tail), std::move(redirected.head), std::move(table)});
  }
}

/// For each shifted variable, the sum of the shifts of each state.
std::map<VertexId, std::vector<double>> log_potentials(const Model& model,
                                                       std::span<const Shift> shifts) {
  std::map<VertexId, std::vector<double>> sums;
  for (const auto& [setting, amount] : shifts) {
    require_known(model, setting);
    if (model.is_measurement(setting.variable)) continue;
    std::vector<double>& logs = sums[setting.variable];
    logs.resize(model.state_count(setting.variable));
    logs[setting.state] += amount;
    if (std::abs(logs[setting.state]) <= kLargestShift) continue;
    throw InputError(fmt::format(
        "the shift of {} is {}; give a number between -{limit} and {limit}, or set the state with "
        "do",
        describe(model, {&setting, 1}), logs[setting.state], fmt::arg("limit", kLargestShift)));
  }
  return sums;
}

/// A shift past the range of a double becomes several equal potentials, so that it rules no state
/// out. The engine's range is unlimited.
void append_shift(std::vector<Potential>& potentials, VertexId variable, std::vector<double> logs) {
  constexpr double kWidestLogRange = 700;
  const auto [least, most] = std::ranges::minmax(logs);
  const double pieces = std::ceil((most - least) / kWidestLogRange);
  if (pieces == 0) return;
  for (double& entry : logs) entry = std::exp((entry - most) / pieces);
  potentials.insert(potentials.end(), static_cast<std::size_t>(pieces), {{}, {variable}, logs});
}

/// A shifted mechanism is no longer a noisy one.
void tabulate_noisy_effect(std::vector<Potential>& potentials, const Model& model,
                           VertexId variable) {
  const std::optional<HyperedgeId> edge = noisy_edge(model, variable);
  if (!edge) return;
  for (Potential& potential : potentials) {
    if (!potential.noisy || potential.head[0] != variable) continue;
    potential.table = full_table(model, *edge);
    potential.noisy.reset();
  }
}

}  // namespace

std::vector<Setting> checked_intervention(const Model& model, std::span<const Setting> settings) {
  for (const Setting& setting : settings) require_known(model, setting);
  std::vector<Setting> sorted(settings.begin(), settings.end());
  std::ranges::sort(sorted, {}, &Setting::variable);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const auto clash = std::ranges::adjacent_find(sorted, {}, &Setting::variable);
  if (clash != sorted.end()) {
    throw InputError(fmt::format("the intervention sets one variable twice ({}); keep one of them",
                                 describe(model, {clash, 2})));
  }
  return sorted;
}

std::vector<VertexId> governed_by(std::span<const Potential> policy) {
  std::vector<VertexId> governed;
  for (const Potential& potential : policy) {
    governed.insert(governed.end(), potential.head.begin(), potential.head.end());
  }
  std::sort(governed.begin(), governed.end());
  governed.erase(std::unique(governed.begin(), governed.end()), governed.end());
  return governed;
}

Model intervene(const Model& model, std::span<const Setting> settings) {
  return intervene(model, settings, {}, {});
}

Model intervene(const Model& model, std::span<const Setting> settings,
                std::span<const Shift> shifts, std::span<const Potential> policy) {
  Model result = intervene_bare(model, settings, shifts, policy);
  if (model.fit_record() == nullptr) return result;
  FitRecord record = *model.fit_record();
  std::vector<VertexId> replaced = governed_by(policy);
  for (const Setting& setting : settings) replaced.push_back(setting.variable);
  for (const VertexId v : replaced) {
    if (std::ranges::count(record.set_since, v) == 0) record.set_since.push_back(v);
  }
  for (Tables& tables : record.resamples) {
    const Model one =
        intervene_bare(model.with_tables(std::move(tables)), settings, shifts, policy);
    tables = Tables(one.graph().hyperedge_count());
    for (HyperedgeId edge; edge < tables.size(); ++edge) {
      tables[edge].assign(one.numbers(edge).begin(), one.numbers(edge).end());
    }
  }
  return result.with_record(std::move(record));
}

Model intervene_bare(const Model& model, std::span<const Setting> settings,
                     std::span<const Shift> shifts, std::span<const Potential> policy) {
  std::vector<Potential> potentials;
  std::vector<bool> is_set(model.variable_count());
  std::vector<bool> is_redirected = flags_of(model.graph(), governed_by(policy));
  for (const auto& [variable, state, value] : checked_intervention(model, settings)) {
    is_set[variable] = is_redirected[variable] = true;
    if (model.is_measurement(variable)) {
      potentials.push_back(linear_mechanism(variable, {}, {}, {&value, 1}, 0));
      continue;
    }
    potentials.push_back({{}, {variable}, std::vector<double>(model.state_count(variable))});
    potentials.back().table[state] = 1;
  }
  append_redirected(potentials, model, is_redirected);
  for (const auto& [variable, logs] : log_potentials(model, shifts)) {
    if (is_set[variable]) continue;
    tabulate_noisy_effect(potentials, model, variable);
    append_shift(potentials, variable, logs);
  }
  try {
    if (!policy.empty()) {
      append_redirected(potentials, {variables_of(model), {policy.begin(), policy.end()}}, is_set);
    }
    shift_measurements(potentials, model, shifts, is_set);
    return {variables_of(model), std::move(potentials)};
  } catch (const InputError& error) {
    if (policy.empty()) throw;
    throw InputError(fmt::format("under the policy for {}, {}",
                                 listed(model.graph().names(), governed_by(policy)), error.what()));
  }
}

}  // namespace hyperdo
