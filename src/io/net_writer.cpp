#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "hyperdo/io/limits.hpp"
#include "io/escapes.hpp"
#include "io/formats.hpp"
#include "io/net_scanner.hpp"
#include "io/network_text.hpp"

namespace hyperdo {
namespace {

constexpr auto kNetKeywords = std::to_array<std::string_view>(
    {"class", "continuous", "data", "decision", "discrete", "experience", "function", "instance",
     "net", "node", "normal", "potential", "states", "temporal", "utility"});

void append_net_node(std::string& text, const Model& model, VertexId variable,
                     const std::string& id, Position at) {
  const std::string name = in_quotes(model.name(variable));
  fmt::format_to(std::back_inserter(text), "\nnode {}\n{{\n  states = (", id);
  std::string_view between;
  for (const std::string& state : model.states(variable)) {
    text.append(std::exchange(between, " ")).append(in_quotes(state));
  }
  fmt::format_to(std::back_inserter(text), ");\n  label = {};\n  position = ({} {});\n", name, at.x,
                 at.y);
  if (id != model.name(variable)) text += fmt::format("  {} = {};\n", net_name_key(id), name);
  text += "}\n";
}

/// The lists are nested as Hugin's are, with a level for each parent.
void append_net_potential(std::string& text, const Model& model, std::span<const std::string> ids,
                          const Potential& table) {
  text += "\npotential (" + ids[table.head.front()] + (table.tail.empty() ? "" : " |");
  for (const VertexId parent : table.tail) text += " " + ids[parent];
  text += ")\n{\n  data =";
  const std::size_t width = model.state_count(table.head.front());
  std::vector<std::size_t> states(table.tail.size());
  // As many lists start at a row, and end before it, as it has first states at its end.
  const auto list_count = [&] {
    const auto moved = std::find_if(states.rbegin(), states.rend(), [](auto k) { return k > 0; });
    return std::min<std::size_t>(1 + (moved - states.rbegin()), kMaxNesting);
  };
  for (std::size_t start = 0; start < table.table.size(); start += width) {
    text.append("\n    ").append(list_count(), '(');
    text += spaced(std::span(table.table).subspan(start, width));
    next_row(model, table.tail, states);
    text.append(list_count(), ')');
    check_written_bytes(text);
  }
  text += ";\n}\n";
}

}  // namespace

Written write_net(const Model& model) {
  BayesianNetwork network = as_network(model, "NET");
  const auto ids = identifiers_for(model.graph().names().all(), {.keywords = kNetKeywords});
  const std::vector<Position> positions = layout_of(network).positions;
  std::string text = "net\n{\n  node_size = (100 50);\n}\n";
  std::vector<std::string> changed;
  for (const VertexId variable : all_variables(model)) {
    append_net_node(text, model, variable, ids[variable], positions[variable]);
    if (ids[variable] == model.name(variable)) continue;
    changed.push_back(fmt::format("'{}' as {}", model.name(variable), ids[variable]));
  }
  for (const Potential& table : network.tables) append_net_potential(text, model, ids, table);
  note_identifiers(network.notices, "NET", changed);
  return {std::move(text), std::move(network.notices)};
}

}  // namespace hyperdo
