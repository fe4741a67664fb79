#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo {

struct FitRecord;
struct Tying;

/// A category, which has states, or a measurement, which takes any real value and has none.
struct Variable {
  std::string name;
  std::vector<std::string> states;
  bool is_measurement = false;
  /// If a category's states are bins of a measurement, the increasing values between them. A cut
  /// belongs to the bin below it.
  std::vector<double> cuts = {};
};

/// A noisy-MAX mechanism, or noisy-OR if the effect has two states. Each cause, and a leak, draws a
/// state of the effect independently, and the effect takes the one that is farthest from off.
struct Noisy {
  /// Distributions over the effect's states: a row for each state of each cause in turn, and then
  /// the leak's. A state that does nothing has a row that is certain of off.
  std::vector<double> links;
  /// Otherwise the effect's first state is off.
  bool last_is_off = false;
};

/// A hyperedge with its numbers. The table is row-major over the tail and then the head, with the
/// last variable fastest. It need not be normalised. If the head holds measurements, the table
/// holds the coefficients of a Gaussian term instead (gaussian.hpp).
struct Potential {
  std::vector<VertexId> tail;
  std::vector<VertexId> head;
  std::vector<double> table;
  /// In place of the table, which is then empty. The head is one variable, in no other head.
  std::optional<Noisy> noisy = {};
  /// A Gaussian term whose head has no noise and equals its mean. The head is one measurement, in
  /// no other head.
  bool is_exact = false;
};

/// A category in one of its states, or a measurement at a value.
struct Setting {
  VertexId variable;
  StateId state;
  double value = 0;

  friend bool operator==(const Setting&, const Setting&) = default;
};

/// A Bayesian hypergraph: each chain component's distribution, given its parents, is the product
/// of its potentials, normalised. A category in no head is uniform. Immutable, and cheap to copy.
class Model {
 public:
  /// Hyperedge i is `potentials[i]`. Throws InputError, naming the variable or hyperedge, for an
  /// empty or repeated name or state, a category without states, an invalid structure, a table of
  /// the wrong length, an entry that is negative or not finite, a bad noisy mechanism or Gaussian
  /// term, or a measurement that is a parent or a neighbour of a category.
  Model(std::vector<Variable> variables, std::vector<Potential> potentials);

  const Hypergraph& graph() const { return data_->graph; }
  std::size_t variable_count() const { return graph().vertex_count(); }
  const std::string& name(VertexId variable) const { return graph().name(variable); }
  std::span<const std::string> states(VertexId variable) const { return data_->states[variable]; }
  std::size_t state_count(VertexId variable) const { return states(variable).size(); }
  bool is_measurement(VertexId variable) const { return states(variable).empty(); }
  bool has_measurements() const { return data_->has_measurements; }
  std::span<const double> cuts(VertexId variable) const { return data_->cuts[variable]; }

  /// Laid out over `graph().scope(edge)`. A noisy or Gaussian hyperedge has none, and this throws;
  /// noisy.hpp turns noisy mechanisms into tables.
  std::span<const double> table(HyperedgeId edge) const {
    if (noisy(edge) != nullptr || is_gaussian(edge)) refuse_table(edge);
    return data_->tables[edge].values;
  }
  /// Null if the hyperedge has a table.
  const Noisy* noisy(HyperedgeId edge) const { return data_->tables[edge].noisy.get(); }
  bool has_noisy() const { return data_->has_noisy; }
  bool is_gaussian(HyperedgeId edge) const { return data_->tables[edge].is_gaussian; }
  bool is_exact(HyperedgeId edge) const { return data_->tables[edge].is_exact; }
  /// The table, the noisy links or the Gaussian coefficients, as `with_tables` takes them.
  std::span<const double> numbers(HyperedgeId edge) const;
  /// Among its numbers.
  std::size_t zero_count(HyperedgeId edge) const { return data_->tables[edge].zero_count; }
  /// Whether the table sums to one over the head, to rounding, for all values of the tail.
  bool is_normalised(HyperedgeId edge) const { return data_->tables[edge].is_normalised; }

  /// Look-ups by name. They throw InputError with the choices and a suggestion. A label that
  /// spells a number also finds the one state with that value, so "1.0" finds "1", or else the
  /// bin that holds it. A measurement has no state, and the label in its setting is a number.
  VertexId id(std::string_view variable) const { return graph().id(variable); }
  StateId state(VertexId variable, std::string_view label) const;
  Setting setting(std::string_view variable, std::string_view label) const;

  /// How the model was fitted (fit_record.hpp), or null.
  const FitRecord* fit_record() const { return fit_record_.get(); }
  /// Throws InputError if the record does not fit the model's variables and tables.
  Model with_record(FitRecord record) const;
  /// The same variables and hyperedges with other numbers, and no record.
  Model with_tables(std::vector<std::vector<double>> tables) const;
  /// Which hyperedges share their tables (tied.hpp), or null.
  const Tying* tying() const { return tying_.get(); }

 private:
  friend Model tied_model(std::vector<Variable> variables, std::vector<Potential> potentials,
                          Tying tying);

  struct Table {
    std::vector<double> values;
    std::size_t zero_count = 0;
    bool is_normalised = false;
    std::unique_ptr<const Noisy> noisy = {};
    bool is_gaussian = false;
    bool is_exact = false;
  };
  struct Data {
    Hypergraph graph;
    std::vector<std::vector<std::string>> states;
    std::vector<Table> tables;
    std::vector<std::vector<double>> cuts = {};
    bool has_noisy = false;
    bool has_measurements = false;
  };

  [[noreturn]] void refuse_table(HyperedgeId edge) const;

  std::shared_ptr<const Data> data_;
  std::shared_ptr<const FitRecord> fit_record_;
  std::shared_ptr<const Tying> tying_;
};

/// Copies of the model's parts, from which to make another.
std::vector<Variable> variables_of(const Model& model);
std::vector<Potential> potentials_of(const Model& model);

/// Every variable, in order.
std::vector<VertexId> all_variables(const Model& model);

/// Throws InputError unless the model has this variable, or this variable and state; a
/// measurement's value must be finite.
void require_known(const Model& model, VertexId variable);
void require_known(const Model& model, const Setting& setting);

/// The setting's state, or its value in the fewest digits that keep it.
std::string label_of(const Model& model, const Setting& setting);

/// "a=yes, b=no" for a message; a long list is cut short.
std::string describe(const Model& model, std::span<const Setting> settings);

}  // namespace hyperdo
