#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hyperdo/model/model.hpp"

/// Each function returns the text of one JSON value. Composing text keeps the model's order in
/// linear time, which an ordered document with 100,000 keys does not.
namespace hyperdo::view::json {

/// In ASCII, so it is safe for a terminal. Throws InputError unless `text` is UTF-8.
std::string string(std::string_view text);

/// The shortest text that reads back as `value`; null if it is absent or not finite.
std::string number(std::optional<double> value);

template <class Item>
std::string enclosed(char open, std::size_t count, Item item, char close) {
  std::string text(1, open);
  for (std::size_t i = 0; i < count; ++i) text.append(i == 0 ? "" : ", ").append(item(i));
  text += close;
  return text;
}

/// `item(i)` returns a value.
template <class Item>
std::string array(std::size_t count, Item item) {
  return enclosed('[', count, item, ']');
}

using Member = std::pair<std::string_view, std::string>;

/// `member(i)` returns a Member.
template <class MemberAt>
std::string object(std::size_t count, MemberAt member) {
  const auto item = [&](std::size_t i) {
    const Member& found = member(i);
    return string(found.first) + ": " + found.second;
  };
  return enclosed('{', count, item, '}');
}

std::string object(std::initializer_list<Member> members);
std::string object(std::span<const Member> members);
std::string strings(std::span<const std::string> texts);

/// [{"name": "a", "states": ["no", "yes"]}], as in a model file.
std::string variables(const Model& model, std::span<const VertexId> ids);

/// {"a": "yes"}
std::string settings(const Model& model, std::span<const Setting> list);

}  // namespace hyperdo::view::json
