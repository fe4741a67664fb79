#include <fmt/core.h>

#include <array>

#include "hyperdo/view/independence.hpp"
#include "hyperdo/view/text.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/statements.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;

std::string_view link_sign(Link link) {
  constexpr std::array<std::string_view, 3> kSigns{"->", "<-", "--"};
  return kSigns.at(static_cast<std::size_t>(link));
}

std::string_view junction_word(const Junction& junction) {
  constexpr std::array<std::string_view, 4> kWords{"chain", "fork", "collider", "complex"};
  return kWords.at(static_cast<std::size_t>(junction.kind));
}

std::string every_symbol(const Hypergraph& graph, VertexSpan vertices) {
  return view::symbols(graph, vertices, kAllRows);
}

/// The part of a route between two positions, both included.
std::string stretch_text(const Hypergraph& graph, const Route& route, std::size_t first,
                         std::size_t last) {
  std::string text = view::symbol(graph.name(route.vertices[first]));
  for (std::size_t i = first; i < last; ++i) {
    text += fmt::format(" {} {}", link_sign(route.links[i]),
                        view::symbol(graph.name(route.vertices[i + 1])));
  }
  return text;
}

std::string junction_json(const Hypergraph& graph, const Route& route, const Junction& junction) {
  const VertexSpan members =
      VertexSpan(route.vertices).subspan(junction.first, junction.last - junction.first + 1);
  return json::object(
      {{"kind", json::string(junction_word(junction))},
       {"vertices", json::vertices(graph.names(), members)},
       {"opened_by", junction.opened_by ? json::string(graph.name(*junction.opened_by)) : "null"}});
}

}  // namespace

std::string view::both_sides(const Hypergraph& graph, const Independence& statement) {
  const auto side = [&](VertexSpan vertices) {
    const std::string names = every_symbol(graph, vertices);
    return vertices.size() == 1 ? names : "{" + names + "}";
  };
  return side(statement.first) + " and " + side(statement.second);
}

std::string view::given_clause(const Hypergraph& graph, const Independence& statement) {
  return statement.given.empty() ? "" : " given " + every_symbol(graph, statement.given);
}

std::string view::statement_json(const Hypergraph& graph, const Independence& statement) {
  return json::object({{"first", json::vertices(graph.names(), statement.first)},
                       {"second", json::vertices(graph.names(), statement.second)},
                       {"given", json::vertices(graph.names(), statement.given)}});
}

std::string to_text(const Hypergraph& graph, const Independence& statement) {
  return fmt::format("{} ⊥ {}{}{}", every_symbol(graph, statement.first),
                     every_symbol(graph, statement.second), statement.given.empty() ? "" : " | ",
                     every_symbol(graph, statement.given));
}

std::string to_text(const Hypergraph& graph, const Route& route) {
  std::string text = stretch_text(graph, route, 0, route.links.size());
  for (const Junction& junction : route.junctions) {
    text += fmt::format("\n  {:<9} {}", junction_word(junction),
                        stretch_text(graph, route, junction.first - 1, junction.last + 1));
    if (junction.opened_by) text += ", opened by " + view::symbol(graph.name(*junction.opened_by));
  }
  return text;
}

std::string to_json(const Hypergraph& graph, const Route& route) {
  const auto link = [&](std::size_t i) { return json::string(link_sign(route.links[i])); };
  const auto junction = [&](std::size_t i) {
    return junction_json(graph, route, route.junctions[i]);
  };
  return json::object({{"vertices", json::vertices(graph.names(), route.vertices)},
                       {"links", json::array(route.links.size(), link)},
                       {"junctions", json::array(route.junctions.size(), junction)}});
}

std::string to_text(const SeparationAnswer& answer) {
  const Hypergraph& graph = answer.structure.outline();
  const std::string verdict =
      fmt::format("{} are {}separated{}.", view::both_sides(graph, answer.question),
                  answer.route ? "not " : "", view::given_clause(graph, answer.question));
  return answer.route ? verdict + "\nRoute: " + to_text(graph, *answer.route) : verdict;
}

std::string to_json(const SeparationAnswer& answer) {
  const Hypergraph& graph = answer.structure.outline();
  return json::object({{"statement", view::statement_json(graph, answer.question)},
                       {"separated", answer.route ? "false" : "true"},
                       {"route", answer.route ? to_json(graph, *answer.route) : "null"}});
}

std::string to_text(const SeparatorAnswer& answer) {
  const Hypergraph& graph = answer.structure.outline();
  const std::string sides = view::both_sides(graph, answer.question);
  std::string demands;
  if (!answer.question.given.empty()) {
    demands += " with " + every_symbol(graph, answer.question.given);
  }
  if (!answer.forbidden.empty()) demands += " without " + every_symbol(graph, answer.forbidden);
  if (!answer.separator) {
    const bool has_hidden = !answer.structure.statements().hidden.empty();
    return fmt::format("No set{}{} separates {}.", has_hidden ? " of observed vertices" : "",
                       demands, sides);
  }
  return fmt::format(
      "A minimal separator of {}{}: {}", sides, demands,
      answer.separator->empty() ? "the empty set" : every_symbol(graph, *answer.separator));
}

std::string to_json(const SeparatorAnswer& answer) {
  const Hypergraph& graph = answer.structure.outline();
  return json::object(
      {{"separator",
        answer.separator ? json::vertices(graph.names(), *answer.separator) : "null"}});
}

std::string to_text(const StatementList& list) {
  std::vector<std::string> lines;
  lines.reserve(list.statements.size() + 1);
  for (const Independence& statement : list.statements) {
    lines.push_back(to_text(list.structure.outline(), statement));
  }
  if (!list.is_complete) lines.emplace_back("... and more, past the limit");
  return lines.empty() ? "The structure implies no independence." : view::joined(lines, "\n");
}

std::string to_json(const StatementList& list) {
  const auto statement = [&](std::size_t i) {
    return view::statement_json(list.structure.outline(), list.statements[i]);
  };
  return json::object({{"statements", json::array(list.statements.size(), statement)},
                       {"complete", list.is_complete ? "true" : "false"}});
}

}  // namespace hyperdo
