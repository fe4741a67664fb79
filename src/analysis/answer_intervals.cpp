#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/data_gaps.hpp"
#include "analysis/distinct_evidence.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/analysis/support.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"

namespace hyperdo {
namespace {

/// Stands for a log evidence that was not computed.
constexpr double kNoEvidence = HUGE_VAL;

/// Finds intervals for an answer's numbers, laid end to end with the log evidence last.
class IntervalFinder {
 public:
  IntervalFinder(const Engine& engine, const Conditions& conditions,
                 const std::optional<EvidenceRows>& rows, double level, const QueryOptions& options)
      : engine_(engine), conditions_(conditions), rows_(rows), level_(level), options_(options) {}

  AnswerIntervals operator()(const Marginals& answer) const {
    Intervals ends = resampled([&](const Engine& engine, const QueryOptions& options) {
      return table_numbers(engine.marginals(answer.targets, conditions_, options));
    });
    widen(ends, 0, one_by_one(answer.targets), answer.starts, conditions_);
    return table_intervals(answer, ends);
  }

  AnswerIntervals operator()(const Joint& answer) const {
    Intervals ends = resampled([&](const Engine& engine, const QueryOptions& options) {
      return table_numbers(engine.joint(answer.targets, conditions_, options));
    });
    widen(ends, 0, {answer.targets}, {0, answer.probabilities.size()}, conditions_);
    return table_intervals(answer, ends);
  }

  AnswerIntervals operator()(const Explanation& answer) const {
    Conditions explained = conditions_;
    std::vector<VertexId> targets;
    targets.reserve(answer.settings.size());
    for (const Setting& setting : answer.settings) {
      targets.push_back(explained.given.emplace_back(setting).variable);
    }
    Intervals ends = resampled([&](const Engine& engine, const QueryOptions& options) {
      const double evidence = required_evidence(engine, conditions_, options);
      try {
        const double both = required_evidence(engine, explained, options);
        return std::vector{std::min(0.0, both - evidence), evidence};
      } catch (const NoAnswerError&) {
        return std::vector{-HUGE_VAL, evidence};
      }
    });
    const std::vector<double> shares = shares_of({targets, {}}, conditions_);
    for (std::size_t i = 0; i < shares.size(); ++i) widen_log(ends, i, shares[i]);
    const auto at = [&](const std::vector<double>& numbers) {
      return Explanation{answer.settings, numbers[0],
                         answer.log_evidence ? LogEvidence(numbers[1]) : std::nullopt};
    };
    return {level_, ends.resamples, at(ends.lower), at(ends.upper)};
  }

  /// Every resample's numbers are held at once, so the rows are taken some at a time.
  AnswerIntervals operator()(const RowMarginals& answer) const {
    // Refuses a model with too few resamples, even if there are no rows.
    Intervals ends =
        resampled([](const Engine&, const QueryOptions&) { return std::vector<double>(); });
    if (!rows_) throw InputError("intervals for a batch need its rows of evidence");
    const DistinctEvidence distinct(*rows_);
    const std::size_t width = answer.starts.back() + 1;
    const double bytes = static_cast<double>(sizeof(double) * width * ends.resamples);
    const auto most =
        static_cast<std::size_t>(std::clamp(options_.memory_limit / 16 / bytes, 1.0, 1e9));
    for (std::size_t first = 0; first < distinct.rows.row_count; first += most) {
      const Intervals some =
          of_rows(answer.targets, distinct, first, std::min(most, distinct.rows.row_count - first));
      ends.lower.insert(ends.lower.end(), some.lower.begin(), some.lower.end());
      ends.upper.insert(ends.upper.end(), some.upper.begin(), some.upper.end());
    }
    for (std::size_t row = 0; may_have_gaps(engine_.model()) && row < distinct.rows.row_count;
         ++row) {
      widen(ends, row * width, one_by_one(answer.targets), answer.starts,
            distinct.seen(row, conditions_));
    }
    const auto at = [&](std::span<const double> numbers) {
      RowMarginals end{answer.targets, {}, answer.starts, {}};
      for (const std::size_t position : distinct.positions) {
        const auto own = numbers.subspan(position * width, width);
        end.probabilities.insert(end.probabilities.end(), own.begin(), own.end() - 1);
        end.log_evidence.push_back(own.back());
      }
      return end;
    };
    return {level_, ends.resamples, at(ends.lower), at(ends.upper)};
  }

 private:
  using TargetSets = std::vector<std::vector<VertexId>>;

  static TargetSets one_by_one(std::span<const VertexId> targets) {
    TargetSets sets;
    for (const VertexId target : targets) sets.push_back({target});
    return sets;
  }

  template <class Table>
  static std::vector<double> table_numbers(Table answer) {
    answer.probabilities.push_back(answer.log_evidence.value_or(kNoEvidence));
    return std::move(answer.probabilities);
  }

  template <class Table>
  static AnswerIntervals table_intervals(const Table& answer, const Intervals& ends) {
    const auto at = [&](const std::vector<double>& numbers) {
      Table end = answer;
      end.probabilities.assign(numbers.begin(), numbers.end() - 1);
      end.log_evidence = answer.log_evidence && std::isfinite(ends.upper.back())
                             ? LogEvidence(numbers.back())
                             : std::nullopt;
      return end;
    };
    return {ends.level, ends.resamples, at(ends.lower), at(ends.upper)};
  }

  static double required_evidence(const Engine& engine, const Conditions& conditions,
                                  const QueryOptions& options) {
    if (const LogEvidence found = engine.marginals({}, conditions, options).log_evidence)
      return *found;
    throw LimitError(
        "the interval needs more than the memory limit; raise it, or use fewer threads");
  }

  Intervals resampled(const Statistic& statistic) const {
    return bootstrap_intervals(engine_.model(), statistic, level_, options_);
  }

  Intervals of_rows(std::span<const VertexId> targets, const DistinctEvidence& distinct,
                    std::size_t first, std::size_t count) const {
    const std::size_t columns = distinct.rows.columns.size();
    const auto cells = std::span(distinct.rows.states).subspan(first * columns, count * columns);
    EvidenceRows rows{distinct.rows.columns, count, {cells.begin(), cells.end()}};
    if (!distinct.rows.values.empty()) {
      const auto values = std::span(distinct.rows.values).subspan(first * columns, count * columns);
      rows.values.assign(values.begin(), values.end());
    }
    return resampled([&](const Engine& engine, QueryOptions options) {
      options.allows_impossible_rows = true;
      const RowMarginals answer = engine.marginals_by_row(targets, rows, conditions_, options);
      const std::size_t length = answer.starts.back();
      std::vector<double> numbers;
      for (std::size_t row = 0; row < count; ++row) {
        if (std::isinf(answer.log_evidence[row])) {
          const auto place = std::ranges::find(distinct.positions, first + row);
          throw NoAnswerError(
              fmt::format("row {} is impossible", place - distinct.positions.begin() + 1));
        }
        const auto own = std::span(answer.probabilities).subspan(row * length, length);
        numbers.insert(numbers.end(), own.begin(), own.end());
        numbers.push_back(answer.log_evidence[row]);
      }
      return numbers;
    });
  }

  std::vector<double> shares_of(const TargetSets& targets, const Conditions& conditions) const {
    try {
      return open_shares(engine_, targets, conditions, options_);
    } catch (const LimitError&) {
      return std::vector<double>(targets.size());  // The answer says that gaps were not looked for.
    }
  }

  /// From `first` on, set i of the targets has its probabilities at `starts[i]`.
  void widen(Intervals& ends, std::size_t first, TargetSets targets,
             const std::vector<std::size_t>& starts, const Conditions& conditions) const {
    targets.emplace_back();
    const std::vector<double> shares = shares_of(targets, conditions);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      if (shares[i] > 0 && engine_.model().is_measurement(targets[i][0])) {
        widen_moments(ends, first + starts[i], shares[i],
                      reach_of_gaps(engine_, targets[i][0], conditions, options_));
      }
      if (!targets[i].empty() && engine_.model().is_measurement(targets[i][0])) continue;
      for (std::size_t at = first + starts[i]; at < first + starts[i + 1]; ++at) {
        ends.lower[at] = std::max(0.0, ends.lower[at] - shares[i]);
        ends.upper[at] = std::min(1.0, ends.upper[at] + shares[i]);
      }
    }
    const std::size_t last = first + starts.back();
    widen_log(ends, last, shares.back());
    if (shares.back() > 0 &&
        categorical_evidence(engine_.model(), conditions).given.size() < conditions.given.size()) {
      ends.lower[last] = -HUGE_VAL;  // A share of probability does not bound a density.
      ends.upper[last] = kNoEvidence;
    }
  }

  /// The mean is at `at`, and the variance follows it.
  static void widen_moments(Intervals& ends, std::size_t at, double share, double reach) {
    ends.lower[at] -= share * reach;
    ends.upper[at] += share * reach;
    ends.lower[at + 1] = std::max(0.0, ends.lower[at + 1] - share * reach * reach);
    ends.upper[at + 1] += share * reach * reach;
  }

  static void widen_log(Intervals& ends, std::size_t at, double share) {
    if (share == 0) return;
    ends.lower[at] = std::log(std::max(0.0, std::exp(ends.lower[at]) - share));
    // Likelihoods can take the evidence past one.
    if (ends.upper[at] < 0)
      ends.upper[at] = std::min(0.0, std::log(std::exp(ends.upper[at]) + share));
  }

  const Engine& engine_;
  const Conditions& conditions_;
  const std::optional<EvidenceRows>& rows_;
  double level_;
  const QueryOptions& options_;
};

}  // namespace

AnswerIntervals answer_intervals(const Engine& engine, const AnyAnswer& answer,
                                 const Conditions& conditions,
                                 const std::optional<EvidenceRows>& rows, double level,
                                 const QueryOptions& options) {
  return std::visit(IntervalFinder(engine, conditions, rows, level, options), answer);
}

}  // namespace hyperdo
