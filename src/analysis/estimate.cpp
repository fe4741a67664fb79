#include "hyperdo/analysis/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "analysis/formula_tape.hpp"
#include "core/jobs.hpp"
#include "core/random.hpp"
#include "graph/vertex_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/identification.hpp"
#include "hyperdo/model/intervention.hpp"
#include "learn/resampling.hpp"

namespace hyperdo {
namespace {

sets::Set variables_in(std::span<const Setting> settings) {
  sets::Set variables;
  for (const Setting& setting : settings) variables.push_back(setting.variable);
  return sets::sorted(std::move(variables));
}

/// The distinct rows of some columns, with the others left empty. They are sorted, so that the
/// replicates do not depend on the order of the data.
Rows sorted_counts(const Rows& rows, const sets::Set& variables) {
  const Rows counted = count(rows, std::vector<std::size_t>(variables.begin(), variables.end()));
  std::vector<std::size_t> order(counted.size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    const auto differing = std::ranges::find_if(
        counted.columns, [&](const std::vector<Code>& codes) { return codes[a] != codes[b]; });
    return differing != counted.columns.end() && (*differing)[a] < (*differing)[b];
  });
  Rows result{counted.size, std::vector<std::vector<Code>>(rows.columns.size())};
  for (const std::size_t row : order) {
    result.weights.push_back(counted.weights[row]);
    for (std::size_t i = 0; i < variables.size(); ++i) {
      result.columns[variables[i]].push_back(counted.columns[i][row]);
    }
  }
  return result;
}

/// The arm's settings and the subgroup's, in order of variable.
std::vector<Setting> with_subgroup(const Model& labels, std::span<const Setting> arm,
                                   std::span<const Setting> given) {
  std::vector<Setting> settings = checked_intervention(labels, arm);
  for (const Setting& seen : given) {
    require_known(labels, seen);
    const auto same = std::ranges::find(settings, seen.variable, &Setting::variable);
    if (same == settings.end()) {
      settings.push_back(seen);
    } else if (*same != seen) {
      throw NoAnswerError(fmt::format("the subgroup is empty, since {} rules out {}",
                                      describe(labels, {&*same, 1}), describe(labels, {&seen, 1})));
    }
  }
  std::ranges::sort(settings, {}, &Setting::variable);
  return settings;
}

/// The part of the outcome that concerns one variable. Each has formulas and a table of its own,
/// since an expectation needs no joint distribution of the events.
struct OutcomePart {
  /// One arm under its intervention, or as observed.
  struct Reading {
    std::vector<Setting> settings;
    /// Absent if the settings fix the variable.
    std::optional<Formula> formula = {};
    std::optional<FormulaTape> tape = {};
  };

  Outcome events;
  /// Two for each arm, with the intervention first.
  std::vector<Reading> readings = {};
  sets::Set variables = {};
  std::optional<SparseTable> table = {};
  std::vector<double> counts = {};
};

/// The part's events and one other state, unless a formula would need rows that have them.
std::vector<Setting> possible_outcomes(const Model& labels, const OutcomePart& part) {
  const VertexId variable = part.events[0].variable;
  const auto is_given = [&](const FormulaTerm& term) { return sets::has(term.given, variable); };
  for (const OutcomePart::Reading& reading : part.readings) {
    if (!reading.formula || std::ranges::any_of(reading.formula->terms, is_given)) return {};
  }
  std::vector<Setting> settings(part.events.begin(), part.events.end());
  for (StateId state; state < labels.state_count(variable); ++state) {
    if (std::ranges::count(part.events, state, &Setting::state) > 0) continue;
    settings.push_back({variable, state});
    break;
  }
  return settings;
}

class ArmEstimator {
 public:
  ArmEstimator(const Sample& sample, const Outcome& outcome,
               std::span<const std::vector<Setting>> arms, std::span<const Setting> given,
               const Progress& progress)
      : sample_(sample), progress_(progress), is_seen_(2 * arms.size(), true) {
    for (const VertexId variable : variables_in(outcome)) {
      OutcomePart& part = parts_.emplace_back();
      std::ranges::copy_if(outcome, std::back_inserter(part.events),
                           [&](const Setting& event) { return event.variable == variable; });
      for (const std::vector<Setting>& arm : arms) add_arm(part, arm, given);
      variables_ = sets::either(variables_, part.variables);
    }
    sets::Set complete;
    for (VertexId v; v < sample.counts.columns.size(); ++v) {
      if (std::ranges::count(sample.counts.columns[v], kMissingCode) == 0) complete.push_back(v);
    }
    // Whether a cell is missing may depend on a column that no formula reads.
    uses_complete_columns_ = !sets::without(variables_, complete).empty();
    if (uses_complete_columns_) {
      try {
        tabulate(complete);
        return;
      } catch (const NoAnswerError&) {
        uses_complete_columns_ = false;
      }
    }
    tabulate({});
  }

  const Rows& rows() const { return rows_; }

  /// Each reading's expectation, with these weights on the rows. With `random`, it is a replicate.
  std::vector<double> means(std::span<const double> weights, const Progress& progress,
                            Random* random = nullptr) const {
    std::vector<double> totals(is_seen_.size());
    for (const OutcomePart& part : parts_) {
      std::vector<double> counts = part.table->counts(weights, part.counts, progress);
      const std::size_t filled = counts.size();
      counts.resize(part.table->cells().size());
      if (random != nullptr) {
        for (const std::size_t i : draw_empty_cells(counts.size() - filled, *random))
          ++counts[filled + i];
      }
      for (std::size_t i = 0; i < totals.size(); ++i) {
        const auto& [settings, formula, tape] = part.readings[i];
        if (tape) totals[i] += tape->run(counts);
        for (const Setting& event : part.events) {
          totals[i] += static_cast<double>(std::ranges::count(settings, event));
        }
      }
    }
    return totals;
  }

  /// All but the replicates.
  Estimates estimates() const {
    Estimates result{{}, formulas_, 0, 0, {}};
    const std::vector<double> values = means(rows_.weights, progress_);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      result.arms.push_back({{values[i]}, {}});
      if (is_seen_[i + 1]) result.arms.back().observed = {values[i + 1]};
    }
    for (std::size_t row = 0; row < rows_.size; ++row) {
      const auto is_missing = [&](VertexId v) { return rows_.columns[v][row] == kMissingCode; };
      result.rows += rows_.weights[row];
      if (std::ranges::any_of(variables_, is_missing)) result.incomplete_rows += rows_.weights[row];
    }
    if (result.incomplete_rows > 0) {
      result.notes.push_back(fmt::format(
          "{:.10g} of {:.10g} rows have missing cells, and were shared out by EM. That assumes "
          "that whether a cell is missing depends only on the row's observed cells among the "
          "formula's variables{}.",
          result.incomplete_rows, result.rows,
          uses_complete_columns_ ? " and the structure's complete columns" : ""));
    }
    return result;
  }

 private:
  Formula formula_for(const Estimand& estimand) {
    Identification found = identify(sample_.structure, estimand, progress_);
    if (!found.formula) throw NoAnswerError(why_no_formula(found));
    const Names& names = found.structure.names();
    const std::string text = fmt::format("{} = {}", describe(names, estimand),
                                         format_formula(*found.formula, plain_notation(names)));
    if (std::ranges::count(formulas_, text) == 0) formulas_.push_back(text);
    return *std::move(found.formula);
  }

  void add_arm(OutcomePart& part, std::span<const Setting> arm, std::span<const Setting> given) {
    const sets::Set subject{part.events[0].variable};
    const std::vector<Setting> settings = with_subgroup(sample_.labels, arm, given);
    const sets::Set fixed = variables_in(settings);
    OutcomePart::Reading done{settings};
    OutcomePart::Reading seen{settings};
    part.variables = sets::either(part.variables, sets::either(subject, fixed));
    if (!sets::has(fixed, subject[0])) {
      const sets::Set treatments = variables_in(arm);
      done.formula = formula_for({treatments, subject, sets::without(fixed, treatments)});
      seen.formula = Formula{{{FormulaTerm::Kind::kProbability, subject, fixed}}};
      part.variables = sets::either(part.variables, vertices_of(*done.formula));
    }
    part.readings.push_back(std::move(done));
    part.readings.push_back(std::move(seen));
  }

  void tabulate(const sets::Set& extra) {
    rows_ = sorted_counts(sample_.counts, sets::either(variables_, extra));
    for (OutcomePart& part : parts_) record_tapes(part, sets::either(part.variables, extra));
  }

  void record_tapes(OutcomePart& part, sets::Set variables) {
    SparseTable& table = part.table.emplace(sample_.labels, rows_, std::move(variables), progress_);
    table.add_empty_cells(possible_outcomes(sample_.labels, part));
    part.counts = table.counts(rows_.weights, {}, progress_);
    for (std::size_t i = 0; i < part.readings.size(); ++i) {
      OutcomePart::Reading& reading = part.readings[i];
      const auto shows_settings = [&](const CellKey& cell) {
        return std::ranges::all_of(reading.settings, [&](const Setting& setting) {
          return cell[table.column_of(setting.variable)] == setting.state;
        });
      };
      if (i % 2 == 1 && std::ranges::none_of(table.cells(), shows_settings)) is_seen_[i] = false;
      if (!is_seen_[i] || !reading.formula) continue;
      reading.tape.emplace(*reading.formula, table, reading.settings, part.events, progress_);
    }
  }

  const Sample& sample_;
  const Progress& progress_;
  std::vector<bool> is_seen_;
  std::vector<OutcomePart> parts_;
  std::vector<std::string> formulas_;
  sets::Set variables_;
  Rows rows_;
  bool uses_complete_columns_ = false;
};

/// A row that stands for n observations gets the sum of n exponential weights.
std::vector<double> dirichlet_weights(std::vector<double> weights, Random& random) {
  constexpr double kLeastShare = 1e-30;
  for (double& weight : weights) {
    weight = std::max(boost::random::gamma_distribution<>(weight)(random), weight * kLeastShare);
  }
  return weights;
}

void add_replicates(Estimates& result, const ArmEstimator& estimator,
                    const EstimateOptions& options) {
  const std::vector<double>& weights = estimator.rows().weights;
  std::vector<std::vector<double>> replicates(options.bootstrap);
  run_jobs(replicates.size(), "resampling", options.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             Random random(options.seed, Purpose::kResample, i);
             replicates[i] =
                 estimator.means(dirichlet_weights(weights, random), heartbeat, &random);
           });
  for (const std::vector<double>& means : replicates) {
    for (std::size_t i = 0; i < result.arms.size(); ++i) {
      result.arms[i].intervened.replicates.push_back(means[2 * i]);
      if (result.arms[i].observed) result.arms[i].observed->replicates.push_back(means[2 * i + 1]);
    }
  }
  if (std::ranges::any_of(weights, [](double weight) { return weight != std::round(weight); })) {
    result.notes.emplace_back(
        "Some weights are not whole numbers. The interval takes them as counts of rows.");
  }
}

}  // namespace

Sample read_sample(const Structure& structure, const DataSource& data,
                   const std::optional<std::string>& weight, const Progress& progress) {
  const Statements& said = structure.statements();
  Selection selection{{}, weight};
  for (VertexId vertex; vertex < said.vertices.size(); ++vertex) {
    if (sets::has(said.hidden, vertex)) continue;
    selection.columns.push_back({said.vertices[vertex], said.states[vertex]});
  }
  Dataset table = read_counts(data, selection, progress);
  if (table.rows.size == 0) throw InputError("the data have no rows with any weight");
  Rows counts{table.rows.size, {}, {}, std::move(table.rows.weights)};
  std::vector<Variable> variables;
  std::size_t column = 0;
  for (VertexId vertex; vertex < said.vertices.size(); ++vertex) {
    Variable& variable =
        variables.emplace_back(Variable{said.vertices[vertex], said.states[vertex]});
    if (sets::has(said.hidden, vertex)) {
      counts.columns.emplace_back(counts.size, kMissingCode);
    } else {
      variable.states = std::move(table.states[column]);
      counts.columns.push_back(std::move(table.rows.columns[column++]));
    }
    if (variable.states.empty()) variable.states = {"(never observed)"};
    counts.state_counts.push_back(variable.states.size());
  }
  return {structure, Model(std::move(variables), {}), std::move(counts)};
}

Estimates estimate_arms(const Sample& sample, const Outcome& outcome,
                        std::span<const std::vector<Setting>> arms, std::span<const Setting> given,
                        const EstimateOptions& options) {
  constexpr std::size_t kMostReplicates = 10'000'000;
  if (outcome.empty()) throw InputError("the outcome has no event; name one, as in Y=STATE");
  if (arms.empty()) throw InputError("there is no intervention to estimate; give at least one");
  if (options.bootstrap > kMostReplicates) {
    throw LimitError(fmt::format("{} bootstrap replicates are past the limit of {}; ask for fewer",
                                 options.bootstrap, kMostReplicates));
  }
  for (const Setting& event : outcome) require_known(sample.labels, event);
  const ArmEstimator estimator(sample, outcome, arms, given, options.progress);
  Estimates result = estimator.estimates();
  if (options.bootstrap > 0) add_replicates(result, estimator, options);
  return result;
}

}  // namespace hyperdo
