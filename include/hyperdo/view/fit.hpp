#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "hyperdo/learn/fit.hpp"
#include "hyperdo/model/model.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// Two fitted models and the result of `likelihood_ratio` on them.
struct Comparison {
  Model first;
  Model second;
  LikelihoodRatio test;
};

std::string to_text(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

/// How a model was fitted. Its views throw InputError if it was not.
struct FitSummary {
  Model model;
  /// A test of the model, as the first, against another.
  std::optional<Comparison> against = {};
};

/// Each list stops after `max_rows` items. A list of terms that is cut short has the strongest.
std::string to_text(const FitSummary& summary, std::size_t max_rows = kAllRows);
std::string to_html(const FitSummary& summary, std::size_t max_rows = kAllRows);

/// One line of JSON with every component and term. A number that is absent is null.
std::string to_json(const FitSummary& summary);
/// The same without the lists of components and terms, which can be long.
std::string figures_to_json(const FitSummary& summary);

}  // namespace hyperdo
