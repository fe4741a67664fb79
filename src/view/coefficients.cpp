#include "view/coefficients.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "hyperdo/model/fit_method.hpp"
#include "view/fit_facts.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

bool joins_measurements(const Coefficient& coefficient) {
  return coefficient.kind == Coefficient::Kind::kSlope ||
         coefficient.kind == Coefficient::Kind::kPartialCorrelation;
}

std::string coefficient_name(const Model& model, const Coefficient& coefficient) {
  const std::string member = symbol(model.name(coefficient.member));
  if (coefficient.of.empty()) return fmt::format("{} of {}", name_of(coefficient.kind), member);
  if (!joins_measurements(coefficient)) {
    return settings_text(model, coefficient.of, " : ") + " -> " + member;
  }
  const std::string other = symbol(model.name(coefficient.of[0].variable));
  return coefficient.kind == Coefficient::Kind::kSlope ? other + " -> " + member
                                                       : member + " -- " + other;
}

/// Units are the user's, so a small or large number keeps its digits.
std::string format_coefficient(double value) {
  const double size = std::abs(value);
  return size == 0 || (size >= 1e-3 && size < 1e7) ? fmt::format("{:.4f}", value + 0.0)
                                                   : fmt::format("{:.3e}", value);
}

/// Edges come first, by their distance from zero in standard errors.
auto coefficient_strength(const Coefficient& coefficient) {
  const double z = std::abs(coefficient.estimate) / coefficient.standard_error;
  return std::tuple(!std::isnan(coefficient.estimate), !coefficient.of.empty(),
                    std::isnan(z) ? 0 : z);
}

}  // namespace

std::vector<std::string> coefficient_notes(const Model& model) {
  const FitRecord& record = record_of(model);
  const auto any = [&](auto holds) { return std::ranges::any_of(record.coefficients, holds); };
  if (record.coefficients.empty()) return {};
  std::vector<std::string> notes;
  if (any([](auto& one) { return one.kind == Coefficient::Kind::kPartialCorrelation; })) {
    notes.emplace_back(
        "An arrow is the change in a measurement's mean for one unit of a parent, or for a state "
        "against the first, with its other parents and its neighbours held fixed. Neighbours that "
        "respond change the whole effect, which 'effect' gives.");
    notes.emplace_back(
        "A line is a partial correlation. A variance is given the parents and neighbours, and an "
        "intercept is the mean with them at 0 or in their first states.");
  } else {
    notes.emplace_back(
        "An arrow is the change in a measurement's mean for one unit of a parent, or for a state "
        "against the first, with its other parents held fixed. A variance is given the parents, "
        "and an intercept is the mean with them at 0 or in their first states.");
  }
  if (any([](auto& one) { return std::isnan(one.estimate); })) {
    notes.emplace_back("The data give no value to a coefficient that is undetermined.");
  }
  if (any([](auto& one) { return !std::isnan(one.estimate) && std::isnan(one.standard_error); })) {
    notes.emplace_back(kNoErrorsNote);
  }
  return notes;
}

Grid coefficients_grid(const Model& model, std::size_t max_rows) {
  const std::vector<Coefficient>& all = record_of(model).coefficients;
  if (all.empty()) return {};
  Grid grid{{{"estimate", true}, {"std. error", true}, {"coefficient"}}, all.size()};
  grid.notes = coefficient_notes(model);
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  if (all.size() > max_rows) {
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return coefficient_strength(all[i]); });
    grid.notes.emplace_back(
        "The strongest edges are shown. fit --all lists every coefficient, as does "
        "fit_summary.coefficients in Python.");
  }
  grid.row = [&model, &all, order = std::move(order)](std::size_t i) {
    const Coefficient& one = all[order[i]];
    return Cells{std::isnan(one.estimate) ? "undetermined" : format_coefficient(one.estimate),
                 std::isnan(one.standard_error) ? "" : format_coefficient(one.standard_error),
                 coefficient_name(model, one)};
  };
  return grid;
}

std::string coefficients_json(const Model& model) {
  const std::vector<Coefficient>& all = record_of(model).coefficients;
  return json::array(all.size(), [&](std::size_t i) {
    const Coefficient& one = all[i];
    const bool is_pair = joins_measurements(one);
    return json::object({{"term", json::string(coefficient_name(model, one))},
                         {"kind", json::string(name_of(one.kind))},
                         {"variable", json::string(model.name(one.member))},
                         {"other", is_pair ? json::string(model.name(one.of[0].variable)) : "null"},
                         {"states", is_pair ? "{}" : json::settings(model, one.of)},
                         {"estimate", json::number(one.estimate)},
                         {"standard_error", json::number(one.standard_error)}});
  });
}

}  // namespace hyperdo::view
