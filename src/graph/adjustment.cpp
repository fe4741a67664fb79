#include "hyperdo/graph/adjustment.hpp"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "graph/causal_paths.hpp"
#include "graph/route_search.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/graph/relations.hpp"

namespace hyperdo {
namespace {

using Covariates = std::vector<VertexId>;

Covariates both_of(VertexSpan first, VertexSpan second) {
  Covariates all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  return all;
}

/// Either criterion as a separation: a set passes if it has no forbidden vertex and, together with
/// `given`, separates `sources` from `outcomes` in `graph`.
struct BackDoors {
  Hypergraph graph;
  Covariates sources;
  Covariates outcomes;
  Covariates given;
  Covariates forbidden;
  /// Without lines: the vertices on causal paths, after the last treatment.
  Covariates causal = {};
  /// All that no set may hold, other than `given`.
  Covariates unusable = {};

  /// A minimal set of those that hold `required` and none of `excluded`, nearest to the sources.
  std::optional<Covariates> nearest(VertexSpan required = {}, VertexSpan excluded = {}) const {
    std::optional<Covariates> set = minimal_separator(
        graph, sources, outcomes, both_of(given, required), both_of(unusable, excluded));
    if (!set || given.empty()) return set;
    return flagged_except(flags_of(graph, *set), given);
  }

  /// The vertices that a set may hold.
  Covariates usable() const {
    return flagged_except(std::vector<bool>(graph.vertex_count(), true), both_of(unusable, given));
  }
};

/// The proper back-door graph of van der Zander, Liskiewicz and Textor (2019), which lacks the
/// first arrow of each causal path.
BackDoors back_doors_of_dag(const Hypergraph& graph, VertexSpan treatments, VertexSpan outcomes) {
  std::vector<bool> is_causal = reached_avoiding(graph, outcomes, Link::kBackward, treatments);
  const std::vector<bool> is_caused = reached_avoiding(graph, treatments, Link::kForward);
  for (VertexId v; v < graph.vertex_count(); ++v) is_causal[v] = is_causal[v] && is_caused[v];
  const Covariates causal = flagged_except(is_causal);
  return {.graph = without_arrows(graph, treatments, is_causal),
          .sources = both_of(treatments, {}),
          .outcomes = both_of(outcomes, {}),
          .given = {},
          .forbidden = flagged_except(reached_avoiding(graph, causal, Link::kForward), treatments),
          .causal = causal};
}

/// Adds a last vertex, which says whether the treatments are set, as a parent of each.
BackDoors back_doors_with_lines(const Hypergraph& graph, VertexSpan treatments,
                                VertexSpan outcomes) {
  Names names = graph.names();
  std::string name = "do";
  while (!names.insert(name).second) name += '\'';
  const VertexId regime(graph.vertex_count());
  std::vector<Hyperedge> edges;
  edges.reserve(graph.hyperedge_count() + treatments.size());
  for (HyperedgeId e; e < graph.hyperedge_count(); ++e) edges.push_back(graph.hyperedge(e));
  for (const VertexId treatment : treatments) edges.push_back({{regime}, {treatment}});
  const std::vector<bool> is_reached = reached_avoiding(graph, treatments, Link::kForward);
  return {.graph = Hypergraph(std::move(names), edges),
          .sources = {regime},
          .outcomes = both_of(outcomes, {}),
          .given = both_of(treatments, {}),
          .forbidden = flagged_except(is_reached, treatments)};
}

BackDoors back_doors(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                     VertexSpan set = {}) {
  require_effect_sets(structure, treatments, outcomes, set);
  const Structure whole = with_hidden_causes(structure);
  BackDoors doors = adjustment_is_complete(structure)
                        ? back_doors_of_dag(whole.outline(), treatments, outcomes)
                        : back_doors_with_lines(whole.outline(), treatments, outcomes);
  doors.unusable = both_of(both_of(doors.sources, outcomes),
                           both_of(doors.forbidden, whole.statements().hidden));
  return doors;
}

/// The route from its second vertex on.
Route without_regime(Route route) {
  route.vertices.erase(route.vertices.begin());
  route.links.erase(route.links.begin());
  std::erase_if(route.junctions, [](const Junction& junction) { return junction.first == 1; });
  for (Junction& junction : route.junctions) {
    --junction.first;
    --junction.last;
  }
  return route;
}

/// The sets that hold `required` and none of `excluded`, of which `set` is one.
struct CovariateFamily {
  Covariates set;
  Covariates required = {};
  Covariates excluded = {};
};

/// A minimal set of the family, which is then nearest to the sources and holds what is required
/// anyway (Takata 2010); or any set of it.
std::optional<Covariates> member_of(const BackDoors& doors, const CovariateFamily& family,
                                    bool only_minimal) {
  if (!only_minimal) return doors.nearest(family.required, family.excluded);
  std::optional<Covariates> set = doors.nearest({}, family.excluded);
  const auto is_held = [&](VertexId v) { return std::binary_search(set->begin(), set->end(), v); };
  return set && std::ranges::all_of(family.required, is_held) ? set : std::nullopt;
}

/// Splits the rest of each family by the first vertex at which a set differs from the one that is
/// known. Another minimal set must lack one of its vertices.
AdjustmentSets listed_sets(const BackDoors& doors, bool only_minimal, std::size_t most,
                           const Progress& progress) {
  Reporter reporter(progress, "listing adjustment sets");
  const Covariates usable = doors.usable();
  std::deque<CovariateFamily> families;
  if (const std::optional<Covariates> first = doors.nearest()) families.push_back({*first});
  for (std::size_t next = 0; next < families.size() && families.size() <= most; ++next) {
    CovariateFamily& rest = families[next];
    const std::vector<bool> is_held = flags_of(doors.graph, rest.set);
    for (const VertexId vertex :
         flagged_except(flags_of(doors.graph, only_minimal ? rest.set : usable),
                        both_of(rest.required, rest.excluded))) {
      reporter.report(static_cast<double>(families.size()) / static_cast<double>(most));
      CovariateFamily part = rest;
      (is_held[vertex] ? part.excluded : part.required).push_back(vertex);
      (is_held[vertex] ? rest.required : rest.excluded).push_back(vertex);
      if (std::optional<Covariates> set = member_of(doors, part, only_minimal)) {
        part.set = std::move(*set);
        families.push_back(std::move(part));
        if (families.size() > most) break;
      }
    }
    rest = {std::move(rest.set)};
  }
  AdjustmentSets found{{}, families.size() > most};
  if (found.is_truncated) families.pop_back();
  for (CovariateFamily& family : families) found.sets.push_back(std::move(family.set));
  std::ranges::sort(found.sets, [](const Covariates& a, const Covariates& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  return found;
}

}  // namespace

bool adjustment_is_complete(const Structure& structure) {
  return structure.outline().component_count() == structure.outline().vertex_count();
}

SetCheck check_adjustment(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                          VertexSpan set) {
  const BackDoors doors = back_doors(structure, treatments, outcomes, set);
  const bool is_complete = adjustment_is_complete(structure);
  const auto failed = is_complete ? SetCheck::Verdict::kInvalid : SetCheck::Verdict::kUnknown;
  const std::vector<bool> is_forbidden = flags_of(doors.graph, doors.forbidden);
  for (const VertexId vertex : set) {
    if (is_forbidden[vertex]) return {failed, SetCheck::Fault::kForbidden, vertex};
  }
  const std::optional<Route> route =
      connecting_route(doors.graph, doors.sources, outcomes, both_of(doors.given, set));
  if (!route) return {};
  return {failed, SetCheck::Fault::kOpenRoute, {}, is_complete ? *route : without_regime(*route)};
}

std::vector<VertexId> forbidden_for_adjustment(const Structure& structure, VertexSpan treatments,
                                               VertexSpan outcomes) {
  const BackDoors doors = back_doors(structure, treatments, outcomes);
  return flagged_except(flags_of(doors.graph, doors.forbidden),
                        both_of(outcomes, structure.statements().hidden));
}

std::optional<std::vector<VertexId>> minimal_adjustment_set(const Structure& structure,
                                                            VertexSpan treatments,
                                                            VertexSpan outcomes) {
  return back_doors(structure, treatments, outcomes).nearest();
}

AdjustmentSets minimal_adjustment_sets(const Structure& structure, VertexSpan treatments,
                                       VertexSpan outcomes, std::size_t most,
                                       const Progress& progress) {
  return listed_sets(back_doors(structure, treatments, outcomes), true, most, progress);
}

AdjustmentSets all_adjustment_sets(const Structure& structure, VertexSpan treatments,
                                   VertexSpan outcomes, std::size_t most,
                                   const Progress& progress) {
  return listed_sets(back_doors(structure, treatments, outcomes), false, most, progress);
}

std::optional<std::vector<VertexId>> optimal_adjustment_set(const Structure& structure,
                                                            VertexSpan treatments,
                                                            VertexSpan outcomes) {
  const BackDoors doors = back_doors(structure, treatments, outcomes);
  const auto lies_in = [&](VertexSpan part, VertexSpan whole) {
    return flagged_except(flags_of(doors.graph, part), whole).empty();
  };
  if (!lies_in(outcomes, doors.causal) || !doors.nearest()) return std::nullopt;
  const Covariates usable = doors.usable();
  Covariates best = parents(doors.graph, doors.causal);
  if (lies_in(best, usable)) return best;

  if (treatments.size() > 1 || outcomes.size() > 1 ||
      !lies_in(usable, anterior(doors.graph, both_of(treatments, outcomes)))) {
    return std::nullopt;
  }
  // The outcome's neighbours in the moral graph, with the unusable vertices summed out.
  RouteSearch search(doors.graph);
  search.assign(RouteSearch::kSource, outcomes);
  search.assign(RouteSearch::kTarget, treatments);
  search.assign(RouteSearch::kGiven, usable);
  search.confine();
  search.run();
  return flagged_except(flags_of(doors.graph, search.met()));
}

}  // namespace hyperdo
