#include "python/bound_model.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <strings.h>

#include <algorithm>
#include <tuple>

namespace hyperdo::python {
namespace {

/// How many forks lie between this process and the one that first asked.
std::size_t fork_count() {
  static std::size_t count = 0;
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count;
}

}  // namespace

BoundModel::BoundModel(Model model)
    : shared_(std::make_shared<Shared>(Shared{.model = std::move(model)})) {}

const Engine& BoundModel::engine() const {
  if (shared_->engine && shared_->forks == fork_count()) return *shared_->engine;
  // A forked child abandons its parent's engine: a thread that it lacks may hold the engine's lock.
  std::ignore = shared_->engine.release();
  shared_->engine = std::make_unique<Engine>(model());
  shared_->forks = fork_count();
  return *shared_->engine;
}

const BoundModel::Strings& BoundModel::strings(VertexId variable) const {
  if (shared_->strings.empty()) shared_->strings.resize(model().variable_count());
  Strings& kept = shared_->strings[variable];
  if (kept.name.is_valid()) return kept;
  Strings made{to_python(model().name(variable)), to_python(model().states(variable)), nb::dict()};
  // This list never escapes and holds only strings. A large model has too many to keep collecting.
  PyObject_GC_UnTrack(made.labels.ptr());
  const nb::float_ zero(0.0);
  for (const nb::handle label : nb::borrow<nb::list>(made.labels)) made.zeros[label] = zero;
  // Allocation can start the garbage collector, and with it let another thread come first.
  if (!kept.name.is_valid()) kept = std::move(made);
  return kept;
}

nb::handle BoundModel::name(VertexId variable) const { return strings(variable).name; }

nb::handle BoundModel::label(const Setting& setting) const {
  return PyList_GET_ITEM(strings(setting.variable).labels.ptr(), setting.state);
}

DictOf<double> BoundModel::distribution(VertexId variable,
                                        std::span<const double> probabilities) const {
  if (model().is_measurement(variable)) {
    DictOf<double> moments;
    moments["mean"] = probabilities[0];
    moments["variance"] = probabilities[1];
    return moments;
  }
  const Strings& kept = strings(variable);
  auto dict = owned<DictOf<double>>(PyDict_Copy(kept.zeros.ptr()));
  for (std::size_t state = 0; state < probabilities.size(); ++state) {
    if (probabilities[state] == 0) continue;
    const nb::object value = owned(PyFloat_FromDouble(probabilities[state]));
    if (PyDict_SetItem(dict.ptr(), PyList_GET_ITEM(kept.labels.ptr(), state), value.ptr()) != 0) {
      nb::raise_python_error();
    }
  }
  return dict;
}

DictOf<nb::str> BoundModel::to_dict(std::span<const Setting> settings) const {
  DictOf<nb::str> dict;
  for (const Setting& setting : settings) {
    dict[name(setting.variable)] = model().is_measurement(setting.variable)
                                       ? to_python(label_of(model(), setting))
                                       : nb::borrow(label(setting));
  }
  return dict;
}

VertexId to_variable(const Model& model, nb::handle name) {
  constexpr std::string_view kWhat = "a variable";
  if (PyUnicode_Check(name.ptr())) return model.id(to_text(name, kWhat));
  return model.id(to_label(name, kWhat));
}

std::string boolean_label(std::span<const std::string> states, bool value) {
  const char* word = value ? "True" : "False";
  const char* digit = value ? "1" : "0";
  if (std::ranges::find(states, word) != states.end()) return word;
  for (const std::string& state : states) {
    if (strcasecmp(state.c_str(), word) == 0) return state;
  }
  return std::ranges::find(states, digit) != states.end() ? digit : word;
}

StateId to_state(const Model& model, VertexId variable, nb::handle label) {
  if (PyUnicode_Check(label.ptr())) return model.state(variable, to_text(label, "a state"));
  if (is_boolean(label)) {
    const bool value = PyObject_IsTrue(label.ptr()) == 1;
    return model.state(variable, boolean_label(model.states(variable), value));
  }
  return model.state(variable,
                     to_label(label, fmt::format("the state of '{}'", model.name(variable))));
}

Setting to_setting(const Model& model, VertexId variable, nb::handle value) {
  if (!model.is_measurement(variable)) return {variable, to_state(model, variable, value)};
  if (PyUnicode_Check(value.ptr())) {
    return model.setting(model.name(variable), to_text(value, "a value"));
  }
  return {variable, {}, to_number(value, fmt::format("the value of '{}'", model.name(variable)))};
}

std::vector<Setting> to_settings(const Model& model, nb::handle mapping, std::string_view what) {
  std::vector<Setting> settings;
  if (PyDict_Check(mapping.ptr())) settings.reserve(PyDict_GET_SIZE(mapping.ptr()));
  for_each_item(mapping, what, [&](nb::handle name, nb::handle label) {
    settings.push_back(to_setting(model, to_variable(model, name), label));
  });
  return settings;
}

}  // namespace hyperdo::python
