#include "search/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "data/columns.hpp"
#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo::search {
namespace {

constexpr std::string_view kRequiredPlace = "the required edges";
constexpr std::string_view kRefinedPlace = "the structure to refine";

/// Where the wanted names are among the known ones, by the rules for a table's columns.
std::vector<VertexId> places_of(std::span<const std::string> wanted,
                                std::span<const std::string> known, std::string_view what) {
  Selection selection;
  for (const std::string& name : wanted) selection.columns.push_back({name});
  try {
    std::vector<VertexId> places;
    for (const auto& place : find_columns(known, selection).columns) {
      places.emplace_back(place.value_or(0));
    }
    return places;
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {}, {}", what, error.what()));
  }
}

/// The same statements about the variables.
Statements on_variables(Statements said, const Names& names, std::string_view what) {
  if (!said.hidden.empty() || !said.confounded.empty() || !said.noisy.empty()) {
    throw InputError(
        fmt::format("in {}, hidden causes and noisy vertices have no meaning; remove them", what));
  }
  const std::vector<VertexId> places = places_of(said.vertices.all(), names.all(), what);
  for (auto* edges : {&said.arrows, &said.lines}) {
    for (Edge& edge : *edges) edge = {places[edge.first], places[edge.second]};
  }
  for (auto& [tail, head] : said.hyperedges) {
    for (VertexId& v : tail) v = places[v];
    for (VertexId& v : head) v = places[v];
  }
  std::vector<std::vector<std::string>> states(names.size());
  for (std::size_t v = 0; v < said.states.size(); ++v) states[places[v]] = said.states[v];
  said.states = std::move(states);
  said.vertices = names;
  return said;
}

/// A hyperedge stands for its arrows and lines, where that is all that it can mean.
Statements as_edges(Statements said, bool takes_large, std::string_view what) {
  for (const Hyperedge& edge : said.hyperedges) {
    if (!takes_large && edge.tail.size() + edge.head.size() > 2) {
      throw InputError(fmt::format(
          "in {}, '{}' is an interaction, but only edges count there; write them with -> or --",
          what, describe(said.vertices, edge)));
    }
    for (const VertexId from : edge.tail) {
      for (const VertexId to : edge.head) said.arrows.push_back({from, to});
    }
    add_pairs(said.lines, edge.head);
  }
  return said;
}

void add_known_edges(Problem& problem, const LearnOptions& options) {
  Knowledge& knowledge = problem.knowledge;
  for (const Statements& given : options.required) {
    const Statements said = as_edges(on_variables(given, problem.names, kRequiredPlace),
                                     options.kind != StructureKind::kHypergraph, kRequiredPlace);
    for (const auto [first, second] : said.lines) knowledge.require_adjacency(first, second);
    for (const auto [from, to] : said.arrows) {
      knowledge.require_adjacency(from, to);
      knowledge.forbid(to, from);
    }
  }
  for (const Statements& given : options.forbidden) {
    constexpr std::string_view kPlace = "the forbidden edges";
    const Statements said = as_edges(on_variables(given, problem.names, kPlace), false, kPlace);
    for (const auto [from, to] : said.arrows) knowledge.forbid(from, to);
    for (const auto [first, second] : said.lines) {
      knowledge.forbid(first, second);
      knowledge.forbid(second, first);
    }
  }
}

/// Forbids the arrows that point back, and returns the groups.
std::vector<std::vector<VertexId>> add_order(Problem& problem, const Groups& groups,
                                             std::string_view what) {
  std::vector<std::string> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  if (all.empty()) return {};
  const std::vector<VertexId> places = places_of(all, problem.names.all(), what);
  std::vector<std::vector<VertexId>> ordered;
  std::vector<bool> is_listed(problem.names.size());
  std::size_t start = 0;
  for (const auto& group : groups) {
    const auto members = std::span(places).subspan(start, group.size());
    for (const VertexId v : members) {
      if (is_listed[v]) {
        throw InputError(fmt::format("{} list '{}' twice; list it once", what, problem.names[v]));
      }
      is_listed[v] = true;
      for (const VertexId earlier : std::span(places).first(start)) {
        problem.knowledge.forbid(v, earlier);
      }
    }
    start += group.size();
    if (members.empty()) continue;
    std::vector<VertexId>& sorted = ordered.emplace_back(members.begin(), members.end());
    std::sort(sorted.begin(), sorted.end());
  }
  return ordered;
}

void require_lines_allowed(const Problem& problem, std::span<const VertexId> block) {
  for (const VertexId from : block) {
    for (const VertexId to : block) {
      if (!problem.knowledge.allows(from, to) || problem.knowledge.allows(to, from)) continue;
      throw InputError(fmt::format(
          "'{0}' and '{1}' share a block, so only a line can join them, but tiers or known edges "
          "allow only an arrow; split the block, or write that edge as '{0} -- {1}'",
          problem.names[from], problem.names[to]));
    }
  }
}

}  // namespace

Names chosen_variables(std::span<const std::string> header, const LearnOptions& options) {
  std::vector<std::string> chosen = options.columns;
  std::vector<std::string> left_out = options.ignore;
  if (chosen.empty() && options.refine) {
    chosen.assign(options.refine->names().all().begin(), options.refine->names().all().end());
  }
  if (chosen.empty()) {
    chosen.assign(header.begin(), header.end());
    for (const auto& special : {options.weight, options.intervened}) {
      if (special) left_out.push_back(*special);
    }
  }
  for (const VertexId place : places_of(left_out, chosen, "the columns that are no variables")) {
    chosen[place].clear();
  }
  std::erase(chosen, "");
  if (chosen.empty()) throw InputError("no column is left to learn from; name some");
  if (chosen.size() > kMostLearnedVariables) {
    throw LimitError(fmt::format("there are {} variables, and the limit is {}; choose some columns",
                                 chosen.size(), kMostLearnedVariables));
  }
  std::ranges::sort(chosen);
  Names names;
  for (const std::string& name : chosen) names.insert(name);
  return names;
}

Problem problem_of(Names names, const LearnOptions& options) {
  const std::size_t count = names.size();
  Problem problem{std::move(names), Regimes(1), Knowledge(count)};
  add_known_edges(problem, options);
  add_order(problem, options.tiers, "the tiers");
  problem.blocks = add_order(problem, options.blocks, "the blocks");
  if (!options.required.empty()) problem.knowledge.order(problem.names);  // It finds conflicts.
  for (const auto& block : problem.blocks) require_lines_allowed(problem, block);
  if (options.refine) {
    problem.refine.emplace(
        on_variables(options.refine->statements(), problem.names, kRefinedPlace));
  }
  return problem;
}

std::vector<std::vector<std::string>> declared_states(const Names& names,
                                                      const LearnOptions& options) {
  std::vector<std::vector<std::string>> states(names.size());
  const auto add = [&](const Statements& given, std::string_view what) {
    const Statements said = on_variables(given, names, what);
    for (VertexId v; v < names.size(); ++v) {
      if (said.states[v].empty()) continue;
      if (!states[v].empty() && states[v] != said.states[v]) {
        throw InputError(fmt::format("'{}' is given two lists of states; keep one", names[v]));
      }
      states[v] = said.states[v];
    }
  };
  for (const Statements& said : options.required) add(said, kRequiredPlace);
  if (options.refine) add(options.refine->statements(), kRefinedPlace);
  return states;
}

}  // namespace hyperdo::search
