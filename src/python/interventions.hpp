#pragma once

#include "hyperdo/causal/outcome.hpp"
#include "hyperdo/infer/query.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// From a list in the order of the variable's states, or a mapping that has every state.
std::vector<double> to_weights(const Model& model, VertexId variable, nb::handle value,
                               const std::string& what, std::string_view noun = "weight");

/// From (tail, head, table). `number` counts from 1, for messages.
Potential to_potential(const Model& named, nb::handle item, std::size_t number);

/// From {"X": {"yes": -1.5}} or {"X": ("yes", -1.5)}; or {"X": 0.5} for a measurement.
std::vector<Shift> to_shifts(const Model& model, nb::handle value);

/// From a file's name; a list of (tail, head, table); or a mapping from each variable to its rule,
/// or to (parents, rules). A rule is a state or a distribution, and `rules` is a table or a mapping
/// from the parents' states to a rule. A measurement's rule is a `Linear` or a number.
std::vector<Potential> to_policy(const Model& model, nb::handle value);

/// From a mapping of variables to a state or a list of states. A key may also be a tuple of
/// variables, or what `settings_named` takes.
std::vector<Setting> to_named_settings(const Model& model, nb::handle value,
                                       const std::string& what);

/// From such a mapping, or from the names of measurements.
Outcome to_outcome(const Model& model, nb::handle value);

}  // namespace hyperdo::python
