#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/data/rows.hpp"
#include "learn/design.hpp"

namespace hyperdo::search {

/// Complete rows, sorted into the cells of a family's table. Cells are row-major over the parents
/// and then the child. One more, the last, takes the rows that intervened on the child.
class FamilyRows {
 public:
  /// Reuses its memory. The table must have fewer than 2^16 cells.
  void sort(const Rows& rows, const Regimes& regimes, VertexId child,
            std::span<const VertexId> parents);

  std::size_t cell_count() const { return starts_.size() - 2; }
  std::span<const std::uint32_t> in(std::size_t cell) const {
    return {sorted_.data() + starts_[cell], sorted_.data() + starts_[cell + 1]};
  }

 private:
  std::vector<Code> cells_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> sorted_;
};

}  // namespace hyperdo::search
