#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace hyperdo {

/// A JSON value that knows its place in the source.
struct Json {
  enum class Kind : std::uint8_t { kObject, kList, kString, kNumber, kTrue, kFalse, kNull };

  Kind kind = Kind::kNull;
  std::uint32_t position = 0;   ///< In its list, counting the numbers too.
  const char* place = nullptr;  ///< For a member of an object, that of its key.
  std::string key;
  std::string string;
  std::vector<double> numbers;  ///< A number's value, or the numbers in a list, kept compact.
  std::vector<Json> items;      ///< An object's members, with repeats, or the rest of a list.
};

/// Is offered each object in the root's "hyperedges", with the root's members so far, until it
/// declines one. Those that it takes stay out of the tree, which is ten times the size of its text.
using TakeHyperedge = std::function<bool(Json& root, Json& hyperedge)>;

/// Whether `text` is within `kMaxJsonValues`, which bounds the memory of its tree.
bool has_few_json_values(std::string_view text);

/// Throws InputError for text that is not JSON, and LimitError past a limit of size or depth.
Json parse_json(Source& source, const TakeHyperedge& take = {});

/// `text`, which is UTF-8, as a JSON string.
std::string json_string(std::string_view text);

}  // namespace hyperdo
