#include "infer/piece.hpp"

#include <cmath>
#include <unordered_map>
#include <utility>

#include "table/strides.hpp"

namespace hyperdo {

LogTable sliced_logs(const Model& model, std::span<const VertexId> scope,
                     std::span<const double> table, const FixedState& fixed) {
  const auto strides = row_major_strides(scope, [&](VertexId v) { return model.state_count(v); });
  LogTable sliced;
  std::size_t start = 0;
  std::vector<std::size_t> offsets{0};
  for (std::size_t i = 0; i < scope.size(); ++i) {
    if (const auto state = fixed(scope[i])) {
      start += *state * strides[i];
    } else {
      sliced.variables.push_back(static_cast<std::uint32_t>(scope[i]));
      append_axis(offsets, 0, model.state_count(scope[i]), strides[i]);
    }
  }
  sliced.logs.reserve(offsets.size());
  for (const std::size_t offset : offsets) {
    const double entry = table[start + offset];
    sliced.logs.push_back(entry > 0 ? std::log(entry) : kLogZero);
  }
  return sliced;
}

Piece::Piece(const Model& model, std::span<const VertexId> members, std::vector<LogTable> parts)
    : member_count(members.size()), tables(std::move(parts)) {
  std::unordered_map<std::size_t, std::uint32_t> numbers;
  const auto number_of = [&](VertexId variable) {
    const auto [found, is_new] = numbers.try_emplace(variable, ids.size());
    if (is_new) {
      ids.push_back(variable);
      sizes.push_back(static_cast<std::uint32_t>(model.state_count(variable)));
    }
    return found->second;
  };
  for (const VertexId member : members) number_of(member);
  for (LogTable& table : tables) {
    for (std::uint32_t& variable : table.variables) variable = number_of(VertexId(variable));
  }
}

}  // namespace hyperdo
