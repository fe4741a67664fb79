#include "view/fit_facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

/// Entry `index` of a row-major table over the variables, without each one's first `skipped`
/// states.
std::vector<Setting> settings_at(const Model& model, std::span<const VertexId> variables,
                                 std::size_t index, std::size_t skipped) {
  std::vector<Setting> settings(variables.size());
  for (std::size_t i = variables.size(); i-- > 0;) {
    const std::size_t states = model.state_count(variables[i]) - skipped;
    settings[i] = {variables[i], StateId(skipped + index % states)};
    index /= states;
  }
  return settings;
}

/// "{a, b}, {c}": the components for which `holds` does. Empty if there is none.
std::string components_where(const Model& model, std::size_t most,
                             const std::function<bool(const ComponentFit&)>& holds) {
  std::vector<const ComponentFit*> found;
  for (const ComponentFit& component : model.fit_record()->components) {
    if (holds(component)) found.push_back(&component);
  }
  return joined(first_words(found.size(), most, [&](std::size_t i) {
    return fmt::format("{{{}}}", symbols(model.graph(), found[i]->members, most));
  }));
}

/// Adds a note about `subject`, unless that is empty.
void note_about(std::vector<std::string>& notes, const std::string& subject,
                fmt::format_string<const std::string&> note) {
  if (!subject.empty()) notes.push_back(fmt::format(note, subject));
}

std::vector<VertexId> intervened_in_data(const FitRecord& record) {
  std::set<VertexId> found;
  for (const InterventionalRows& regime : record.regimes) {
    for (const Setting& setting : regime.settings) found.insert(setting.variable);
  }
  return {found.begin(), found.end()};
}

std::string why_no_deviance(const FitRecord& record) {
  if (!record.log_likelihood || record.deviance) return "";
  if (!record.hidden.empty()) return "with hidden variables";
  if (record.incomplete_rows > 0) return "with missing cells";
  if (record.measurements.empty()) return "past a million distinct rows";
  if (record.measurements.size() > 1000) return "past 1,000 measurements";
  if (record.measurements.size() > 200) {
    return "past 200 measurements, if the components are small, some columns collinear or the rows "
           "too few";
  }
  return "since the saturated model has no estimate: some columns are collinear, or the rows too "
         "few";
}

}  // namespace

const FitRecord& record_of(const Model& model) {
  if (model.fit_record() != nullptr) return *model.fit_record();
  throw InputError(
      "this model has no record of a fit. A model has one when it comes from fit, or from the "
      ".json file that it was saved to");
}

std::vector<Setting> FitTerm::settings(const Model& model) const {
  return settings_at(model, interaction->variables, index, 1);
}

std::string FitTerm::name(const Model& model) const {
  return settings_text(model, settings(model), " : ");
}

std::vector<FitTerm> terms_of(const FitRecord& record) {
  std::vector<FitTerm> terms;
  for (const Interaction& interaction : record.interactions) {
    for (std::size_t i = 0; i < interaction.estimates.size(); ++i) {
      terms.push_back({&interaction, i});
    }
  }
  return terms;
}

std::vector<Setting> unseen_setting(const Model& model, const ComponentFit& component,
                                    std::size_t position) {
  return settings_at(model, component.parents, component.unseen[position], 0);
}

std::string settings_text(const Model& model, std::span<const Setting> settings,
                          std::string_view separator) {
  std::vector<std::string> words;
  for (const auto& [variable, state, value] : settings) {
    words.push_back(symbol(model.name(variable)) + "=" + symbol(model.states(variable)[state]));
  }
  return joined(words, separator);
}

std::vector<std::string> fit_notes(const Model& model, std::size_t most) {
  const FitRecord& record = record_of(model);
  const auto where = [&](const auto& holds) { return components_where(model, most, holds); };
  std::vector<std::string> notes;
  note_about(notes, symbols(model.graph(), record.set_since, most),
             "Intervened on since the fit: {}. This summary is of the model before that.");
  note_about(notes, symbols(model.graph(), intervened_in_data(record), most),
             "Some rows were intervened on: {}.");
  if (!record.undecided.empty()) {
    notes.push_back(
        fmt::format("The structure has {}, so the model refuses interventions that depend on them.",
                    counted(record.undecided.size(), "undecided edge")));
  }
  if (!record.converged) {
    const std::string stuck = where([](const ComponentFit& fit) { return !fit.converged; });
    notes.push_back(fmt::format(
        "The fit did not converge{}, so its numbers may be off. Allow more iterations, or raise "
        "the prior.",
        stuck.empty() ? "" : " in " + stuck));
  }
  if (record.log_likelihood && record.prior > 0) {
    notes.emplace_back(
        "Log-likelihood, deviance, AIC and BIC are at maximum likelihood, without the prior.");
  }
  note_about(notes, where([](auto& fit) { return fit.method == FitMethod::kPseudoLikelihood; }),
             "Fitted by pseudo-likelihood, an approximation: {}. So there is no log-likelihood, "
             "deviance, AIC or BIC.");
  note_about(notes, why_no_deviance(record), "There is no deviance or df {}.");
  if (record.df.value_or(0) > record.rows && record.measurements.empty()) {
    notes.emplace_back(
        "The saturated table has more cells than there are rows, so the deviance is no chi-squared "
        "test of fit.");
  }
  if (record.df.value_or(0) > record.rows && !record.measurements.empty()) {
    notes.emplace_back(
        "There are more degrees of freedom than rows, so the deviance is at best a rough "
        "chi-squared test of fit.");
  }
  if (record.deviance && !record.df) {
    notes.emplace_back(
        "There is no df: the saturated table has too many cells to count, or fewer than the model "
        "has parameters.");
  }
  note_about(notes, where([](auto& fit) { return fit.on_boundary; }),
             "The maximum is on the boundary, with some probabilities zero, in {}. A prior keeps "
             "every estimate finite.");
  if (record.missing_cells > 0) {
    notes.emplace_back(
        "Cells are assumed missing at random: whether one is missing may depend on the cells "
        "that were seen, but not on those that were not.");
  }
  note_about(notes, symbols(model.graph(), record.hidden, most),
             "Hidden: {}. The data do not determine a hidden variable's states or tables, so "
             "answers about it depend on the model assumed. An effect is given only if it is "
             "identified.");
  note_about(notes, symbols(model.graph(), undetermined_variables(model), most),
             "Queries give no numbers for {}: the mechanisms there have more free parameters than "
             "the observed variables can fix.");
  if (record.has_fractional_weights) {
    notes.emplace_back(
        "The weights have fractions, and are taken as counts of rows. With sampling weights, the "
        "standard errors, intervals, tests, AIC and BIC do not hold.");
  }
  note_about(notes, where([](auto& fit) { return fit.unseen_count > 0; }),
             "No data support {} under some configurations of the parents. There the model rests "
             "on the prior or on extrapolation.");
  const auto is_gaussian = [](auto& fit) { return fit.method == FitMethod::kGaussian; };
  note_about(notes, where([&](auto& fit) { return is_gaussian(fit) && !fit.coverage.empty(); }),
             "In {}, no row shows some member respond, at all or under some states of its parents. "
             "An answer that rests on that gets no number.");
  note_about(notes, where([&](auto& fit) {
               return !is_gaussian(fit) && fit.unseen_count == 0 && !fit.coverage.empty();
             }),
             "In {}, no row shows how some member responds to some states of its neighbours. There "
             "the model rests on the prior or on extrapolation.");
  return notes;
}

std::vector<std::string> term_notes(const Model& model, std::size_t most) {
  const FitRecord& record = record_of(model);
  std::vector<std::string> notes;
  const std::vector<FitTerm> terms = terms_of(record);
  if (!terms.empty()) {
    notes.emplace_back(
        "A term is a log odds, a log odds ratio or a difference of those, against each variable's "
        "first state and with the other variables at theirs.");
  }
  if (std::ranges::any_of(terms, [](const FitTerm& term) { return std::isnan(term.estimate()); })) {
    notes.emplace_back("The data give no finite value to a term that is undetermined.");
  }
  const auto lacks_error = [](const FitTerm& term) {
    return !std::isnan(term.estimate()) && std::isnan(term.standard_error());
  };
  if (std::ranges::any_of(terms, lacks_error)) {
    notes.emplace_back(record.resamples.size() < 2
                           ? kNoErrorsNote
                           : "Some terms have no standard error, even from the bootstrap.");
  }
  std::vector<bool> has_terms(model.variable_count());
  for (const Interaction& term : record.interactions) {
    if (term.variables.size() == 1) has_terms[term.variables[0]] = true;
  }
  const auto is_left_out = [&](const ComponentFit& fit) {
    return fit.links.empty() &&
           std::ranges::none_of(fit.members, [&](VertexId v) { return has_terms[v]; }) &&
           std::ranges::any_of(fit.members, [&](VertexId v) { return model.state_count(v) > 1; });
  };
  note_about(
      notes, components_where(model, most, is_left_out),
      "Terms are left out where a component has a hidden variable or over 10,000 terms: {}.");
  return notes;
}

std::vector<std::string> comparison_notes(const Comparison& comparison) {
  const auto is_sparse = [](const Model& model) {
    return std::ranges::any_of(record_of(model).components, [](const ComponentFit& fit) {
      return fit.on_boundary || fit.unseen_count > 0 || !fit.coverage.empty();
    });
  };
  std::vector<std::string> notes;
  if (comparison.test.df == 0) {
    notes.emplace_back("The two have the same free parameters, so there is nothing to test.");
  } else if (is_sparse(comparison.first) || is_sparse(comparison.second)) {
    notes.emplace_back(
        "The data leave some parameters undetermined, which df still counts; p is only a rough "
        "guide.");
  }
  if (record_of(comparison.first).has_fractional_weights) {
    notes.emplace_back("The test takes the weights as counts of rows.");
  }
  return notes;
}

}  // namespace hyperdo::view
