#include "hyperdo/view/structures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hyperdo/graph/derived.hpp"
#include "hyperdo/view/formula.hpp"
#include "view/factors.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/structure_facts.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;
using view::StructureFacts;

std::string statement_totals(const Structure& structure) {
  const Statements& said = structure.statements();
  const std::size_t size = said.vertices.size();
  std::vector<std::string> parts{view::format_count(static_cast<double>(size)) +
                                 (size == 1 ? " vertex" : " vertices")};
  const auto add = [&](std::size_t count, std::string_view noun) {
    if (count > 0) parts.push_back(view::counted(count, noun));
  };
  add(structure.outline().component_count(), "chain component");
  add(said.arrows.size(), "arrow");
  add(said.lines.size(), "line");
  add(said.hyperedges.size(), "hyperedge");
  add(said.confounded.size(), "confounded pair");
  add(said.noisy.size(), "noisy mechanism");
  return view::joined(parts);
}

/// Of the statements as written, where an arrow is ({u}, {v}), as in the paper's Remark 1.
std::string uniformity_text(const Structure& structure) {
  const auto [scope, tail, head] = uniformity(structure.outline());
  if (tail && head) return fmt::format("; ({}, {})-uniform", *tail, *head);
  return scope ? fmt::format("; {}-uniform", *scope) : "";
}

std::string uniformity_json(const Structure& structure) {
  const auto size = [](std::optional<std::size_t> n) { return n ? std::to_string(*n) : "null"; };
  const auto [scope, tail, head] = uniformity(structure.outline());
  return json::object({{"scope", size(scope)}, {"tail", size(tail)}, {"head", size(head)}});
}

std::string names_or_dash(const Hypergraph& graph, std::span<const VertexId> vertices,
                          std::size_t most) {
  return vertices.empty() ? "-" : view::symbols(graph, vertices, most);
}

std::string component_table(const Hypergraph& graph, std::size_t max_rows) {
  const auto row = [&](std::size_t i) {
    const std::size_t most = view::most_names(max_rows);
    return view::Cells{names_or_dash(graph, graph.members(ComponentId(i)), most),
                       names_or_dash(graph, graph.parents(ComponentId(i)), most)};
  };
  return render_text(view::Grid{{{"component"}, {"parents"}}, graph.component_count(), row},
                     max_rows);
}

/// The structure's text, indented.
std::string statement_rows(const Structure& structure, std::size_t max_rows) {
  const std::string text = format_structure(structure);
  std::vector<std::string_view> rows;
  for (std::size_t start = 0; start < text.size(); start += rows.back().size() + 1) {
    rows.push_back(std::string_view(text).substr(start, text.find('\n', start) - start));
  }
  const auto row = [&](std::size_t i) { return printable(rows[i]); };
  return "  " + view::joined(view::first_words(rows.size(), max_rows, row), "\n  ");
}

std::string_view procedure_text(const InterventionSummary& summary) {
  constexpr std::string_view kByGraph = "the procedure for chain graphs (Theorem 2)";
  constexpr std::string_view kByHypergraph = "redirecting hyperedges (Theorem 4)";
  switch (summary.procedure) {
    case Procedure::kGraph:
      return kByGraph;
    case Procedure::kHypergraph:
      return kByHypergraph;
    case Procedure::kDeletion:
      return "deleting vertices from the chain graph (Definition 2)";
    case Procedure::kShrinking:
      return "shrinking hyperedges (Definition 3)";
    case Procedure::kRegimes:
      return "a regime vertex for each target";
    case Procedure::kAsWritten:
      break;
  }
  const Statements& said = summary.before.statements();
  if (said.hyperedges.empty()) return kByGraph;
  if (said.arrows.empty() && said.lines.empty()) return kByHypergraph;
  return "Theorem 2 for arrows and lines, and Theorem 4 for hyperedges";
}

std::array<StructureFacts, 2> before_and_after(const InterventionSummary& summary) {
  const Progress& progress = summary.progress;
  const auto after = [&]() -> StructureFacts {
    const std::vector<VertexId> fixed = view::as_set<VertexId>(summary.targets);
    switch (summary.procedure) {
      case Procedure::kAsWritten:
        return {summary.before, fixed, progress};
      case Procedure::kGraph:
        return {summary.after, fixed, progress};
      case Procedure::kHypergraph:
        return {canonical_hypergraph(summary.before, progress), fixed, progress};
      default:
        return {summary.after, {}, progress};
    }
  };
  return {StructureFacts(summary.before, {}, progress), after()};
}

}  // namespace

std::string factorisation(const Structure& structure, std::span<const VertexId> intervened,
                          bool as_latex, std::size_t max_rows, const Progress& progress) {
  const std::vector<VertexId> fixed = view::as_set<VertexId>(intervened);
  const Hypergraph graph = view::factorised_hypergraph(structure, fixed, progress);
  return as_latex ? latex_factorisation(graph, fixed) : factorisation(graph, fixed, max_rows);
}

std::string to_json(const Structure& structure) {
  const Statements& said = structure.statements();
  const auto names = [&](std::span<const VertexId> ids) {
    return json::vertices(said.vertices, ids);
  };
  const auto hyperedge = [&](std::size_t i) {
    return json::object(
        {{"tail", names(said.hyperedges[i].tail)}, {"head", names(said.hyperedges[i].head)}});
  };
  const auto states = [&](std::size_t i) {
    return json::Member{said.vertices[i], json::strings(said.states[i])};
  };
  return json::object({{"vertices", json::strings(said.vertices.all())},
                       {"arrows", json::edges(said.vertices, said.arrows)},
                       {"lines", json::edges(said.vertices, said.lines)},
                       {"hyperedges", json::array(said.hyperedges.size(), hyperedge)},
                       {"confounded", json::edges(said.vertices, said.confounded)},
                       {"hidden", names(said.hidden)},
                       {"states", json::object(said.states.size(), states)},
                       {"text", json::string(format_structure(structure))}});
}

std::string to_text(const StructureSummary& summary, std::size_t max_rows) {
  const Structure& structure = summary.structure;
  const std::array facts{StructureFacts(structure, {}, summary.progress)};
  return view::joined(
      std::array{statement_totals(structure) + uniformity_text(structure),
                 component_table(structure.outline(), max_rows),
                 facts[0].formula(summary.as_latex, max_rows),
                 StructureFacts::count_table(std::array{std::string("all")}, facts)},
      "\n\n");
}

std::string to_json(const StructureSummary& summary) {
  const Hypergraph& graph = summary.structure.outline();
  const auto component = [&](std::size_t i) {
    return json::object(
        {{"variables", json::vertices(graph.names(), graph.members(ComponentId(i)))},
         {"parents", json::vertices(graph.names(), graph.parents(ComponentId(i)))}});
  };
  return json::object(
      {{"structure", to_json(summary.structure)},
       {"components", json::array(graph.component_count(), component)},
       {"uniformity", uniformity_json(summary.structure)},
       {"factorisation", StructureFacts(summary.structure, {}, summary.progress).json()}});
}

std::string to_text(const SetSummary& summary, std::size_t max_rows) {
  const Structure whole = with_hidden_causes(summary.structure);
  const std::vector<std::string> relations = relation_names();
  const auto list = [&](std::span<const VertexId> vertices) {
    return names_or_dash(whole.outline(), vertices, max_rows);
  };
  std::vector<view::Cells> rows;
  for (const std::string& relation : relations) {
    rows.push_back({relation, list(related(whole, relation, summary.set))});
    std::ranges::replace(rows.back().front(), '_', ' ');
  }
  return render_text(view::Grid{{{"relation"}, {"of " + list(view::as_set<VertexId>(summary.set))}},
                                rows.size(),
                                [&](std::size_t i) { return rows[i]; }},
                     kAllRows);
}

std::string to_json(const SetSummary& summary) {
  const Structure whole = with_hidden_causes(summary.structure);
  const std::vector<std::string> relations = relation_names();
  return json::object(relations.size(), [&](std::size_t i) {
    return json::Member{relations[i],
                        json::vertices(whole.names(), related(whole, relations[i], summary.set))};
  });
}

std::string to_text(const InterventionSummary& summary, std::size_t max_rows) {
  const auto facts = before_and_after(summary);
  return fmt::format(
      "do({}), by {}:\n{}\n\nBefore:\n{}\n\nAfter:\n{}\n\n{}",
      view::symbols(summary.before.outline(), view::as_set<VertexId>(summary.targets),
                    view::most_names(max_rows)),
      procedure_text(summary), statement_rows(summary.after, max_rows),
      facts[0].formula(summary.as_latex, max_rows), facts[1].formula(summary.as_latex, max_rows),
      StructureFacts::count_table(std::array<std::string, 2>{"before", "after"}, facts));
}

std::string to_json(const InterventionSummary& summary) {
  const auto facts = before_and_after(summary);
  return json::object(
      {{"do", json::vertices(summary.before.names(), view::as_set<VertexId>(summary.targets))},
       {"procedure", json::string(name_of(summary.procedure))},
       {"structure", to_json(summary.after)},
       {"before", facts[0].json()},
       {"after", facts[1].json()}});
}

}  // namespace hyperdo
