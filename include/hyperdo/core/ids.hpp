#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace hyperdo {

/// A position in one kind of list. It indexes arrays directly, but neither a plain number nor
/// another kind of id becomes one by accident.
template <class Tag>
class Id {
 public:
  constexpr Id() = default;
  template <std::integral Integer>
  constexpr explicit Id(Integer index) : index_(static_cast<std::uint32_t>(index)) {}

  constexpr operator std::size_t() const { return index_; }
  constexpr Id& operator++() {
    ++index_;
    return *this;
  }

 private:
  std::uint32_t index_ = 0;
};

/// A vertex of a structure, and the variable that it stands for in a model.
using VertexId = Id<struct VertexTag>;
using HyperedgeId = Id<struct HyperedgeTag>;
using ComponentId = Id<struct ComponentTag>;
/// One of a variable's states.
using StateId = Id<struct StateTag>;

}  // namespace hyperdo
