#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "hyperdo/model/fit_method.hpp"
#include "hyperdo/view/fit.hpp"
#include "view/coefficients.hpp"
#include "view/fit_facts.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/links.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;

/// A whole count is written as an integer.
std::string amount_json(std::optional<double> amount) {
  const bool is_whole = amount && *amount == std::floor(*amount) && *amount <= 0x1p53;
  return is_whole ? fmt::format("{:.0f}", *amount) : json::number(amount);
}

std::string flag_json(bool flag) { return flag ? "true" : "false"; }

std::string component_fit_json(const Model& model, const ComponentFit& fit) {
  const auto unseen = [&](std::size_t i) {
    return json::settings(model, view::unseen_setting(model, fit, i));
  };
  return json::object({{"variables", json::vertices(model.graph().names(), fit.members)},
                       {"parents", json::vertices(model.graph().names(), fit.parents)},
                       {"method", json::string(name_of(fit.method))},
                       {"converged", flag_json(fit.converged)},
                       {"on_boundary", flag_json(fit.on_boundary)},
                       {"unseen_count", amount_json(fit.unseen_count)},
                       {"unseen", json::array(fit.unseen.size(), unseen)}});
}

std::string terms_json(const Model& model) {
  const std::vector<view::FitTerm> terms = view::terms_of(*model.fit_record());
  return json::array(terms.size(), [&](std::size_t i) {
    return json::object({{"term", json::string(terms[i].name(model))},
                         {"states", json::settings(model, terms[i].settings(model))},
                         {"estimate", json::number(terms[i].estimate())},
                         {"standard_error", json::number(terms[i].standard_error())}});
  });
}

std::vector<json::Member> figures_of(const Model& model) {
  const FitRecord& record = view::record_of(model);
  std::vector<std::string> notes = view::fit_notes(model, kAllRows);
  for (std::string& note : view::term_notes(model, kAllRows)) notes.push_back(std::move(note));
  for (std::string& note : view::coefficient_notes(model)) notes.push_back(std::move(note));
  const auto regime = [&](std::size_t i) {
    return json::object({{"do", json::settings(model, record.regimes[i].settings)},
                         {"rows", amount_json(record.regimes[i].rows)}});
  };
  return {{"rows", amount_json(record.rows)},
          {"incomplete_rows", amount_json(record.incomplete_rows)},
          {"missing_cells", amount_json(record.missing_cells)},
          {"interventional_rows", amount_json(record.interventional_rows)},
          {"log_likelihood", json::number(record.log_likelihood)},
          {"free_parameters", amount_json(record.free_parameters)},
          {"deviance", json::number(record.deviance)},
          {"df", amount_json(record.df)},
          {"aic", json::number(record.aic())},
          {"bic", json::number(record.bic())},
          {"prior", json::number(record.prior)},
          {"converged", flag_json(record.converged)},
          {"em_iterations", std::to_string(record.em_iterations)},
          {"resamples", std::to_string(record.resamples.size())},
          {"seed", std::to_string(record.seed)},
          {"hidden", json::vertices(model.graph().names(), record.hidden)},
          {"regimes", json::array(record.regimes.size(), regime)},
          {"notes", json::strings(notes)}};
}

}  // namespace

std::string to_json(const Comparison& comparison) {
  const LikelihoodRatio& test = comparison.test;
  return json::object({{"statistic", json::number(test.statistic)},
                       {"df", amount_json(test.df)},
                       {"p_value", json::number(test.p_value)},
                       {"log_p_value", json::number(test.log_p_value)},
                       {"first_is_smaller", flag_json(test.first_is_smaller)},
                       {"notes", json::strings(view::comparison_notes(comparison))}});
}

std::string figures_to_json(const FitSummary& summary) {
  return json::object(figures_of(summary.model));
}

std::string to_json(const FitSummary& summary) {
  const Model& model = summary.model;
  std::vector<json::Member> members = figures_of(model);
  const FitRecord& record = *model.fit_record();
  const auto component = [&](std::size_t i) {
    return component_fit_json(model, record.components[i]);
  };
  members.emplace_back("components", json::array(record.components.size(), component));
  members.emplace_back("interactions", terms_json(model));
  members.emplace_back("coefficients", view::coefficients_json(model));
  members.emplace_back("links", view::links_json(model));
  if (summary.against) members.emplace_back("against", to_json(*summary.against));
  return json::object(members);
}

}  // namespace hyperdo
