#pragma once

#include <cstddef>
#include <cstdint>

namespace hyperdo {

/// The length of a bit set, in words, is a multiple of this.
inline constexpr std::size_t kBitSetStep = 8;

/// How many bits two sets share. Unless `common` is null, it gets those bits.
std::size_t intersect_bits(const std::uint64_t* first, const std::uint64_t* second,
                           std::size_t words, std::uint64_t* common = nullptr);

}  // namespace hyperdo
