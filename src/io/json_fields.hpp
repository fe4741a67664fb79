#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/names.hpp"
#include "io/json_tree.hpp"

/// The pieces from which a model file is read and written.
namespace hyperdo {

/// The values of `keys`, which `object` has at most once each, and no others. It must have the
/// first `required` of them; one that it lacks is null.
template <std::size_t N>
std::array<Json*, N> json_members(const Source& source, Json& object,
                                  const std::array<std::string, N>& keys,
                                  std::size_t required = N) {
  std::array<Json*, N> found{};
  for (Json& member : object.items) {
    const auto key = std::ranges::find(keys, member.key);
    if (key == keys.end()) {
      source.fail(member.place, "unknown key \"{:.60}\"; the keys here are {}{}", member.key,
                  listed(keys), suggestion(member.key, keys));
    }
    if (std::exchange(found[key - keys.begin()], &member) != nullptr) {
      source.fail(member.place, "the key \"{}\" appears twice; keep one", member.key);
    }
  }
  for (std::size_t i = 0; i < required; ++i) {
    if (found[i] == nullptr) source.fail(object.place, "the key \"{}\" is missing", keys[i]);
  }
  return found;
}

/// The items of a list of objects, lists or strings.
std::vector<Json>& json_items(const Source& source, Json& list, Json::Kind kind);

/// Takes the numbers of a "table", and counts them against the limit.
std::vector<double> json_table(Source& source, Json& table);

/// The variable that `name` names, which stands at `place`.
VertexId json_variable(const Source& source, const char* place, const std::string& name,
                       const Names& names);
std::vector<VertexId> json_variables(const Source& source, Json& list, const Names& names);

/// Appends "[a, b, c]", where `append_item` writes each item.
template <class Items, class Append>
void append_list(std::string& text, const Items& items, Append append_item) {
  text += '[';
  std::string_view separator;
  for (const auto& item : items) {
    text += std::exchange(separator, ", ");
    append_item(item);
  }
  text += ']';
}

/// Text that reads back bit for bit; null for NaN.
void append_number(std::string& text, double number);
void append_numbers(std::string& text, std::span<const double> numbers);
void append_names(std::string& text, const Names& names, std::span<const VertexId> variables);

}  // namespace hyperdo
