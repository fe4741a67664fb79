#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "io/formats.hpp"
#include "io/json_tree.hpp"

namespace hyperdo {
namespace {

constexpr int kVersion = 1;

Json* find_member(Json& object, std::string_view key) {
  const auto found = std::ranges::find(object.items, key, &Json::key);
  return found == object.items.end() ? nullptr : &*found;
}

class JsonReader {
 public:
  explicit JsonReader(Source& source) : source_(source) {}

  Model read() {
    Json root = parse_json(source_);
    check_version(root);
    const auto parts = members<4>(root, {"format", "version", "variables", "hyperedges"});
    for (Json& item : items(*parts[2], Json::Kind::kObject)) read_variable(item);
    for (Json& item : items(*parts[3], Json::Kind::kObject)) read_hyperedge(item);
    root = {};
    return source_.model(std::move(variables_), std::move(potentials_));
  }

 private:
  /// Comes before all other checks, since a newer version may have keys that this one lacks.
  void check_version(Json& root) const {
    const Json* format = find_member(root, "format");
    if (format == nullptr || format->string != "hyperdo") {
      source_.fail(root.place, R"(this is not a model file, which has "format": "hyperdo")");
    }
    const Json* version = find_member(root, "version");
    if (version == nullptr) return;
    const double number = version->kind == Json::Kind::kNumber ? version->numbers.front() : 0;
    if (number > kVersion) {
      source_.fail(version->place,
                   "this model file has version {}, and this hyperdo reads up to version {}; "
                   "install a newer hyperdo",
                   number, kVersion);
    }
    if (number != kVersion) source_.fail(version->place, "write \"version\": {}", kVersion);
  }

  /// The values of `keys`, which `object` must have once each, and no others.
  template <std::size_t N>
  std::array<Json*, N> members(Json& object, const std::array<std::string, N>& keys) const {
    std::array<Json*, N> found{};
    for (Json& member : object.items) {
      const auto key = std::ranges::find(keys, member.key);
      if (key == keys.end()) {
        source_.fail(member.place, "unknown key \"{:.60}\"; the keys here are {}{}", member.key,
                     listed(keys), suggestion(member.key, keys));
      }
      if (std::exchange(found[key - keys.begin()], &member) != nullptr) {
        source_.fail(member.place, "the key \"{}\" appears twice; keep one", member.key);
      }
    }
    for (std::size_t i = 0; i < N; ++i) {
      if (found[i] == nullptr) source_.fail(object.place, "the key \"{}\" is missing", keys[i]);
    }
    return found;
  }

  /// The items of a list of objects or strings.
  std::vector<Json>& items(Json& list, Json::Kind kind) const {
    const auto odd =
        std::ranges::find_if(list.items, [&](auto& item) { return item.kind != kind; });
    if (list.kind != Json::Kind::kList || !list.numbers.empty() || odd != list.items.end()) {
      source_.fail(odd != list.items.end() ? odd->place : list.place, "\"{}\" must be a list of {}",
                   list.key, kind == Json::Kind::kObject ? "objects" : "names in double quotes");
    }
    return list.items;
  }

  void read_variable(Json& object) {
    const auto [name, states] = members<2>(object, {"name", "states"});
    if (name->string.empty()) source_.fail(name->place, "\"name\" must be a name in double quotes");
    if (!names_.insert(name->string).second) {
      source_.fail(name->place, "two variables are named '{}'; rename one of them", name->string);
    }
    Variable& variable = variables_.emplace_back();
    variable.name = name->string;
    variable.states.reserve(states->items.size());
    for (Json& state : items(*states, Json::Kind::kString)) {
      variable.states.push_back(std::move(state.string));
    }
  }

  std::vector<VertexId> vertices(Json& list) const {
    std::vector<VertexId> found;
    for (const Json& name : items(list, Json::Kind::kString)) {
      const auto position = names_.find(name.string);
      if (!position) {
        source_.fail(name.place, "'{}' is not among the \"variables\"{}", name.string,
                     suggestion(name.string, names_.all()));
      }
      found.emplace_back(*position);
    }
    return found;
  }

  void read_hyperedge(Json& object) {
    const auto [tail, head, table] = members<3>(object, {"tail", "head", "table"});
    if (table->kind != Json::Kind::kList || !table->items.empty()) {
      source_.fail(table->items.empty() ? table->place : table->items.front().place,
                   "\"table\" must be one flat list of numbers");
    }
    source_.add_table(table->place, static_cast<double>(table->numbers.size()));
    potentials_.push_back({vertices(*tail), vertices(*head), std::move(table->numbers)});
  }

  Source& source_;
  Names names_;
  std::vector<Variable> variables_;
  std::vector<Potential> potentials_;
};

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

}  // namespace

Model read_json(Source& source) { return JsonReader(source).read(); }

Written write_json(const Model& model) {
  const Hypergraph& graph = model.graph();
  std::string text = fmt::format(
      "{{\n  \"format\": \"hyperdo\",\n  \"version\": {},\n  \"variables\": [", kVersion);
  const auto append_string = [&](const std::string& name) { text += json_string(name); };
  const auto append_name = [&](VertexId variable) { append_string(model.name(variable)); };
  const auto append_number = [&](double number) {
    fmt::format_to(std::back_inserter(text), "{}", number);
    if (std::signbit(number)) text += ".0";  // "-0" would be read as the integer 0.
  };
  for (const VertexId variable : all_variables(model)) {
    text += variable == 0 ? "\n    {\"name\": " : ",\n    {\"name\": ";
    append_name(variable);
    text += ", \"states\": ";
    append_list(text, model.states(variable), append_string);
    text += '}';
  }
  text += "\n  ],\n  \"hyperedges\": [";
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    text += edge == 0 ? "\n    {\"tail\": " : ",\n    {\"tail\": ";
    append_list(text, graph.tail(edge), append_name);
    text += ", \"head\": ";
    append_list(text, graph.head(edge), append_name);
    text += ", \"table\": ";
    append_list(text, model.table(edge), append_number);
    text += '}';
  }
  text += "\n  ]\n}\n";
  return {std::move(text), {}};
}

}  // namespace hyperdo
