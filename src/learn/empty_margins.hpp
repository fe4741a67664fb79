#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "learn/resampling.hpp"

namespace hyperdo {

/// For a component that no one table holds: the cells of its hyperedges' margins that no row shows,
/// though some show their parents. It refers to its arguments.
class EmptyMargins {
 public:
  EmptyMargins(const Design& design, ComponentId id, const Rows& distinct);

  bool has_cells() const { return !slices_.empty(); }

  /// Adds rows for some of the cells, as `draw_empty_cells` picks them, to the component's part of
  /// a resample. Each is one of the resample's rows, with the cell's states for its members.
  /// Returns whether it added any.
  bool add_rows(const Resampler& resampler, std::span<const double> weights, Rows& family,
                Random& random) const;

 private:
  /// A margin at one setting of its parents. Variables are in the component's numbering.
  struct Slice {
    /// The parents come first.
    std::vector<std::size_t> scope;
    std::vector<Code> parent_states;
  };
  struct Cell {
    std::size_t slice;
    /// Row-major over the slice's members.
    std::size_t index;
  };

  /// With `only`, at just that setting of the parents.
  void find_cells(std::vector<std::size_t> scope, const std::vector<Code>* only = nullptr);
  /// Over the slice's scope.
  std::vector<Code> states_of(const Cell& cell) const;
  std::size_t rarest_member(const Cell& cell) const;
  bool can_show(std::size_t row, const Slice& slice, std::span<const Code> states) const;

  const Design* design_;
  const FittedComponent* component_;
  const Rows* distinct_;
  std::vector<std::size_t> columns_;
  /// By variable and state, the rows that show it.
  Tables state_totals_;
  std::vector<Slice> slices_;
  /// By the member whose state in them is the rarest. A rare state leaves cells empty in all of its
  /// hyperedges, and so gets no more rows than in one table.
  std::vector<std::vector<Cell>> cells_;
};

}  // namespace hyperdo
