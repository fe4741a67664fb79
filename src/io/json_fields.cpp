#include "io/json_fields.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

namespace hyperdo {

std::vector<Json>& json_items(const Source& source, Json& list, Json::Kind kind) {
  const auto odd = std::ranges::find_if(list.items, [&](auto& item) { return item.kind != kind; });
  if (list.kind != Json::Kind::kList || !list.numbers.empty() || odd != list.items.end()) {
    const char* containers = kind == Json::Kind::kObject ? "objects" : "lists";
    source.fail(odd != list.items.end() ? odd->place : list.place, "\"{}\" must be a list of {}",
                list.key, kind == Json::Kind::kString ? "names in double quotes" : containers);
  }
  return list.items;
}

std::vector<double> json_table(Source& source, Json& table) {
  if (table.kind != Json::Kind::kList || !table.items.empty()) {
    source.fail(table.items.empty() ? table.place : table.items.front().place,
                "\"table\" must be one flat list of numbers");
  }
  source.add_table(table.place, static_cast<double>(table.numbers.size()));
  return std::move(table.numbers);
}

VertexId json_variable(const Source& source, const char* place, const std::string& name,
                       const Names& names) {
  if (const auto position = names.find(name)) return VertexId(*position);
  source.fail(place, "'{}' is not among the \"variables\"{}", name, suggestion(name, names.all()));
}

std::vector<VertexId> json_variables(const Source& source, Json& list, const Names& names) {
  std::vector<VertexId> found;
  for (const Json& name : json_items(source, list, Json::Kind::kString)) {
    found.push_back(json_variable(source, name.place, name.string, names));
  }
  return found;
}

void append_number(std::string& text, double number) {
  if (std::isnan(number)) {
    text += "null";
    return;
  }
  fmt::format_to(std::back_inserter(text), "{}", number);
  if (number == 0 && std::signbit(number)) text += ".0";  // "-0" would be read as the integer 0.
}

void append_numbers(std::string& text, std::span<const double> numbers) {
  append_list(text, numbers, [&](double number) { append_number(text, number); });
}

void append_names(std::string& text, const Names& names, std::span<const VertexId> variables) {
  append_list(text, variables, [&](VertexId variable) { text += json_string(names[variable]); });
}

}  // namespace hyperdo
