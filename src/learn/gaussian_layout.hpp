#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "learn/gaussian_data.hpp"

namespace hyperdo::measured {

/// The interaction of some categories: a column of ones and zeros for each setting of their states
/// after the first, row-major. With no categories, that is the constant.
struct Contrast {
  std::vector<VertexId> categories;
  std::size_t first = 0;
};

/// A Gaussian component as it is fitted. Its columns are the members, the measured parents, and
/// then the contrasts'. Its numbers are a matrix of members by columns: K, and beside it -B and -h,
/// with each measurement in standard deviations from its mean.
struct Component {
  std::size_t constant() const { return measured.size(); }
  /// The contrasts' columns that are 1 in a cell. A category that is missing, or has no codes, is
  /// as in its first state.
  void ones_in(const Rows& cells, std::size_t cell, Indices& ones) const;
  /// What a column stands for: a measurement, or the states of some categories.
  std::vector<Setting> settings_of(std::size_t column, std::span<const Variable> variables) const;

  ComponentId id;
  std::size_t size = 0;
  std::size_t width = 0;
  std::vector<VertexId> measured = {};
  std::vector<Contrast> contrasts = {};
  /// By member, the columns that may act on it. Predictors start with the constant, and end with
  /// the measured parents.
  std::vector<Indices> predictors = {};
  std::vector<Indices> neighbours = {};
  /// The distinct sets of members that some regime leaves to respond, and each regime's.
  std::vector<Indices> responders = {};
  Indices arm_of_regime = {};
};

/// What is fitted, before any sums.
struct Layout {
  /// Throws LimitError for a component with too many columns.
  Layout(const Structure& structure, const MixedData& data, const FitOptions& options);

  /// The categories' hyperedges, and then one for each measurement alone.
  Hypergraph categorical_graph(const MixedData& data) const;

  /// The categories' hyperedges come first. Only pairs of measurements interact, so a line is a
  /// hyperedge of its own, and no cliques are listed.
  Hypergraph graph;
  std::size_t table_count = 0;
  /// Parents before children.
  std::vector<Component> components;
};

/// Every setting of these categories, row-major, with columns as in `data.cells`.
Rows all_settings(const MixedData& data, std::span<const VertexId> categories);

/// Writes the Gaussian terms of a component's hyperedges, in the data's own units. Each number goes
/// to the first hyperedge that can hold it.
void write_terms(const Layout& layout, const MixedData& data, const Component& component,
                 const Matrix& numbers, Tables& tables);

}  // namespace hyperdo::measured
