#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/view/fit.hpp"

/// What the text, the HTML and the JSON of a fit all report.
namespace hyperdo::view {

inline constexpr const char* kNoErrorsNote =
    "Some standard errors were not computed. The bootstrap gives them: fit with --bootstrap 200 "
    "(bootstrap=200 in Python).";

/// Throws InputError if the model was not fitted.
const FitRecord& record_of(const Model& model);

/// One number of an Interaction.
struct FitTerm {
  const Interaction* interaction;
  std::size_t index;

  double estimate() const { return interaction->estimates[index]; }
  double standard_error() const { return interaction->standard_errors[index]; }
  std::vector<Setting> settings(const Model& model) const;
  /// "a=yes : b=high"
  std::string name(const Model& model) const;
};

std::vector<FitTerm> terms_of(const FitRecord& record);

/// The parents' settings in `component.unseen[position]`.
std::vector<Setting> unseen_setting(const Model& model, const ComponentFit& component,
                                    std::size_t position);

/// "a=yes, b=high"
std::string settings_text(const Model& model, std::span<const Setting> settings,
                          std::string_view separator = ", ");

/// What the fit assumes, and why a number is absent. Lists in them have at most `most` names.
std::vector<std::string> fit_notes(const Model& model, std::size_t most);
/// The same for the terms.
std::vector<std::string> term_notes(const Model& model, std::size_t most);
std::vector<std::string> comparison_notes(const Comparison& comparison);

}  // namespace hyperdo::view
