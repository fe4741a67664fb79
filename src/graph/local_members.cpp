#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "graph/mixed_graph.hpp"
#include "graph/vertex_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/class_member.hpp"

namespace hyperdo {
namespace {

[[noreturn]] void refuse_many_members(const Names& names, std::span<const VertexId> vertices) {
  throw LimitError(fmt::format(
      "the undecided lines near {} have too many possible directions to try; learn with tiers or "
      "blocks, or intervene on fewer variables",
      listed(names, vertices)));
}

/// Part of a component, which is put below the rest.
struct LowerPart {
  sets::Set members;
  /// Its neighbours in the component, which become parents, and the parents that it has already.
  sets::Set boundary;
  sets::Set parents = {};
  std::vector<Edge> arrows = {};
};

/// Finds the ways to split one vertex's component. A split keeps the complexes exactly if each
/// vertex of the boundary is adjacent to all other parents of the lower part, old and new.
class ComponentSplitter {
 public:
  ComponentSplitter(const Structure& structure, const MixedGraph& undecided, VertexId vertex,
                    Reporter& reporter)
      : names_(structure.names()),
        graph_(observed_shadow(structure)),
        undecided_(undecided),
        vertex_(vertex),
        reporter_(reporter) {
    const auto component = structure.outline().members(structure.outline().component_of(vertex));
    visit_cliques({}, sets::without({component.begin(), component.end()}, {vertex}));
  }

  const std::vector<LowerPart>& parts() const { return parts_; }

 private:
  void visit_cliques(const sets::Set& clique, const sets::Set& candidates) {
    for (auto next = candidates.begin(); next != candidates.end(); ++next) {
      if (++visits_ > kMostVisits) refuse_many_members(names_, {&vertex_, 1});
      reporter_.report(static_cast<double>(visits_) / kMostVisits);
      const sets::Set larger = sets::either(clique, {*next});
      LowerPart part = part_within(larger);
      // A vertex that is cut off from the part stays so as the clique grows.
      if (part.boundary != larger) continue;
      if (is_feasible(part)) parts_.push_back(std::move(part));
      sets::Set rest(next + 1, candidates.end());
      std::erase_if(rest, [&](VertexId other) { return !graph_.adjacent(*next, other); });
      visit_cliques(larger, rest);
    }
  }

  LowerPart part_within(const sets::Set& clique) const {
    LowerPart part{{vertex_}, {}};
    std::vector<bool> is_member(graph_.vertex_count());
    is_member[vertex_] = true;
    for (std::size_t i = 0; i < part.members.size(); ++i) {
      const VertexId member = part.members[i];
      for (const HalfEdge& link : graph_.links(member)) {
        if (graph_.mark(link) == EdgeMark::kIn) part.parents.push_back(link.other);
        if (graph_.mark(link) != EdgeMark::kUndirected || is_member[link.other]) continue;
        if (sets::has(clique, link.other)) {
          part.boundary.push_back(link.other);
          part.arrows.push_back({link.other, member});
        } else {
          is_member[link.other] = true;
          part.members.push_back(link.other);
        }
      }
    }
    for (sets::Set* set : {&part.members, &part.boundary, &part.parents}) *set = sets::sorted(*set);
    return part;
  }

  bool is_feasible(const LowerPart& part) const {
    const auto is_undecided = [&](Edge e) { return undecided_.adjacent(e.first, e.second); };
    const auto is_married = [&](VertexId v) { return graph_.adjacent_to_all(v, part.parents); };
    return std::ranges::all_of(part.arrows, is_undecided) &&
           std::ranges::all_of(part.boundary, is_married);
  }

  static constexpr std::size_t kMostVisits = 100 * kMostLocalMembers;

  const Names& names_;
  MixedGraph graph_;
  const MixedGraph& undecided_;
  VertexId vertex_;
  Reporter& reporter_;
  std::vector<LowerPart> parts_;
  std::size_t visits_ = 0;
};

LocalMember with_lower_part(LocalMember whole, const LowerPart& part) {
  Statements said = whole.structure.statements();
  const auto is_lower = [&](VertexId v) { return sets::has(part.members, v); };
  const auto is_crossing = [&](Edge line) { return is_lower(line.first) != is_lower(line.second); };
  for (const Edge line : said.lines) {
    if (!is_crossing(line)) continue;
    said.arrows.push_back(is_lower(line.second) ? line : Edge{line.second, line.first});
  }
  std::erase_if(said.lines, is_crossing);
  for (auto& [tail, head] : said.hyperedges) {
    const sets::Set all = sets::sorted(head);
    if (sets::both(all, part.members).empty()) continue;
    head = sets::both(all, part.members);
    for (const VertexId above : sets::without(all, part.members)) tail.push_back(above);
  }
  // Summing the lower part out leaves a term on its parents, so every distribution is kept.
  if (!said.hyperedges.empty()) said.hyperedges.push_back({part.parents, part.boundary});
  for (const VertexId parent : part.boundary) {
    whole.arrows.push_back(*std::ranges::find(part.arrows, parent, &Edge::first));
  }
  return {std::move(whole.arrows), Structure(std::move(said))};
}

}  // namespace

std::vector<LocalMember> local_members(const ClassMember& member,
                                       std::span<const VertexId> vertices,
                                       const Progress& progress) {
  const Pattern distinct(member.names(), {}, member.undecided);
  const MixedGraph undecided(member.names().size(), {}, distinct.undirected());
  Reporter reporter(progress, "directing lines");
  std::vector<LocalMember> found{{{}, member.structure}};
  std::set<std::set<std::pair<VertexId, VertexId>>> known;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const VertexId vertex : vertices) {
      const ComponentSplitter splitter(found[i].structure, undecided, vertex, reporter);
      for (const LowerPart& part : splitter.parts()) {
        LocalMember split = with_lower_part(found[i], part);
        const Hypergraph& outline = split.structure.outline();
        std::set<std::pair<VertexId, VertexId>> parents;
        for (const VertexId v : vertices) {
          for (const VertexId p : outline.parents(outline.component_of(v))) parents.emplace(p, v);
        }
        if (known.insert(std::move(parents)).second) found.push_back(std::move(split));
        if (found.size() > kMostLocalMembers) refuse_many_members(member.names(), vertices);
      }
    }
  }
  return found;
}

}  // namespace hyperdo
