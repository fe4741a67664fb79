#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/view/fit.hpp"
#include "view/coefficients.hpp"
#include "view/fit_facts.hpp"
#include "view/grid.hpp"
#include "view/links.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

using view::Cells;
using view::FitTerm;
using view::Grid;
using view::grid_of_rows;

/// A count of rows, which weights can make fractional.
std::string format_amount(double amount) {
  return amount == std::floor(amount) ? view::format_count(amount) : fmt::format("{:.6g}", amount);
}

std::string format_statistic(std::optional<double> value) {
  if (!value) return "none";
  return fmt::format("{:.4f}", std::abs(*value) < 5e-5 ? 0 : *value);
}

Grid figures_grid(const Model& model, std::size_t most) {
  const FitRecord& record = view::record_of(model);
  std::vector<Cells> rows;
  const auto add = [&](const char* name, std::string value, bool is_shown = true) {
    if (is_shown) rows.push_back({name, std::move(value)});
  };
  add("rows", format_amount(record.rows));
  add("interventional rows", format_amount(record.interventional_rows),
      record.interventional_rows > 0);
  add("incomplete rows", format_amount(record.incomplete_rows), record.incomplete_rows > 0);
  add("missing cells", format_amount(record.missing_cells));
  add("log-likelihood", format_statistic(record.log_likelihood));
  add("free parameters", view::format_count(record.free_parameters));
  add("deviance", format_statistic(record.deviance));
  add("df", record.df ? view::format_count(*record.df) : "none");
  add("AIC", format_statistic(record.aic()));
  add("BIC", format_statistic(record.bic()));
  add("prior, in rows", format_amount(record.prior),
      record.measurements.size() < model.variable_count());
  add("converged", record.converged ? "yes" : "no");
  add("EM iterations", std::to_string(record.em_iterations), record.em_iterations > 0);
  add("bootstrap resamples", view::format_count(static_cast<double>(record.resamples.size())),
      !record.resamples.empty());
  return grid_of_rows({{"fit"}, {"value", true}}, std::move(rows), view::fit_notes(model, most));
}

Grid unseen_grid(const Model& model, std::size_t most) {
  std::vector<Cells> rows;
  for (const ComponentFit& fit : model.fit_record()->components) {
    if (fit.unseen_count == 0) continue;
    const std::string example =
        fit.unseen.empty() ? "(too many to list)"
                           : view::settings_text(model, view::unseen_setting(model, fit, 0));
    rows.push_back({view::symbols(model.graph(), fit.members, most),
                    view::format_count(fit.unseen_count), example});
  }
  return grid_of_rows({{"component"}, {"parent configurations without data", true}, {"such as"}},
                      std::move(rows));
}

/// Interactions come before single variables, then by their distance from zero in standard errors.
auto strength(const FitTerm& term) {
  const double size = std::abs(term.estimate());
  const double z = size / term.standard_error();
  return std::tuple(!std::isnan(size), term.interaction->variables.size() > 1,
                    std::isnan(z) ? 0 : z, std::isnan(size) ? 0 : size);
}

Grid terms_grid(const Model& model, std::size_t max_rows) {
  std::vector<FitTerm> terms = view::terms_of(*model.fit_record());
  Grid grid{.notes = view::term_notes(model, view::most_names(max_rows))};
  if (terms.empty()) return grid;
  if (terms.size() > max_rows) {
    std::ranges::stable_sort(terms, std::greater(), strength);
    grid.notes.emplace_back(
        "The strongest interactions are shown. fit --all lists every term, as does "
        "fit_summary.interactions in Python.");
  }
  grid.columns = {{"estimate", true}, {"std. error", true}, {"term"}};
  grid.row_count = terms.size();
  grid.row = [&model, terms = std::move(terms)](std::size_t i) {
    const FitTerm& term = terms[i];
    return Cells{std::isnan(term.estimate()) ? "undetermined" : format_statistic(term.estimate()),
                 std::isnan(term.standard_error()) ? "" : format_statistic(term.standard_error()),
                 term.name(model)};
  };
  return grid;
}

Grid comparison_grid(const Comparison& comparison, const char* first, const char* second) {
  const auto row = [](const char* name, const Model& model) {
    const FitRecord& record = view::record_of(model);
    return Cells{name, view::format_count(record.free_parameters),
                 format_statistic(record.log_likelihood), format_statistic(record.aic()),
                 format_statistic(record.bic())};
  };
  const LikelihoodRatio& test = comparison.test;
  std::vector<std::string> notes = view::comparison_notes(comparison);
  if (test.df > 0) {
    notes.insert(notes.begin(),
                 "A small p says that the data need the larger model's extra terms.");
  }
  notes.insert(notes.begin(),
               fmt::format("Likelihood-ratio test: statistic {}, df {}, p {}",
                           format_statistic(test.statistic), view::format_count(test.df),
                           format_log_probability(test.log_p_value)));
  return grid_of_rows({{"model"},
                       {"free parameters", true},
                       {"log-likelihood", true},
                       {"AIC", true},
                       {"BIC", true}},
                      {row(first, comparison.first), row(second, comparison.second)},
                      std::move(notes));
}

std::vector<std::string> fit_sections(const FitSummary& summary, std::size_t max_rows,
                                      std::string (*render)(const Grid&, std::size_t)) {
  const std::size_t most = view::most_names(max_rows);
  std::vector<std::string> sections{render(figures_grid(summary.model, most), kAllRows)};
  for (const Grid& grid :
       {unseen_grid(summary.model, most), view::links_grid(summary.model),
        terms_grid(summary.model, max_rows), view::coefficients_grid(summary.model, max_rows)}) {
    if (grid.row_count > 0 || !grid.notes.empty()) sections.push_back(render(grid, max_rows));
  }
  if (summary.against) {
    sections.push_back(render(comparison_grid(*summary.against, "this", "against"), kAllRows));
  }
  return sections;
}

}  // namespace

std::string to_text(const Comparison& comparison) {
  return render_text(comparison_grid(comparison, "first", "second"), kAllRows);
}

std::string to_text(const FitSummary& summary, std::size_t max_rows) {
  return view::joined(fit_sections(summary, max_rows, view::render_text), "\n\n");
}

std::string to_html(const FitSummary& summary, std::size_t max_rows) {
  return view::joined(fit_sections(summary, max_rows, view::render_html), "\n");
}

}  // namespace hyperdo
