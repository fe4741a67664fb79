#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo::view {

/// "12,345", or "1.2e+20" for a count too long to read.
std::string format_count(double count);

/// "1 variable", "2,000 variables".
std::string counted(std::size_t count, std::string_view noun);

/// "75.7%". Only zero is "0%", and only one is "100%".
std::string percentage(double probability);

/// A name as it stands in a list or formula: in double quotes if it could be misread there.
std::string symbol(std::string_view name);

/// `word(0)`, `word(1)` and so on. Past `most` of them, a last word says how many there are.
template <class Word>
std::vector<std::string> first_words(std::size_t count, std::size_t most, Word word) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < count && i < most; ++i) words.push_back(word(i));
  if (count > most)
    words.push_back("... (" + format_count(static_cast<double>(count)) + " in all)");
  return words;
}

std::string joined(std::span<const std::string> words, std::string_view separator = ", ");

/// The most names to list in one place, in a view that shows at most `max_rows` rows.
std::size_t most_names(std::size_t max_rows);

/// "a, b, c", with at most `most` names.
std::string symbols(const Hypergraph& graph, std::span<const VertexId> vertices, std::size_t most);

/// The columns that printable text takes on a terminal.
std::size_t display_width(std::string_view text);

}  // namespace hyperdo::view
