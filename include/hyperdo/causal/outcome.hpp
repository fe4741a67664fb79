#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// The number of these events that occur. With one, its expectation is a probability; with several,
/// a sum score.
using Outcome = std::vector<Setting>;

/// Some variables, each in the state `label`. `variables` is a name or, failing that, a list
/// "a, b, c", or "all": every variable that has such a state and that no fit hid.
Outcome events_named(const Model& model, std::string_view variables, std::string_view label);

/// Throws InputError if there is no event, or if one is unknown or listed twice.
void check_outcome(const Model& model, const Outcome& outcome);

/// The variables of the events, each once, in increasing order.
std::vector<VertexId> outcome_variables(const Outcome& outcome);

/// "P(e=yes)" if all events are states of one variable, and otherwise "E[count of d=yes, e=yes]".
std::string describe_outcome(const Model& model, const Outcome& outcome);

}  // namespace hyperdo
