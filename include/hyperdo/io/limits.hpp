#pragma once

#include <cstddef>

namespace hyperdo {

// A file past one of these limits is neither read nor written: the error is a LimitError.

/// After decompression.
inline constexpr std::size_t kMaxFileBytes = 1'000'000'000;
/// In all the tables of one file together.
inline constexpr std::size_t kMaxTableEntries = 100'000'000;
/// In a BIF, XDSL, NET or XMLBIF file.
inline constexpr std::size_t kMaxNetworkVariables = 1'000'000;
/// In all the variables of a file together, in any format but JSON.
inline constexpr std::size_t kMaxFileStates = 10'000'000;
/// Of one variable, once the lines of its component are written as arrows.
inline constexpr std::size_t kMaxDirectedParents = 200;
/// The signs < and = in an XML file, which bound its tags and attributes.
inline constexpr std::size_t kMaxXmlMarks = 80'000'000;
/// XML elements, or the lists of a NET file, inside one another.
inline constexpr std::size_t kMaxNesting = 256;
/// Lists and objects inside one another.
inline constexpr std::size_t kMaxJsonDepth = 64;

}  // namespace hyperdo
