#include "hyperdo/view/data_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// Two significant digits, however small it is.
std::string rounded_p_value(double log_p) {
  if (log_p > -700) return fmt::format("{:.2g}", std::exp(log_p));
  return fmt::format("1e{:.0f}", log_p / std::log(10));
}

std::vector<std::string> verdict_of(const DataReport& report) {
  if (report.tests.empty()) {
    return {"The structure implies no independence between observed variables: nothing to test."};
  }
  const std::size_t informative = std::ranges::count_if(
      report.tests, &IndependenceTest::is_informative, &TestedStatement::test);
  const auto rejected = std::ranges::count(report.tests, true, &TestedStatement::is_rejected);
  std::vector<std::string> lines;
  if (informative > 0) {
    lines.push_back(fmt::format("The data reject {} of {} at alpha = {:g}, with Holm's correction.",
                                rejected, view::counted(informative, "implied independence"),
                                report.alpha));
    lines.emplace_back(report.has_measurements
                           ? "Two measurements take Fisher's z, and a measurement and a category "
                             "an F test. Both assume linear relations and normal noise."
                           : "The p-values are approximate, and allow for sparse strata.");
  }
  if (informative < report.tests.size()) {
    lines.push_back(fmt::format("Uninformative, as {}: {}.",
                                report.has_measurements ? "too few rows show both variables varying"
                                                        : "in no stratum do both variables vary",
                                view::counted(report.tests.size() - informative, "statement")));
  }
  if (report.has_missing_cells) {
    lines.emplace_back(
        "Each test uses the rows that have its variables, which assumes that cells are missing "
        "completely at random.");
  }
  if (report.has_interventions) {
    lines.emplace_back(
        "Each test uses the interventions that keep its independence, and assumes that they were "
        "assigned without regard to other variables.");
  }
  return lines;
}

view::Grid grid_of_tests(const DataReport& report) {
  view::Grid grid{.notes = verdict_of(report)};
  if (report.tests.empty()) return grid;
  grid.columns = {{"first"},
                  {"second"},
                  {"given"},
                  {"rows", true},
                  {report.has_measurements ? "statistic" : "G2", true},
                  {"df", true},
                  {"p", true},
                  {"adjusted", true},
                  {"verdict"}};
  grid.row_count = report.tests.size();
  grid.row = [&](std::size_t row) -> view::Cells {
    const auto& [statement, test, log_adjusted, is_rejected] = report.tests[row];
    const auto names = [&](VertexSpan vertices) {
      return view::symbols(report.structure.outline(), vertices, 8);
    };
    const bool tells = test.is_informative();
    const char* verdict = is_rejected ? "rejected" : "not rejected";
    return {names(statement.first),
            names(statement.second),
            names(statement.given),
            view::format_count(test.rows),
            fmt::format("{:.2f}", test.statistic),
            view::format_count(test.df),
            tells ? rounded_p_value(test.log_p_value) : "",
            tells ? rounded_p_value(log_adjusted) : "",
            tells ? verdict : "uninformative"};
  };
  return grid;
}

std::string test_json(const Names& names, const TestedStatement& tested) {
  namespace json = view::json;
  const auto& [statement, test, log_adjusted, is_rejected] = tested;
  const auto if_informative = [&](double value) {
    return tested.test.is_informative() ? json::number(value) : "null";
  };
  return json::object({{"first", json::string(names[statement.first[0]])},
                       {"second", json::string(names[statement.second[0]])},
                       {"given", json::vertices(names, statement.given)},
                       {"rows", json::number(test.rows)},
                       {"statistic", json::number(test.statistic)},
                       {"df", json::number(test.df)},
                       {"p_value", if_informative(std::exp(test.log_p_value))},
                       {"log_p_value", if_informative(test.log_p_value)},
                       {"adjusted_p_value", if_informative(std::exp(log_adjusted))},
                       {"rejected", is_rejected ? "true" : "false"}});
}

}  // namespace

std::string to_text(const DataReport& report, std::size_t max_rows) {
  return view::render_text(grid_of_tests(report), max_rows);
}

std::string to_html(const DataReport& report, std::size_t max_rows) {
  return view::render_html(grid_of_tests(report), max_rows);
}

std::string to_json(const DataReport& report) {
  const auto test = [&](std::size_t i) {
    return test_json(report.structure.names(), report.tests[i]);
  };
  return view::json::object({{"tests", view::json::array(report.tests.size(), test)},
                             {"alpha", view::json::number(report.alpha)},
                             {"rows", view::json::number(report.rows)},
                             {"notes", view::json::strings(verdict_of(report))}});
}

}  // namespace hyperdo
