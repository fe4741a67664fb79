#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/learn/independence.hpp"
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

/// The data's counts, and the structure's statements about their columns.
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
      selection.columns.push_back({whole_.names()[v], whole_.statements().states[v]});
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
    rows_ = std::move(data.rows);
    require_counts(rows_, options);
    if (options.intervened) add_regimes(std::move(data.states.back()), structure.names());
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
  void add_regimes(std::vector<std::string> cells, const Names& variables) {
    Coding coding{std::move(cells), {}};
    coding.final_codes.resize(coding.states.size());
    std::iota(coding.final_codes.begin(), coding.final_codes.end(), Code{0});
    const Regimes regimes = name_regimes(coding, variables);
    recode(rows_, observed_.size(), coding);
    std::ranges::replace(rows_.columns.back(), kMissingCode, Code{0});
    for (const std::vector<VertexId>& intervened : std::span(regimes).subspan(1)) {
      experiments_.push_back(experiment_graph(whole_.outline(), intervened));
    }
  }

  /// Zero for rows under which the statement need not hold; empty if there are none.
  std::vector<double> weights_for(const Independence& statement) const {
    std::vector<bool> holds{true};
    for (const Hypergraph& graph : experiments_) {
      holds.push_back(separated(graph, statement.first, statement.second, statement.given));
    }
    if (std::find(holds.begin(), holds.end(), false) == holds.end()) return {};
    std::vector<double> weights(rows_.size);
    for (std::size_t row = 0; row < rows_.size; ++row) {
      if (holds[rows_.columns.back()[row]]) weights[row] = rows_.weight(row);
    }
    return weights;
  }

  IndependenceTest test(const Independence& statement) const {
    std::vector<std::size_t> strata;
    if (has_interventions()) strata.push_back(observed_.size());
    for (const VertexId v : statement.given) strata.push_back(column_of_[v]);
    return test_independence(rows_, column_of_[statement.first[0]], column_of_[statement.second[0]],
                             strata, weights_for(statement));
  }

  Structure whole_;
  std::vector<VertexId> observed_;
  std::vector<std::size_t> column_of_;
  /// A column for each observed variable, then perhaps one of regimes.
  Rows rows_;
  /// For each regime but the first, in which nothing is set.
  std::vector<Hypergraph> experiments_;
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
  DataReport report{
      .structure = structure,
      .alpha = options.alpha,
      .rows = std::reduce(rows.weights.begin(), rows.weights.end()),
      .has_missing_cells = std::ranges::any_of(
          rows.columns,
          [](const auto& codes) { return std::ranges::count(codes, kMissingCode) > 0; }),
      .has_interventions = tester.has_interventions()};
  for (auto& tests : by_column) std::ranges::move(tests, std::back_inserter(report.tests));
  rank_and_correct(report.tests, options.alpha);
  return report;
}

}  // namespace hyperdo
