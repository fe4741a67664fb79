#include "io/json_noisy.hpp"

#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/noisy.hpp"
#include "io/json_fields.hpp"

namespace hyperdo {
namespace {

std::vector<Json>& members_like(const Source& source, Json& value, std::string_view example) {
  if (value.kind == Json::Kind::kObject) return value.items;
  source.fail(value.place, R"("{:.60}" must be an object such as {})", value.key, example);
}

std::vector<double> read_link(const Source& source, Json& value) {
  if (!value.numbers.empty() && value.items.empty()) return std::move(value.numbers);
  source.fail(value.place, R"("{:.60}" must be a probability or a list of them)", value.key);
}

void append_link(std::string& text, std::span<const double> link) {
  if (link.size() == 1) return append_number(text, link[0]);
  append_numbers(text, link);
}

}  // namespace

Potential read_noisy(Source& source, Json& object, const Model& named, Hyperedge edge) {
  members_like(source, object, R"({"off": "no", "links": {"flu": {"yes": 0.8}}, "leak": 0.01})");
  const auto [off, links, leak] = json_members<3>(source, object, {"off", "links", "leak"}, 2);
  if (off->kind != Json::Kind::kString) {
    source.fail(off->place, R"("off" must be a state of the effect, in double quotes)");
  }
  NamedLinks written{off->string};
  for (Json& cause : members_like(source, *links, R"({"flu": {"yes": 0.8}})")) {
    written.causes.push_back({cause.key});
    for (Json& link : members_like(source, cause, R"({"yes": 0.8})")) {
      written.causes.back().links.emplace_back(link.key, read_link(source, link));
    }
  }
  if (leak != nullptr) written.leak = read_link(source, *leak);
  double rows = 1;
  for (const VertexId cause : edge.tail) rows += static_cast<double>(named.state_count(cause));
  for (const VertexId effect : edge.head) {
    // Each step of the chain that answers queries has the effect's states twice.
    const auto width = static_cast<double>(named.state_count(effect));
    source.add_table(object.place, rows * width * width);
  }
  try {
    return noisy_potential(named, std::move(edge), written);
  } catch (const InputError& error) {
    source.fail(object.place, "{}", error.what());
  }
}

void append_noisy(std::string& text, const Model& model, HyperedgeId edge) {
  const NamedLinks written = named_links(model, edge);
  text += "{\"off\": " + json_string(written.off);
  if (written.leak) append_link(text += ", \"leak\": ", *written.leak);
  text += ", \"links\": {";
  std::string_view between_causes;
  for (const auto& [name, links] : written.causes) {
    text.append(std::exchange(between_causes, ",")).append("\n      " + json_string(name) + ": {");
    std::string_view between_states;
    for (const auto& [state, link] : links) {
      text.append(std::exchange(between_states, ", ")).append(json_string(state) + ": ");
      append_link(text, link);
    }
    text += '}';
  }
  text += "}}";
}

}  // namespace hyperdo
