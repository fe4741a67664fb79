#pragma once

#include <cstdint>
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

/// Throws InputError for text that is not JSON, and LimitError if it is nested too deeply.
Json parse_json(Source& source);

/// `text`, which is UTF-8, as a JSON string.
std::string json_string(std::string_view text);

}  // namespace hyperdo
