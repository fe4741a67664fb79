#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// The number of these events that occur. With one, its expectation is a probability; with several,
/// a sum score. If the settings name measurements instead, with no value, it is their sum.
using Outcome = std::vector<Setting>;

/// Some variables, each in the state `label`. `variables` is a name or, failing that, a list
/// "a, b, c", or "all": every variable that has such a state and that no fit hid.
std::vector<Setting> settings_named(const Model& model, std::string_view variables,
                                    std::string_view label);
/// Throws InputError for a measurement, which has no probability of equalling a value.
Outcome as_events(const Model& model, std::vector<Setting> settings);
/// From a name or a list. Throws InputError for a category, which needs a state.
Outcome measurements_named(const Model& model, std::string_view variables);

/// Throws InputError if there is no event, if one is unknown or listed twice, or if events and
/// measurements are mixed.
void check_outcome(const Model& model, const Outcome& outcome);

/// Of an outcome that has passed that check.
inline bool is_measured(const Model& model, const Outcome& outcome) {
  return model.is_measurement(outcome.front().variable);
}

/// The least and the greatest value that it can take.
std::pair<double, double> outcome_limits(const Model& model, const Outcome& outcome);

/// The variables of the events, each once, in increasing order.
std::vector<VertexId> outcome_variables(const Outcome& outcome);

/// "P(e=yes)" if all events are states of one variable, and otherwise "E[count of d=yes, e=yes]";
/// "E[x + y]" for measurements.
std::string describe_outcome(const Model& model, const Outcome& outcome);

}  // namespace hyperdo
