#include "io/dagitty.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graph/structure_scanner.hpp"
#include "io/component_arrows.hpp"
#include "io/escapes.hpp"

namespace hyperdo {
namespace {

std::string dagitty_name(const std::string& name) {
  const auto is_lost = [](unsigned char c) { return c < ' ' || c == 0x7F || c == '\\'; };
  if (name == "graph" || name == "node" || std::ranges::any_of(name, is_lost)) {
    throw InputError(fmt::format(
        "dagitty cannot hold the name '{}': it takes no backslash or control character, "
        "and no vertex 'graph' or 'node'. Rename it, or save as .txt",
        name));
  }
  const bool is_ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
  return is_ascii && name.front() != '-' && is_bare_name(name) ? name : in_quotes(name);
}

/// The lines of `said` are edges of unknown direction.
std::string dagitty_text(const Statements& said, std::string_view type) {
  std::string text = fmt::format("{} {{\n", type);
  std::vector<std::string> names;
  for (VertexId vertex; vertex < said.vertices.size(); ++vertex) {
    names.push_back(dagitty_name(said.vertices[vertex]));
    text += names.back() +
            (std::ranges::binary_search(said.hidden, vertex, std::less<>()) ? " [latent]\n" : "\n");
  }
  for (const auto& [edges, sign] :
       {std::pair(&said.arrows, "->"), {&said.lines, "--"}, {&said.confounded, "<->"}}) {
    for (const auto [first, second] : *edges) {
      text += fmt::format("{} {} {}\n", names[first], sign, names[second]);
    }
  }
  return text + "}\n";
}

/// Whether the arrows of its shadow say less than the structure's hyperedges and mechanisms.
bool is_finer_than_a_graph(const Structure& structure) {
  const Statements& said = structure.statements();
  return !said.noisy.empty() || std::ranges::any_of(said.hyperedges, [&](const Hyperedge& edge) {
    return structure.outline().incoming(edge.head.front()).size() > 1;
  });
}

}  // namespace

Written write_dagitty(const StructureOrPattern& graph) {
  if (std::holds_alternative<Pattern>(graph))
    return {dagitty_text(statements_of(graph), "pdag"), {}};
  const ClassMember member = member_of(graph);
  const Structure& structure = member.structure;
  Written written;
  if (!member.undecided.empty()) {
    if (!is_dag(member)) {
      throw InputError(
          "dagitty cannot tell lines of mutual influence from undecided edges; save as .txt");
    }
    Statements said = statements_of(graph);
    said.hidden = structure.statements().hidden;
    written.text = dagitty_text(said, "pdag");
  } else {
    const Hypergraph whole = is_dag(member) ? structure.outline() : structure.hypergraph();
    Statements said{.vertices = structure.names(),
                    .confounded = structure.statements().confounded,
                    .hidden = structure.statements().hidden};
    for (ComponentId component; component < whole.component_count(); ++component) {
      for (const auto& [tail, head] : component_arrows(whole, component, "dagitty")) {
        for (const VertexId parent : tail) said.arrows.push_back({parent, head.front()});
      }
    }
    written.text = dagitty_text(said, "dag");
    note_directed_components(written.notices, whole, "dagitty");
  }
  const auto& states = structure.statements().states;
  if (is_finer_than_a_graph(structure) ||
      std::ranges::any_of(states, [](const auto& labels) { return !labels.empty(); })) {
    written.notices.emplace_back(
        "dagitty keeps only the graph, without states, hyperedges or mechanisms");
  }
  return written;
}

}  // namespace hyperdo
