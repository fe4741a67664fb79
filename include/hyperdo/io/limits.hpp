#pragma once

#include <algorithm>
#include <cstddef>

namespace hyperdo {

// A file past one of these limits is neither read nor written: the error is a LimitError.

/// After decompression.
inline constexpr std::size_t kMaxFileBytes = 1'000'000'000;
/// The same for a CSV file, which is streamed, and its rows.
inline constexpr std::size_t kMaxCsvBytes = 1'000'000'000'000;
inline constexpr std::size_t kMaxCsvRowBytes = 1U << 26U;
inline constexpr std::size_t kMaxCsvColumns = 1'000'000;
/// In all the tables of one file together.
inline constexpr std::size_t kMaxTableEntries = 100'000'000;
/// A default row, or a table that is shared, stands for many entries. So that a small file cannot
/// ask for much memory, one of up to 1 MB may have fewer.
inline constexpr std::size_t kEntriesPerByte = 100;
inline constexpr std::size_t kEntriesInAnyFile = 10'000'000;
constexpr std::size_t max_table_entries(std::size_t file_bytes) {
  return std::clamp(kEntriesPerByte * file_bytes, kEntriesInAnyFile, kMaxTableEntries);
}
/// In a UAI file.
inline constexpr std::size_t kMaxUaiTables = 20'000'000;
/// In a BIF, XDSL, NET or XMLBIF file.
inline constexpr std::size_t kMaxNetworkVariables = 1'000'000;
/// In all the variables of a file together, in any format but JSON.
inline constexpr std::size_t kMaxFileStates = 10'000'000;
/// A UAI file only counts its states, so a small one may have fewer.
constexpr std::size_t max_uai_states(std::size_t file_bytes) {
  return max_table_entries(file_bytes) / (kMaxTableEntries / kMaxFileStates);
}
/// Of one variable, once the lines of its component are written as arrows.
inline constexpr std::size_t kMaxDirectedParents = 200;
/// The signs < and = in an XML file, which bound its tags and attributes.
inline constexpr std::size_t kMaxXmlMarks = 80'000'000;
/// XML elements, or the lists of a NET file, inside one another.
inline constexpr std::size_t kMaxNesting = 256;
/// The values in a JSON file, other than numbers in lists.
inline constexpr std::size_t kMaxJsonValues = 50'000'000;
/// Lists and objects inside one another.
inline constexpr std::size_t kMaxJsonDepth = 64;

}  // namespace hyperdo
