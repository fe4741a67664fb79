#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/network_tables.hpp"
#include "table/draws.hpp"

namespace hyperdo::networks {

/// A template laid over a population: its parameters, and where each of them acts.
struct Layout {
  static constexpr std::uint16_t kNoParameter = 0xFFFF;

  /// Throws InputError if a term has the wrong number of values.
  Layout(Template parsed, Population read);

  std::size_t units() const { return population.ids.size(); }
  std::size_t size(VertexId variable) const { return population.states[variable].size(); }
  /// Vertices are numbered as the population's cells are.
  std::uint32_t vertex(VertexId variable, Unit i) const {
    return static_cast<std::uint32_t>(variable * units() + i);
  }
  std::span<const Code> column(VertexId variable) const {
    return std::span(population.cells).subspan(vertex(variable, 0), units());
  }
  const Relation& ties() const { return population.relations[0]; }
  const Relation& relation(const Others& others, const Relation* ties_in_force) const {
    return others.relation == 0 ? *ties_in_force : population.relations[others.relation];
  }

  Template unit;
  Population population;
  Model labels;
  /// For each term, the parameter of each cell. Cells are row-major over the states after the
  /// first, of the own variables and then of the others'.
  std::vector<std::vector<std::uint16_t>> cells;
  /// Each term's first parameter, and then their number.
  std::vector<std::size_t> starts{0};
  /// For each parameter.
  std::vector<std::string> names;
  std::vector<std::optional<double>> given;
};

/// The weight with which unit j counts for unit i. A line must weigh the same from both ends, or
/// there is no joint distribution, so its mean divides by the average of the two degrees.
inline double pair_weight(const Term& term, Pool pool, const Relation& relation, Unit i, Unit j) {
  if (pool != Pool::kMean) return 1;
  return 2 / static_cast<double>(relation[i].size() + relation[term.is_line ? j : i].size());
}

/// One hyperedge that a term stands for.
struct Factor {
  /// The tail, then the head.
  std::span<const std::uint32_t> scope;
  std::size_t tail_size;
  /// How many of its vertices are other units'.
  std::size_t others;
  double weight;
};

void for_each_factor(const Layout& layout, std::size_t term, const Relation& ties,
                     const std::function<void(const Factor&)>& visit);

/// The logs of the table that a term's factors with this many `others` share. Throws LimitError if
/// it is too large.
std::vector<double> log_table(const Layout& layout, std::size_t term, std::size_t others,
                              std::span<const double> parameters);

/// In one vertex's distribution given all the rest of its stage, `value` times the parameter adds
/// to the log weight of `state`.
struct Feature {
  float value;
  std::uint16_t parameter;
  Code state;
};

/// Lists those features. It is the factors seen from one vertex, and needs no table.
class FeatureReader {
 public:
  /// Each vertex's cell, in a table or else in one lane of some chains.
  struct Cells {
    std::span<const Code> table;
    std::span<const LaneStates> lanes = {};
    std::size_t lane = 0;
  };

  FeatureReader(const Layout& layout, const Relation& ties, Cells cells)
      : layout_(layout), ties_(ties), cells_(cells) {}

  /// Returns false, and appends nothing, if it needs a cell that is missing.
  bool append(VertexId variable, Unit i, std::vector<Feature>& features);

 private:
  /// A term's cell for the own variables, in which `free` is in its second state; and its stride.
  struct Place {
    std::size_t cell = 0;
    std::size_t stride = 0;
  };

  Code read(VertexId variable, Unit i);
  std::optional<Place> place(const Term& term, Unit i, std::optional<VertexId> free);
  void append_as_own(std::size_t t, VertexId variable, Unit i, std::vector<Feature>& features);
  void append_as_other(std::size_t t, const Others& others, Unit i, std::vector<Feature>& features);

  const Layout& layout_;
  const Relation& ties_;
  Cells cells_;
  std::vector<double> amounts_;
  bool is_complete_ = true;
};

/// Fills `weights`, one for each state, with the probabilities that the features give. Returns the
/// log of the probability of `state`.
double conditional(std::span<const Feature> features, std::span<const double> parameters,
                   std::span<double> weights, Code state);

}  // namespace hyperdo::networks
