#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "core/jobs.hpp"
#include "data/row_parts.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/learn/independence.hpp"
#include "learn/gaussian_requirements.hpp"
#include "learn/gaussian_tests.hpp"
#include "learn/regimes.hpp"

namespace hyperdo {
namespace {

/// The redirected graph, in which the intervened variables are neighbours: an experiment may have
/// set them together.
Hypergraph experiment_graph(const Hypergraph& graph, const std::vector<VertexId>& intervened) {
  const Hypergraph redirected = intervene(graph, intervened);
  std::vector<Hyperedge> hyperedges{{{}, intervened}};
  for (HyperedgeId edge; edge < redirected.hyperedge_count(); ++edge) {
    hyperedges.push_back(redirected.hyperedge(edge));
  }
  return {graph.names(), hyperedges};
}

void require_counts(const Rows& rows, const DataCheckOptions& options) {
  if (rows.size == 0) throw InputError("the data has no row with any weight; give some rows");
  const auto is_whole = [](double weight) { return weight == std::floor(weight); };
  if (std::ranges::all_of(rows.weights, is_whole)) return;
  throw InputError(fmt::format(
      "the column '{}' has weights that are not whole numbers. A test of independence needs to "
      "know how many rows were seen: give counts, or leave the weights out",
      options.weight.value_or("weight")));
}

ColumnRequest column_to_check(const Structure& structure, VertexId vertex,
                              const DataCheckOptions& options) {
  ColumnRequest request{structure.names()[vertex], structure.statements().states[vertex]};
  if (vertex < options.variables.size()) {
    if (options.variables[vertex].is_measurement) request.kind = ColumnKind::kMeasurement;
    request.cuts = options.variables[vertex].cuts;
  } else if (options.family == Family::kGaussian) {
    request.kind = ColumnKind::kEither;
  }
  return request;
}

/// The data's rows, and the structure's statements about their columns.
class StatementTester {
 public:
  StatementTester(const Structure& structure, const DataSource& source,
                  const DataCheckOptions& options)
      : whole_(with_hidden_causes(structure)), column_of_(whole_.names().size()) {
    const std::vector<bool> is_hidden = flags_of(whole_.outline(), whole_.statements().hidden);
    Selection selection{{}, options.weight};
    for (VertexId v; v < is_hidden.size(); ++v) {
      if (is_hidden[v]) continue;
      column_of_[v] = observed_.size();
      observed_.push_back(v);
      selection.columns.push_back(column_to_check(whole_, v, options));
    }
    if (observed_.empty()) {
      throw InputError("the structure has no variable that is observed; name some columns in it");
    }
    if (observed_.size() > kMostCheckedVariables) {
      throw LimitError(fmt::format(
          "the structure has {} observed variables, and pairs are tested for at most {}. Check a "
          "part of it at a time",
          observed_.size(), kMostCheckedVariables));
    }
    select_interventions(selection, options.intervened, structure.names());
    Dataset data = read_counts(source, selection, options.progress);
    if (options.intervened) add_experiments(take_regimes(data, structure.names()));
    rows_ = std::move(data.rows);
    if (!rows_.values.empty() && !rows_.weights.empty()) rows_ = rows_where(rows_, rows_.weights);
    require_counts(rows_, options);
    if (rows_.values.empty()) return;
    data.names.resize(observed_.size());
    require_sound_measurements(data.names);
    measured_.emplace(rows_, experiments_.size() + 1);
    categorical_rows_ = count(categorical_part(rows_));
  }

  std::size_t observed_count() const { return observed_.size(); }
  const Rows& rows() const { return rows_; }
  bool has_interventions() const { return !experiments_.empty(); }

  /// The statements about one column and each later one.
  std::vector<TestedStatement> test_pairs_from(std::size_t column,
                                               const Progress& heartbeat) const {
    std::vector<TestedStatement> tests;
    for (const VertexId other : std::span(observed_).subspan(column + 1)) {
      heartbeat("testing", 0);
      Independence statement{{observed_[column]}, {other}};
      auto given = minimal_separator(whole_.outline(), statement.first, statement.second, {},
                                     whole_.statements().hidden);
      if (!given) continue;
      statement.given = std::move(*given);
      tests.push_back({statement, test(statement)});
    }
    return tests;
  }

 private:
  void add_experiments(const Regimes& regimes) {
    for (const std::vector<VertexId>& intervened : std::span(regimes).subspan(1)) {
      experiments_.push_back(experiment_graph(whole_.outline(), intervened));
    }
  }

  void require_sound_measurements(std::span<const std::string> names) const {
    require_no_measured_cause(whole_, rows_);
    const CollinearityCheck collinearity(rows_, names);
    collinearity.require_none();
    const Structure graph = shadow(whole_);
    const auto between_columns = [&](std::span<const Edge> edges) {
      std::vector<Edge> result;
      for (const auto [first, second] : edges) {
        if (observed_[column_of_[first]] != first || observed_[column_of_[second]] != second)
          continue;
        result.push_back({VertexId(column_of_[first]), VertexId(column_of_[second])});
      }
      return result;
    };
    collinearity.require_none_around(between_columns(graph.statements().arrows),
                                     between_columns(graph.statements().lines));
  }

  std::vector<std::size_t> regimes_keeping(const Independence& statement) const {
    std::vector<std::size_t> regimes{0};
    for (std::size_t i = 0; i < experiments_.size(); ++i) {
      if (separated(experiments_[i], statement.first, statement.second, statement.given))
        regimes.push_back(i + 1);
    }
    return regimes;
  }

  /// Zero for the rows of other regimes; empty if there are none.
  std::vector<double> weights_in(const Rows& rows, std::span<const std::size_t> regimes) const {
    if (regimes.size() > experiments_.size()) return {};
    std::vector<double> weights(rows.size);
    for (std::size_t row = 0; row < rows.size; ++row) {
      if (std::ranges::binary_search(regimes, rows.columns.back()[row]))
        weights[row] = rows.weight(row);
    }
    return weights;
  }

  IndependenceTest test(const Independence& statement) const {
    const std::size_t first = column_of_[statement.first[0]];
    const std::size_t second = column_of_[statement.second[0]];
    const std::vector<std::size_t> regimes = regimes_keeping(statement);
    std::vector<std::size_t> given;
    given.reserve(statement.given.size() + 1);
    for (const VertexId v : statement.given) given.push_back(column_of_[v]);
    const auto is_measurement = [&](std::size_t column) { return rows_.is_measurement(column); };
    if (measured_ && (is_measurement(first) || is_measurement(second) ||
                      std::ranges::any_of(given, is_measurement))) {
      return measured_->test(first, second, given, regimes);
    }
    if (has_interventions()) given.insert(given.begin(), observed_.size());
    const Rows& counts = measured_ ? categorical_rows_ : rows_;
    return test_independence(counts, first, second, given, weights_in(counts, regimes));
  }

  Structure whole_;
  std::vector<VertexId> observed_;
  std::vector<std::size_t> column_of_;
  /// A column for each observed variable, then perhaps one of regimes.
  Rows rows_;
  /// For each regime but the first, in which nothing is set.
  std::vector<Hypergraph> experiments_;
  /// These two are set only if there are measurements.
  std::optional<MeasurementTests> measured_;
  Rows categorical_rows_;
};

void rank_and_correct(std::vector<TestedStatement>& tests, double alpha) {
  std::ranges::stable_sort(tests, {}, [](const TestedStatement& each) {
    return each.test.is_informative() ? each.test.log_p_value : 1;
  });
  auto left =
      std::ranges::count_if(tests, &IndependenceTest::is_informative, &TestedStatement::test);
  double adjusted = -HUGE_VAL;
  for (auto each = tests.begin(); left > 0; ++each, --left) {
    adjusted = std::clamp(each->test.log_p_value + std::log(left), adjusted, 0.0);
    each->log_adjusted_p_value = adjusted;
    each->is_rejected = adjusted <= std::log(alpha);
  }
}

}  // namespace

DataReport check(const Structure& structure, const DataSource& data,
                 const DataCheckOptions& options) {
  if (!(options.alpha > 0) || options.alpha >= 1) {
    throw InputError(
        fmt::format("alpha is {}; give a chance between 0 and 1, such as 0.05", options.alpha));
  }
  const StatementTester tester(structure, data, options);
  std::vector<std::vector<TestedStatement>> by_column(tester.observed_count());
  run_jobs(by_column.size(), "testing", options.progress,
           [&](std::size_t column, const Progress& heartbeat) {
             by_column[column] = tester.test_pairs_from(column, heartbeat);
           });

  const Rows& rows = tester.rows();
  DataReport report{.structure = structure,
                    .alpha = options.alpha,
                    .rows = total_weight(rows),
                    .has_missing_cells = has_missing_cells(rows),
                    .has_interventions = tester.has_interventions(),
                    .has_measurements = !rows.values.empty()};
  for (auto& tests : by_column) std::ranges::move(tests, std::back_inserter(report.tests));
  rank_and_correct(report.tests, options.alpha);
  return report;
}

}  // namespace hyperdo
