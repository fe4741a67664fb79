#include "hyperdo/analysis/predict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "analysis/cases.hpp"
#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "infer/unseen.hpp"

namespace hyperdo {
namespace {

std::vector<PredictedColumn> result_columns(const Model& model, std::span<const VertexId> imputed,
                                            std::span<const VertexId> targets) {
  std::vector<PredictedColumn> columns;
  const auto add_own = [&](std::string name, VertexId v) {
    columns.push_back({std::move(name), model.is_measurement(v) ? std::nullopt : std::optional(v)});
  };
  for (const VertexId v : imputed) add_own(model.name(v), v);
  for (PredictedColumn& column : columns) column.has_cells = true;
  for (const VertexId target : targets) {
    add_own(model.name(target) + "_predicted", target);
    if (model.is_measurement(target)) columns.push_back({model.name(target) + "_sd"});
    for (const std::string& state : model.states(target)) {
      columns.push_back({fmt::format("P({}={})", model.name(target), state)});
    }
  }
  columns.push_back({"log_likelihood"});
  std::set<std::string_view> names;
  for (const PredictedColumn& column : columns) {
    if (names.insert(column.name).second) continue;
    throw InputError(fmt::format(
        "the result would have two columns '{}'; name each target once, or rename the variable",
        column.name));
  }
  return columns;
}

/// The first of the most probable states. Rounding, which varies by processor, breaks no tie.
Code most_probable_state(std::span<const double> probabilities) {
  const double enough = std::ranges::max(probabilities) * (1 - 1e-12);
  const auto found = std::ranges::find_if(probabilities, [&](double p) { return p >= enough; });
  return static_cast<Code>(found - probabilities.begin());
}

bool is_set_in(const CaseGroup& group, VertexId variable) {
  return std::ranges::count(group.intervention, variable, &Setting::variable) > 0;
}

/// Flags the group's rows whose cells show a setting for which the fit had no data.
void flag_unsupported(const Model& model, const Rows& rows, const CaseGroup& group,
                      std::span<const VertexId> governed, std::vector<bool>& flags) {
  const FitRecord* record = model.fit_record();
  if (record == nullptr) return;
  const auto is_set = [&](VertexId v) {
    return is_set_in(group, v) || std::ranges::count(governed, v) > 0 ||
           std::ranges::count(record->set_since, v) > 0;
  };
  const auto flag = [&](std::span<const VertexId> given, std::span<const std::uint64_t> listed,
                        bool are_unseen) {
    for (const std::size_t row : group.members) {
      std::uint64_t setting = 0;
      bool is_whole = true;
      for (const VertexId v : given) {
        is_whole = is_whole && rows.columns[v][row] != kMissingCode;
        setting = setting * model.state_count(v) + rows.columns[v][row];
      }
      if (is_whole && std::ranges::binary_search(listed, setting) == are_unseen) flags[row] = true;
    }
  };
  for (const ComponentFit& component : record->components) {
    if (component.method == FitMethod::kGaussian) continue;  // Such rows get no answer.
    if (!component.unseen.empty() && !std::ranges::all_of(component.members, is_set)) {
      flag(component.parents, component.unseen, true);
    }
    for (const auto& [member, given, seen] : component.coverage) {
      if (!is_set(member)) flag(given, seen, false);
    }
  }
}

class Predictor {
 public:
  Predictor(const Engine& engine, const Cases& cases, const PredictOptions& options)
      : engine_(engine),
        observed_(cases.observed()),
        targets_(options.targets),
        in_every_row_{.shifts = options.shifts, .policy = options.policy},
        imputed_count_(options.impute ? observed_.size() : 0),
        reporter_(options.query.progress, "predicting"),
        query_{.memory_limit = options.query.memory_limit, .allows_impossible_rows = true} {
    result_.columns =
        result_columns(engine.model(), std::span(observed_).first(imputed_count_), targets_);
    query_.progress = [this, &cases](std::string_view, double) {
      const auto all = static_cast<double>(cases.row_count());
      reporter_.report(std::min(1.0, static_cast<double>(summary_.rows) / all));
    };
    for (const VertexId v : all_variables(engine.model())) {
      if (std::ranges::binary_search(observed_, v, std::less<std::size_t>())) continue;
      if (std::ranges::count(targets_, v) == 0) summary_.unobserved.push_back(v);
    }
  }

  const Predictions& answer(const Rows& rows, const std::vector<CaseGroup>& groups) {
    result_.size = rows.size;
    for (PredictedColumn& column : result_.columns) {
      column.states.assign(column.variable ? rows.size : 0, kMissingCode);
      column.numbers.assign(column.variable ? 0 : rows.size, NAN);
    }
    for (std::size_t i = 0; i < imputed_count_; ++i) {
      result_.columns[i].states = rows.columns[observed_[i]];
      if (rows.is_measurement(observed_[i]))
        result_.columns[i].numbers.assign(rows.values[observed_[i]].begin(),
                                          rows.values[observed_[i]].end());
    }
    is_undetermined_.assign(rows.size, false);
    std::vector<bool> is_unsupported(rows.size);
    for (const CaseGroup& group : groups) {
      flag_unsupported(engine_.model(), rows, group, governed_by(in_every_row_.policy),
                       is_unsupported);
      score(rows, group);
      if (imputed_count_ > 0) {
        impute_states(rows, group);
        impute_means(rows, group);
      }
      std::size_t column = imputed_count_;
      for (const VertexId target : targets_) {
        if (!is_set_in(group, target)) predict_target(rows, group, target, column);
        column += 1 + std::max<std::size_t>(1, engine_.model().state_count(target));
      }
    }
    add_to_summary(rows, is_unsupported);
    return result_;
  }

  const PredictionSummary& summary() const { return summary_; }

 private:
  std::vector<double>& log_likelihoods() { return result_.columns.back().numbers; }

  Conditions conditions_of(const CaseGroup& group) const {
    Conditions conditions = in_every_row_;
    conditions.intervention = group.intervention;
    return conditions;
  }

  EvidenceRows evidence_in(const Rows& rows, const CaseGroup& group,
                           std::optional<VertexId> left_out) const {
    EvidenceRows evidence{{}, group.members.size(), {}};
    for (const VertexId v : observed_) {
      if (!is_set_in(group, v) && v != left_out) evidence.columns.push_back(v);
    }
    const std::size_t cells = evidence.row_count * evidence.columns.size();
    const bool has_values = !rows.values.empty();
    evidence.states.reserve(cells);
    evidence.values.reserve(has_values ? cells : 0);
    for (const std::size_t row : group.members) {
      for (const VertexId v : evidence.columns) {
        const std::optional<Setting> cell = cell_of(rows, v, row);
        evidence.states.push_back(cell ? static_cast<std::int32_t>(cell->state)
                                       : EvidenceRows::kMissing);
        if (has_values) evidence.values.push_back(cell ? cell->value : 0);
      }
    }
    return evidence;
  }

  /// Calls `take(row, answers, position)` for each of the group's rows that the data determine.
  /// The answers come from all of a row's cells but one.
  template <class Take>
  void ask(const Rows& rows, CaseGroup group, std::span<const VertexId> targets,
           std::optional<VertexId> left_out, Take take) {
    query_.progress("", 0);
    const Conditions conditions = conditions_of(group);
    if (has_unseen_means(engine_.model())) {
      const auto reasons =
          why_rows_unseen(engine_.model(), targets, evidence_in(rows, group, left_out), conditions);
      const std::vector<std::size_t> all = std::exchange(group.members, {});
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (reasons[i].empty()) {
          group.members.push_back(all[i]);
        } else {
          is_undetermined_[all[i]] = true;
        }
      }
    }
    if (group.members.empty()) return;
    const RowMarginals answers =
        engine_.marginals_by_row(targets, evidence_in(rows, group, left_out), conditions, query_);
    for (std::size_t i = 0; i < group.members.size(); ++i) take(group.members[i], answers, i);
  }

  void score(const Rows& rows, const CaseGroup& group) {
    const double most = engine_.model().has_measurements() ? HUGE_VAL : 0;  // A density may pass 1.
    ask(rows, group, {}, {}, [&](std::size_t row, const RowMarginals& answers, std::size_t i) {
      log_likelihoods()[row] = std::min(most, answers.log_evidence[i]);
    });
  }

  /// Fills `column` and those after it that belong to the target.
  void predict_target(const Rows& rows, const CaseGroup& group, VertexId target,
                      std::size_t column) {
    ask(rows, group, {&target, 1}, target,
        [&](std::size_t row, const RowMarginals& answers, std::size_t i) {
          if (!std::isfinite(answers.log_evidence[i])) return;
          const std::span<const double> numbers = answers.of(i, 0);
          if (engine_.model().is_measurement(target)) {
            result_.columns[column].numbers[row] = numbers[0];
            result_.columns[column + 1].numbers[row] = std::sqrt(numbers[1]);
            return;
          }
          result_.columns[column].states[row] = most_probable_state(numbers);
          for (std::size_t state = 0; state < numbers.size(); ++state) {
            result_.columns[column + 1 + state].numbers[row] = numbers[state];
          }
        });
  }

  void impute_means(const Rows& rows, CaseGroup group) {
    std::vector<VertexId> targets;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      const auto lacks_it = [&](std::size_t row) { return !cell_of(rows, observed_[i], row); };
      if (!rows.is_measurement(observed_[i]) || std::ranges::none_of(group.members, lacks_it))
        continue;
      targets.push_back(observed_[i]);
      columns.push_back(i);
    }
    std::erase_if(group.members, [&](std::size_t row) {
      return !std::isfinite(log_likelihoods()[row]) ||
             std::ranges::all_of(targets,
                                 [&](VertexId v) { return cell_of(rows, v, row).has_value(); });
    });
    ask(rows, std::move(group), targets, {},
        [&](std::size_t row, const RowMarginals& answers, std::size_t i) {
          for (std::size_t k = 0; k < columns.size(); ++k) {
            double& cell = result_.columns[columns[k]].numbers[row];
            if (std::isnan(cell)) cell = answers.of(i, k)[0];
          }
        });
  }

  /// The possible rows that lack states, with equal ones together. Those that lack the same cells
  /// are adjacent, so that they find their plan in the cache.
  std::vector<std::vector<std::size_t>> incomplete_rows(const Rows& rows, const CaseGroup& group) {
    std::map<std::pair<std::vector<bool>, std::vector<double>>, std::vector<std::size_t>> by_cells;
    for (const std::size_t row : group.members) {
      const auto is_missing = [&](VertexId v) {
        return !rows.is_measurement(v) && rows.columns[v][row] == kMissingCode;
      };
      if (!std::isfinite(log_likelihoods()[row]) || std::ranges::none_of(observed_, is_missing))
        continue;
      decltype(by_cells)::key_type key;
      for (const VertexId v : observed_) {
        const std::optional<Setting> cell = cell_of(rows, v, row);
        key.first.push_back(!cell);
        if (cell) key.second.push_back(rows.is_measurement(v) ? cell->value : rows.columns[v][row]);
      }
      by_cells[std::move(key)].push_back(row);
    }
    std::vector<std::vector<std::size_t>> lists;
    lists.reserve(by_cells.size());
    for (auto& [key, equal_rows] : by_cells) lists.push_back(std::move(equal_rows));
    return lists;
  }

  void impute_states(const Rows& rows, const CaseGroup& group) {
    const std::vector<std::vector<std::size_t>> lists = incomplete_rows(rows, group);
    const double memory_each = query_.memory_limit / static_cast<double>(std::clamp<std::size_t>(
                                                         lists.size(), 1, threads()));
    run_jobs(lists.size(), "", query_.progress, [&](std::size_t job, const Progress& heartbeat) {
      Conditions conditions = conditions_of(group);
      std::vector<VertexId> missing;
      std::vector<std::size_t> columns;
      for (std::size_t i = 0; i < observed_.size(); ++i) {
        if (const auto cell = cell_of(rows, observed_[i], lists[job].front())) {
          conditions.given.push_back(*cell);
        } else if (!rows.is_measurement(observed_[i])) {
          missing.push_back(observed_[i]);
          columns.push_back(i);
        }
      }
      const Explanation best = engine_.most_probable(missing, conditions, {memory_each, heartbeat});
      for (std::size_t i = 0; i < columns.size(); ++i) {
        for (const std::size_t row : lists[job]) {
          result_.columns[columns[i]].states[row] = static_cast<Code>(best.settings[i].state);
        }
      }
    });
  }

  void add_to_summary(const Rows& rows, const std::vector<bool>& is_unsupported) {
    const auto add_to = [&](RowCount& kind) {
      if (kind.count++ == 0) kind.first = summary_.rows;
    };
    for (std::size_t row = 0; row < rows.size; ++row) {
      ++summary_.rows;
      const double own = log_likelihoods()[row];
      if (rows.weight(row) > 0) summary_.log_likelihood += rows.weight(row) * own;
      if (std::isinf(own)) add_to(summary_.impossible);
      if (is_unsupported[row]) add_to(summary_.unsupported);
      if (is_undetermined_[row]) add_to(summary_.undetermined);
    }
  }

  const Engine& engine_;
  const std::vector<VertexId>& observed_;
  const std::vector<VertexId>& targets_;
  Conditions in_every_row_;
  std::size_t imputed_count_;
  Reporter reporter_;
  /// Its progress reports the share of all rows that are done, whatever it is told.
  QueryOptions query_;
  Predictions result_;
  /// For each row of the chunk.
  std::vector<bool> is_undetermined_;
  PredictionSummary summary_;
};

}  // namespace

PredictionSummary predict(const Engine& engine, const DataSource& data,
                          const PredictOptions& options, const PredictionSink& sink) {
  for (const VertexId target : options.targets) require_known(engine.model(), target);
  const Cases cases(engine.model(), data, options);
  Predictor predictor(engine, cases, options);
  cases.for_each_chunk([&](const Rows& rows, const std::vector<CaseGroup>& groups) {
    sink(predictor.answer(rows, groups));
  });
  return predictor.summary();
}

}  // namespace hyperdo
