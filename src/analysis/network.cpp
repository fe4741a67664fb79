#include "hyperdo/analysis/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/network_effects.hpp"
#include "core/jobs.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/tied.hpp"

namespace hyperdo {
namespace networks {
namespace {

constexpr std::size_t kMostModelEntries = 100'000'000;

Scenario untouched(const Layout& layout) { return {{{&layout.ties()}}}; }

/// Their level and resamples, of which there may be none.
Intervals intervals_asked(const NetworkOptions& options) {
  constexpr std::size_t kUsualResamples = 200;
  constexpr std::size_t kMostResamples = 100'000;
  Intervals asked;
  if (!options.level && options.bootstrap == 0) return asked;
  asked.level = options.level.value_or(asked.level);
  asked.resamples = options.bootstrap > 0 ? options.bootstrap : kUsualResamples;
  const double fewest = fewest_resamples(asked.level);
  if (static_cast<double>(asked.resamples) < fewest || asked.resamples > kMostResamples) {
    throw InputError(fmt::format("an interval at level {} takes from {} to {} bootstrap resamples",
                                 asked.level, fewest, kMostResamples));
  }
  return asked;
}

/// Fits networks that are drawn from the estimates, with the same cells missing.
std::vector<Estimates> refit_simulated(const FittedNetwork& network, std::size_t count,
                                       const NetworkOptions& options) {
  const Layout& layout = network.layout;
  const std::vector<Code>& observed = layout.population.cells;
  const Scenario scenario = untouched(layout);
  // Other streams than those of samples and effects with this seed.
  const Simulator simulator(layout, network.estimates.values, scenario, ~options.seed,
                            options.progress);
  std::vector<Estimates> resamples(count);
  const auto refit_lanes = [&](std::size_t job, const Progress& heartbeat) {
    Chains chains(observed.size());
    simulator.draw(chains, job, heartbeat, [](std::size_t) {});
    for (std::size_t r = job * kLanes; r < std::min((job + 1) * kLanes, resamples.size()); ++r) {
      std::vector<Code> cells = cells_in_lane(chains, r % kLanes);
      for (std::size_t v = 0; v < cells.size(); ++v) {
        if (observed[v] == kMissingCode) cells[v] = kMissingCode;
      }
      resamples[r] = estimate_parameters(layout, cells, options.uses_coding,
                                         network.estimates.values, heartbeat);
    }
  };
  run_jobs((resamples.size() + kLanes - 1) / kLanes, "bootstrap", options.progress, refit_lanes);
  return resamples;
}

NetworkParameter summarise_parameter(const FittedNetwork& network, std::size_t p) {
  NetworkParameter parameter{network.layout.names[p], network.layout.given[p].has_value()};
  if (!network.estimates.is_determined[p]) return parameter;
  parameter.estimate = network.estimates.values[p];
  if (parameter.is_given || network.resamples.empty()) return parameter;
  std::vector<double> values;
  values.reserve(network.resamples.size());
  for (const Estimates& resample : network.resamples) {
    values.push_back(resample.is_determined[p] ? resample.values[p] : NAN);
  }
  std::tie(parameter.lower, parameter.upper) = open_interval(values, network.summary.level);
  return parameter;
}

std::vector<std::string> network_notes(const Layout& layout, const Estimates& estimates) {
  std::vector<std::string> notes = layout.population.notes;
  for (VertexId v; v < layout.unit.variables.size(); ++v) {
    const std::string& name = layout.unit.variables[v];
    if (layout.size(v) == 1) {
      notes.push_back(fmt::format("'{}' has one state, so its terms have no parameters.", name));
    }
    const std::size_t missing = std::ranges::count(layout.column(v), kMissingCode);
    if (layout.unit.is_modelled(v) || missing == 0 || missing == layout.units()) continue;
    notes.push_back(
        fmt::format("Units that lack '{}', and in simulations take it from another at random: {}.",
                    name, missing));
  }
  if (estimates.complete_cells < estimates.cells) {
    notes.push_back(fmt::format(
        "The fit uses {} of {} cells, since the others are missing or depend on a missing one. It "
        "assumes that cells are missing completely at random.",
        estimates.complete_cells, estimates.cells));
  }
  if (std::ranges::count(estimates.is_determined, false) > 0) {
    notes.emplace_back(
        "A term is undetermined if it never varies in the data, repeats other terms, or predicts "
        "some cells perfectly.");
  }
  return notes;
}

FittedNetwork fit_network(Layout layout, const NetworkTables& tables, const Intervals& intervals,
                          const NetworkOptions& options) {
  FittedNetwork network{std::move(layout), tables.ends};
  const Population& population = network.layout.population;
  const bool is_given = network.layout.unit.gives_every_value();
  if (is_given && intervals.resamples > 0) {
    throw InputError(
        "the template gives every parameter, so nothing is fitted; ask for no intervals");
  }
  network.estimates = estimate_parameters(network.layout, population.cells, options.uses_coding, {},
                                          options.progress);
  if (intervals.resamples > 0)
    network.resamples = refit_simulated(network, intervals.resamples, options);
  const char* fitted_by = options.uses_coding ? "coding" : "pseudo";
  network.summary = {.units = population.ids.size(),
                     .ties = network.layout.ties().values().size() / 2,
                     .groups = population.group_count,
                     .estimator = is_given ? "given" : fitted_by,
                     .resamples = intervals.resamples,
                     .level = intervals.level,
                     .notes = network_notes(network.layout, network.estimates)};
  for (std::size_t p = 0; p < network.layout.names.size(); ++p) {
    network.summary.parameters.push_back(summarise_parameter(network, p));
  }
  return network;
}

/// Certain of the unit's own value, or like the other units where that is missing.
void add_observed(const Layout& layout, VertexId variable, std::vector<Potential>& potentials) {
  std::vector<double> counts(layout.size(variable));
  for (const Code state : observed_values(layout, variable)) ++counts[state];
  for (Unit i = 0; const Code state : layout.column(variable)) {
    std::vector<double> table = state == kMissingCode ? counts : std::vector<double>(counts.size());
    if (state != kMissingCode) table[state] = 1;
    potentials.push_back({{}, {VertexId(layout.vertex(variable, i++))}, std::move(table)});
  }
}

Model written_out(const Layout& layout, std::span<const double> parameters) {
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  for (VertexId v; v < layout.unit.variables.size(); ++v) {
    for (const std::string& id : layout.population.ids.all()) {
      variables.push_back(
          {fmt::format("{}[{}]", layout.unit.variables[v], id), layout.population.states[v]});
    }
    if (!layout.unit.is_modelled(v)) add_observed(layout, v, potentials);
  }
  Tying tying;
  std::size_t entries = 0;
  for (std::size_t t = 0; t < layout.unit.terms.size(); ++t) {
    const Term& term = layout.unit.terms[t];
    std::map<std::size_t, std::size_t> tables;
    for_each_factor(layout, t, layout.ties(), [&](const Factor& factor) {
      const auto [table, is_new] = tables.try_emplace(factor.others, tying.tables.size());
      if (is_new) {
        SharedTable& shared = tying.tables.emplace_back(SharedTable{
            term_name(layout.unit, term), log_table(layout, t, factor.others, parameters)});
        if (factor.others > 1) shared.name += fmt::format(", with {} others", factor.others);
        for (double& entry : shared.values) entry = std::exp(entry);
      }
      entries += tying.tables[table->second].values.size();
      if (potentials.size() >= kMaxNetworkHyperedges || entries > kMostModelEntries) {
        throw LimitError(fmt::format(
            "the model would pass the limit of {} hyperedges or {} entries; effects and samples do "
            "not need it written out",
            kMaxNetworkHyperedges, kMostModelEntries));
      }
      tying.hyperedges.push_back({HyperedgeId(potentials.size()), table->second, factor.weight});
      Potential& potential = potentials.emplace_back();
      for (std::size_t axis = 0; axis < factor.scope.size(); ++axis) {
        (axis < factor.tail_size ? potential.tail : potential.head)
            .emplace_back(factor.scope[axis]);
      }
    });
  }
  return tied_model(std::move(variables), std::move(potentials), std::move(tying));
}

}  // namespace
}  // namespace networks

struct UnitNetwork::Data : networks::FittedNetwork {};

bool names_coding(std::string_view estimator) {
  if (estimator == "coding" || estimator == "pseudo") return estimator == "coding";
  throw InputError(fmt::format("there is no estimator '{}'; write pseudo or coding", estimator));
}

const NetworkEstimate& NetworkEffects::operator[](std::string_view name) const {
  std::vector<std::string> names;
  for (const NetworkEstimate& estimate : estimates) {
    if (estimate.name == name) return estimate;
    names.push_back(estimate.name);
  }
  throw InputError(fmt::format("there is no estimate '{}'; there are {}", name, listed(names)));
}

UnitNetwork::UnitNetwork(std::string_view text, const NetworkTables& tables,
                         const NetworkOptions& options, std::string_view source) {
  const Intervals intervals = networks::intervals_asked(options);
  networks::Template unit = networks::parse_template(text, source);
  networks::Population population = read_population(unit, tables, options.progress);
  data_ = std::make_shared<const Data>(Data{
      networks::fit_network({std::move(unit), std::move(population)}, tables, intervals, options)});
}

const NetworkSummary& UnitNetwork::summary() const { return data_->summary; }

std::span<const std::string> UnitNetwork::ids() const { return data_->layout.population.ids.all(); }

const Model& UnitNetwork::labels() const { return data_->layout.labels; }

NetworkEffects UnitNetwork::effects(const NetworkQuestion& question) const {
  return effects_in(*data_, question);
}

Dataset UnitNetwork::sample(std::uint64_t seed, const Progress& progress) const {
  const networks::Layout& layout = data_->layout;
  const networks::Scenario scenario = networks::untouched(layout);
  require_determined(layout, data_->estimates, scenario);
  Chains chains(layout.population.cells.size());
  const networks::Simulator simulator(layout, data_->estimates.values, scenario, seed, progress);
  run_jobs(1, "sampling", progress, [&](std::size_t, const Progress& heartbeat) {
    simulator.draw(chains, 0, heartbeat, [](std::size_t) {});
  });
  const std::vector<Code> cells = networks::cells_in_lane(chains, 0);
  const auto names = layout.unit.variables.all();
  Dataset table{{names.begin(), names.end()}, layout.population.states, {layout.units()}};
  for (VertexId v; v < names.size(); ++v) {
    const auto column = std::span(cells).subspan(layout.vertex(v, 0), layout.units());
    table.rows.columns.emplace_back(column.begin(), column.end());
    table.rows.state_counts.push_back(layout.size(v));
  }
  return table;
}

Model UnitNetwork::model() const {
  require_determined(data_->layout, data_->estimates, networks::untouched(data_->layout));
  return networks::written_out(data_->layout, data_->estimates.values);
}

}  // namespace hyperdo
