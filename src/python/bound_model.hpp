#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// What Python's `Model` holds: a model, its engine, and its names as Python strings. Copies share
/// all three. Use it only with the GIL.
class BoundModel {
 public:
  explicit BoundModel(Model model);

  const Model& model() const { return shared_->model; }
  /// The engine may be used without the GIL.
  const Engine& engine() const;

  /// These strings are made when first needed, and kept.
  nb::handle name(VertexId variable) const;
  /// Of a category.
  nb::handle label(const Setting& setting) const;
  /// A new dict from each of the variable's states to its probability, or of "mean" and "variance".
  DictOf<double> distribution(VertexId variable, std::span<const double> probabilities) const;
  DictOf<nb::str> to_dict(std::span<const Setting> settings) const;

 private:
  struct Strings {
    nb::object name;
    nb::object labels;  // A list.
    nb::object zeros;   // A dict from each label to 0.0; to copy it is quicker than to build one.
  };
  struct Shared {
    Model model;
    std::unique_ptr<Engine> engine = {};
    std::size_t forks = 0;
    std::vector<Strings> strings = {};
  };

  const Strings& strings(VertexId variable) const;

  std::shared_ptr<Shared> shared_;
};

VertexId to_variable(const Model& model, nb::handle name);
/// True names the state spelled "true" in any letter case, or else the state 1; False likewise.
std::string boolean_label(std::span<const std::string> states, bool value);
StateId to_state(const Model& model, VertexId variable, nb::handle label);
/// From a category's state, or a measurement's value.
Setting to_setting(const Model& model, VertexId variable, nb::handle value);
/// From a mapping of variables to those.
std::vector<Setting> to_settings(const Model& model, nb::handle mapping, std::string_view what);

}  // namespace hyperdo::python
