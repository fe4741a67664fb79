#include "python/interventions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/model/gaussian_terms.hpp"
#include "python/arrays.hpp"
#include "python/bound_model.hpp"
#include "python/gaussian.hpp"
#include "python/noisy.hpp"

namespace hyperdo::python {
namespace {

/// Whether `shape` is `sizes` with runs of axes merged, so that both order the entries alike.
bool merges_axes(std::span<const std::size_t> shape, std::span<const std::size_t> sizes) {
  auto size = sizes.begin();
  for (const std::size_t length : shape) {
    std::size_t merged = 1;
    while (merged < length && size != sizes.end()) merged *= *size++;
    if (merged != length) return false;
  }
  return true;
}

bool is_one_label(nb::handle value) {
  return nb::isinstance<nb::str>(value) || !nb::isinstance<nb::iterable>(value);
}

nb::tuple one_or_many(nb::handle value, std::string_view what) {
  return is_one_label(value) ? nb::make_tuple(value) : to_sequence(value, what);
}

/// From a state, or a distribution.
std::vector<double> to_rule(const Model& model, VertexId variable, nb::handle rule,
                            const std::string& what) {
  if (!is_one_label(rule)) return to_weights(model, variable, rule, what);
  std::vector<double> weights(model.state_count(variable));
  weights[to_state(model, variable, rule)] = 1;
  return weights;
}

/// From a mapping of every setting of the parents to a rule.
Potential to_rules(const Model& model, VertexId variable, const std::vector<VertexId>& parents,
                   nb::handle rules, const std::string& what) {
  const std::string expected = fmt::format("a dict with one rule for each setting of {}",
                                           listed(model.graph().names(), parents));
  double settings = 1;
  for (const VertexId parent : parents) settings *= static_cast<double>(model.state_count(parent));
  if (settings != static_cast<double>(nb::len(rules))) refuse(what, expected, rules);
  std::vector<std::vector<double>> rows(nb::len(rules));
  for_each_item(rules, what, [&](nb::handle key, nb::handle rule) {
    const nb::tuple states = one_or_many(key, what);
    if (states.size() != parents.size()) refuse(what, expected, rules);
    std::size_t row = 0;
    for (std::size_t i = 0; i < parents.size(); ++i) {
      row = row * model.state_count(parents[i]) + to_state(model, parents[i], states[i]);
    }
    if (!rows[row].empty()) refuse(what, expected, rules);
    rows[row] = to_rule(model, variable, rule, what);
    if (rows[row].size() != model.state_count(variable)) {
      refuse("a rule in " + what, "one weight for each of " + listed(model.states(variable)), rule);
    }
  });
  Potential potential{parents, {variable}, {}};
  for (const auto& row : rows)
    potential.table.insert(potential.table.end(), row.begin(), row.end());
  return potential;
}

Potential to_mechanism(const Model& model, nb::handle name, nb::handle value, std::size_t number) {
  const VertexId variable = to_variable(model, name);
  const std::string what = fmt::format("the policy for '{}'", model.name(variable));
  if (is_linear(value)) return to_linear_policy(model, variable, value);
  if (model.is_measurement(variable)) {
    if (nb::isinstance<nb::tuple>(value) && nb::len(value) == 2) {
      return to_potential(model, nb::make_tuple(value[0], name, value[1]), number);
    }
    if (!PyNumber_Check(value.ptr())) refuse(what, "a Linear or a number", value);
    const double constant = to_number(value, what);
    return linear_mechanism(variable, {}, {}, {&constant, 1}, 0);
  }
  if (is_noisy(value)) {
    Hyperedge edge{{}, {variable}};
    for_each_item(value.attr("links"), "links", [&](nb::handle cause, nb::handle) {
      edge.tail.push_back(to_variable(model, cause));
    });
    return to_noisy(model, std::move(edge), value);
  }
  if (!nb::isinstance<nb::tuple>(value) || nb::len(value) != 2 || is_one_label(value[1])) {
    return {{}, {variable}, to_rule(model, variable, value, what)};
  }
  if (PyDict_Check(nb::object(value[1]).ptr())) {
    return to_rules(model, variable, to_vertices(model.graph(), value[0], what), value[1], what);
  }
  return to_potential(model, nb::make_tuple(value[0], name, value[1]), number);
}

}  // namespace

std::vector<double> to_weights(const Model& model, VertexId variable, nb::handle value,
                               const std::string& what, std::string_view noun) {
  const std::string each = fmt::format("each {} in {}", noun, what);
  std::vector<double> weights;
  if (!is_mapping(value)) {
    for (const nb::handle item : to_sequence(value, what)) weights.push_back(to_number(item, each));
    return weights;
  }
  weights.resize(model.state_count(variable));
  std::vector<int> mentions(weights.size());
  for_each_item(value, what, [&](nb::handle label, nb::handle weight) {
    const StateId state = to_state(model, variable, label);
    weights[state] = to_number(weight, each);
    ++mentions[state];
  });
  if (mentions != std::vector(weights.size(), 1)) {
    refuse(what, fmt::format("one {} for each of {}", noun, listed(model.states(variable))), value);
  }
  return weights;
}

Potential to_potential(const Model& named, nb::handle item, std::size_t number) {
  const nb::tuple parts = to_sequence(item, "a potential");
  if (parts.size() != 3) refuse("a potential", "(tail, head, table)", item);
  Potential potential;
  std::vector<std::size_t> sizes;
  const auto add = [&](std::vector<VertexId>& side, nb::handle names, std::string_view what) {
    for (const std::string& name : to_labels(names, what)) {
      side.push_back(named.id(name));
      sizes.push_back(named.state_count(side.back()));
    }
  };
  add(potential.tail, parts[0], "a tail");
  add(potential.head, parts[1], "a head");
  const Hyperedge edge{potential.tail, potential.head};
  if (is_gaussian(parts[2]) || is_linear(parts[2])) return to_gaussian(named, edge, parts[2]);
  refuse_measured_table(named, edge, "give it a Linear or a Gaussian");
  if (is_noisy(parts[2])) return to_noisy(named, edge, parts[2]);

  const auto place = [&] {
    return fmt::format("the table of hyperedge {} ({})", number,
                       describe(named.graph().names(), edge));
  };
  Array table;
  if (!nb::try_cast(nb::module_::import_("hyperdo._tables").attr("as_array")(parts[2]), table)) {
    refuse(place(), "a list or an array of numbers", parts[2]);
  }
  const std::vector<std::size_t> shape(table.shape_ptr(), table.shape_ptr() + table.ndim());
  if (shape.size() > 1 && std::ranges::count(sizes, 0) == 0 && !merges_axes(shape, sizes)) {
    throw InputError(
        fmt::format("{} has the shape ({}); make it ({}), for the tail and then the head", place(),
                    fmt::join(shape, ", "), fmt::join(sizes, ", ")));
  }
  potential.table.assign(table.data(), table.data() + table.size());
  return potential;
}

std::vector<Shift> to_shifts(const Model& model, nb::handle value) {
  std::vector<Shift> shifts;
  if (value.is_none()) return shifts;
  for_each_item(value, "shift", [&](nb::handle name, nb::handle amounts) {
    const VertexId variable = to_variable(model, name);
    const std::string what = fmt::format("the shift of '{}'", model.name(variable));
    const auto add = [&](nb::handle state, nb::handle amount) {
      shifts.push_back({{variable, to_state(model, variable, state)}, to_number(amount, what)});
    };
    if (model.is_measurement(variable)) {
      return shifts.push_back({{variable, {}}, to_number(amounts, what)});
    }
    if (is_mapping(amounts)) return for_each_item(amounts, what, add);
    if (!nb::isinstance<nb::tuple>(amounts) || nb::len(amounts) != 2) {
      refuse(what, "a dict of amounts by state, such as {'yes': -1.5}", amounts);
    }
    add(amounts[0], amounts[1]);
  });
  return shifts;
}

std::vector<Potential> to_policy(const Model& model, nb::handle value) {
  std::vector<Potential> policy;
  if (value.is_none()) return policy;
  if (is_mapping(value)) {
    for_each_item(value, "policy", [&](nb::handle name, nb::handle mechanism) {
      policy.push_back(to_mechanism(model, name, mechanism, policy.size() + 1));
    });
  } else if (nb::isinstance<nb::str>(value) || nb::hasattr(value, "__fspath__")) {
    policy = load_policy(model, to_path(value));
  } else {
    for (const nb::handle item : to_sequence(value, "policy")) {
      policy.push_back(to_potential(model, item, policy.size() + 1));
    }
  }
  return policy;
}

std::vector<Setting> to_named_settings(const Model& model, nb::handle value,
                                       const std::string& what) {
  std::vector<Setting> settings;
  const auto add = [&](const std::string& name, nb::handle state) {
    const VertexId example(model.graph().names().find(name).value_or(0));
    const std::string label =
        is_boolean(state) && example < model.variable_count()
            ? boolean_label(model.states(example), PyObject_IsTrue(state.ptr()) == 1)
            : to_label(state, "a state in the " + what);
    const std::vector<Setting> named = settings_named(model, name, label);
    settings.insert(settings.end(), named.begin(), named.end());
  };
  for_each_item(value, what, [&](nb::handle names, nb::handle states) {
    for (const std::string& name : to_labels(names, "a variable in the " + what)) {
      for (const nb::handle state : one_or_many(states, "the states in the " + what))
        add(name, state);
    }
  });
  return settings;
}

Outcome to_outcome(const Model& model, nb::handle value) {
  Outcome outcome;
  if (is_mapping(value) || value.is_none()) {
    outcome = as_events(model, to_named_settings(model, value, "outcome"));
  } else {
    for (const std::string& name : to_labels(value, "outcome")) {
      for (const Setting& term : measurements_named(model, name)) outcome.push_back(term);
    }
  }
  check_outcome(model, outcome);
  return outcome;
}

}  // namespace hyperdo::python
