#pragma once

#include <cstddef>

namespace hyperdo {

// A file past one of these limits is neither read nor written: the error is a LimitError.

/// After decompression.
inline constexpr std::size_t kMaxFileBytes = 1'000'000'000;
/// In all the tables of one file together.
inline constexpr std::size_t kMaxTableEntries = 100'000'000;
/// In all the variables of a UAI file together, which declares states without listing them.
inline constexpr std::size_t kMaxUaiStates = 10'000'000;
/// Lists and objects inside one another.
inline constexpr std::size_t kMaxJsonDepth = 64;

}  // namespace hyperdo
