#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

/// Logs, row-major over some variables.
struct LogTable {
  std::vector<std::uint32_t> variables;
  std::vector<double> logs;
};

/// The state at which a variable is sliced out, if any.
using FixedState = std::function<std::optional<StateId>(VertexId)>;

/// The logs of `table`, which is laid out over `scope`, without the fixed variables.
LogTable sliced_logs(const Model& model, std::span<const VertexId> scope,
                     std::span<const double> table, const FixedState& fixed);

/// Variables that are drawn together, the members, in proportion to a product of tables. The other
/// variables of the tables are its parents. It numbers them all from zero, members first.
struct Piece {
  /// `parts` are over the model's variables.
  Piece(const Model& model, std::span<const VertexId> members, std::vector<LogTable> parts);

  bool has_parents() const { return ids.size() > member_count; }

  std::size_t member_count;
  /// Each variable's id in the model.
  std::vector<VertexId> ids;
  std::vector<std::uint32_t> sizes;
  std::vector<LogTable> tables;
};

}  // namespace hyperdo
