#include "hyperdo/graph/distance.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "graph/vertex_sets.hpp"
#include "hyperdo/graph/equivalence_class.hpp"

namespace hyperdo {
namespace {

std::optional<double> share_of(std::size_t part, std::size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

bool has_lines(const StructureOrPattern& graph) {
  return !std::holds_alternative<Pattern>(graph) && !is_dag(member_of(graph));
}

Pattern edges_to_compare(const StructureOrPattern& graph, bool as_written, bool has_any_lines,
                         const Progress& progress) {
  const auto* pattern = std::get_if<Pattern>(&graph);
  if (pattern != nullptr && (as_written || !is_extendable(*pattern, progress))) return *pattern;
  const ClassMember member = member_of(graph, progress);
  if (as_written) return pattern_of(member);
  if (has_any_lines) return pattern_of({largest_chain_graph(member.structure)});
  return cpdag(member.structure, progress).value_or(pattern_of(member));
}

using PairMarks = std::map<std::pair<VertexId, VertexId>, DifferingPair>;

void add_pair_marks(PairMarks& marks, const Pattern& pattern, Names& names,
                    PairMark DifferingPair::*side) {
  const auto add = [&](Edge edge, bool is_arrow) {
    const VertexId from(names.insert(pattern.names()[edge.first]).first);
    const VertexId to(names.insert(pattern.names()[edge.second]).first);
    DifferingPair& entry = marks[std::minmax(from, to)];
    entry.pair = {std::min(from, to), std::max(from, to)};
    const PairMark arrow = from < to ? PairMark::kForward : PairMark::kBackward;
    entry.*side = is_arrow ? arrow : PairMark::kUndirected;
  };
  for (const Edge edge : pattern.arrows()) add(edge, true);
  for (const Edge edge : pattern.undirected()) add(edge, false);
}

void add_to_recovery(Recovery& recovery, bool is_found, bool is_true, bool agree) {
  recovery.found += is_found;
  recovery.truth += is_true;
  recovery.both += is_found && is_true && agree;
}

bool has_own_hyperedges(const StructureOrPattern& graph) {
  if (std::holds_alternative<Pattern>(graph)) return false;
  const ClassMember member = member_of(graph);
  return member.undecided.empty() || !is_dag(member);
}

/// Each as its vertices and, if `as_written`, its head.
std::set<std::pair<sets::Set, sets::Set>> maximal_scopes(const Hypergraph& graph, Names& names,
                                                         bool as_written) {
  const auto renumbered = [&](std::span<const VertexId> vertices) {
    sets::Set set;
    for (const VertexId v : vertices) set.emplace_back(names.insert(graph.name(v)).first);
    return sets::sorted(std::move(set));
  };
  std::vector<sets::Set> scopes;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    scopes.push_back(renumbered(graph.scope(edge)));
  }
  std::set<std::pair<sets::Set, sets::Set>> maximal;
  for (HyperedgeId edge; edge < scopes.size(); ++edge) {
    const sets::Set& scope = scopes[edge];
    const auto holds_it = [&](HyperedgeId other) {
      return scopes[other].size() > scope.size() && sets::without(scope, scopes[other]).empty();
    };
    if (scope.size() < 2 || std::ranges::any_of(graph.incoming(graph.head(edge)[0]), holds_it)) {
      continue;
    }
    maximal.emplace(scope, as_written ? renumbered(graph.head(edge)) : sets::Set());
  }
  return maximal;
}

}  // namespace

std::optional<double> Recovery::precision() const { return share_of(both, found); }
std::optional<double> Recovery::recall() const { return share_of(both, truth); }

StructureDistance distance_between(const StructureOrPattern& found, const StructureOrPattern& truth,
                                   bool as_written, const Progress& progress) {
  const bool has_any_lines = has_lines(found) || has_lines(truth);
  const Pattern first = edges_to_compare(found, as_written, has_any_lines, progress);
  const Pattern second = edges_to_compare(truth, as_written, has_any_lines, progress);
  StructureDistance distance{.names = first.names(), .is_between_classes = !as_written};
  for (const std::string& name : second.names().all()) distance.names.insert(name);
  for (const std::string& name : distance.names.all()) {
    if (!first.names().find(name) || !second.names().find(name)) distance.unshared.push_back(name);
  }

  PairMarks marks;
  add_pair_marks(marks, first, distance.names, &DifferingPair::found);
  add_pair_marks(marks, second, distance.names, &DifferingPair::truth);
  const auto is_arrow = [](PairMark mark) {
    return mark == PairMark::kForward || mark == PairMark::kBackward;
  };
  for (const auto& [ends, pair] : marks) {
    const bool agree = pair.found == pair.truth;
    if (!agree) distance.differences.push_back(pair);
    add_to_recovery(distance.adjacencies, pair.found != PairMark::kAbsent,
                    pair.truth != PairMark::kAbsent, true);
    add_to_recovery(distance.arrows, is_arrow(pair.found), is_arrow(pair.truth), agree);
  }

  if (!has_own_hyperedges(found) || !has_own_hyperedges(truth)) return distance;
  const Structure one = member_of(found).structure;
  const Structure other = member_of(truth).structure;
  if (one.statements().hyperedges.empty() && other.statements().hyperedges.empty()) return distance;
  const auto found_scopes = maximal_scopes(one.hypergraph(progress), distance.names, as_written);
  const auto true_scopes = maximal_scopes(other.hypergraph(progress), distance.names, as_written);
  Recovery hyperedges{found_scopes.size(), true_scopes.size()};
  for (const auto& scope : found_scopes) hyperedges.both += true_scopes.count(scope);
  distance.hyperedges = hyperedges;
  return distance;
}

}  // namespace hyperdo
