#include "hyperdo/analysis/predict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/cases.hpp"
#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/soft_intervention.hpp"

namespace hyperdo {
namespace {

std::vector<PredictedColumn> result_columns(const Model& model, std::span<const VertexId> imputed,
                                            std::span<const VertexId> targets) {
  std::vector<PredictedColumn> columns;
  for (const VertexId v : imputed) columns.push_back({model.name(v), v});
  for (const VertexId target : targets) {
    columns.push_back({model.name(target) + "_predicted", target});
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
    }
    std::vector<bool> is_unsupported(rows.size);
    for (const CaseGroup& group : groups) {
      flag_unsupported(engine_.model(), rows, group, governed_by(in_every_row_.policy),
                       is_unsupported);
      score(rows, group);
      if (imputed_count_ > 0) impute(rows, group);
      std::size_t column = imputed_count_;
      for (const VertexId target : targets_) {
        if (!is_set_in(group, target)) predict_target(rows, group, target, column);
        column += 1 + engine_.model().state_count(target);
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

  /// The group's answers, from all its cells but those of the targets.
  RowMarginals ask(const Rows& rows, const CaseGroup& group,
                   std::span<const VertexId> targets) const {
    query_.progress("", 0);
    EvidenceRows evidence{{}, group.members.size(), {}};
    for (const VertexId v : observed_) {
      if (!is_set_in(group, v) && std::ranges::count(targets, v) == 0)
        evidence.columns.push_back(v);
    }
    evidence.states.reserve(evidence.row_count * evidence.columns.size());
    for (const std::size_t row : group.members) {
      for (const VertexId v : evidence.columns) {
        const Code code = rows.columns[v][row];
        evidence.states.push_back(code == kMissingCode ? EvidenceRows::kMissing : code);
      }
    }
    return engine_.marginals_by_row(targets, evidence, conditions_of(group), query_);
  }

  void score(const Rows& rows, const CaseGroup& group) {
    const RowMarginals answers = ask(rows, group, {});
    for (std::size_t i = 0; i < group.members.size(); ++i) {
      log_likelihoods()[group.members[i]] = std::min(0.0, answers.log_evidence[i]);
    }
  }

  /// Fills `column` and those after it that belong to the target.
  void predict_target(const Rows& rows, const CaseGroup& group, VertexId target,
                      std::size_t column) {
    const RowMarginals answers = ask(rows, group, {&target, 1});
    for (std::size_t i = 0; i < group.members.size(); ++i) {
      if (!std::isfinite(answers.log_evidence[i])) continue;
      const std::span<const double> probabilities = answers.of(i, 0);
      result_.columns[column].states[group.members[i]] = most_probable_state(probabilities);
      for (std::size_t state = 0; state < probabilities.size(); ++state) {
        result_.columns[column + 1 + state].numbers[group.members[i]] = probabilities[state];
      }
    }
  }

  /// The possible rows that lack cells, with equal ones together. Those that lack the same cells
  /// are adjacent, so that they find their plan in the cache.
  std::vector<std::vector<std::size_t>> incomplete_rows(const Rows& rows, const CaseGroup& group) {
    std::map<std::pair<std::vector<bool>, std::vector<Code>>, std::vector<std::size_t>> by_cells;
    for (const std::size_t row : group.members) {
      const auto is_missing = [&](VertexId v) { return rows.columns[v][row] == kMissingCode; };
      if (std::isinf(log_likelihoods()[row]) || std::ranges::none_of(observed_, is_missing))
        continue;
      decltype(by_cells)::key_type key;
      for (const VertexId v : observed_) {
        key.first.push_back(is_missing(v));
        key.second.push_back(rows.columns[v][row]);
      }
      by_cells[std::move(key)].push_back(row);
    }
    std::vector<std::vector<std::size_t>> lists;
    lists.reserve(by_cells.size());
    for (auto& [key, equal_rows] : by_cells) lists.push_back(std::move(equal_rows));
    return lists;
  }

  void impute(const Rows& rows, const CaseGroup& group) {
    const std::vector<std::vector<std::size_t>> lists = incomplete_rows(rows, group);
    const double memory_each = query_.memory_limit / static_cast<double>(std::clamp<std::size_t>(
                                                         lists.size(), 1, threads()));
    run_jobs(lists.size(), "", query_.progress, [&](std::size_t job, const Progress& heartbeat) {
      Conditions conditions = conditions_of(group);
      std::vector<VertexId> missing;
      std::vector<std::size_t> columns;
      for (std::size_t i = 0; i < observed_.size(); ++i) {
        const Code code = rows.columns[observed_[i]][lists[job].front()];
        if (code == kMissingCode) {
          missing.push_back(observed_[i]);
          columns.push_back(i);
        } else {
          conditions.given.push_back({observed_[i], StateId(code)});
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
