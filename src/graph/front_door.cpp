#include <algorithm>
#include <utility>

#include "graph/causal_paths.hpp"
#include "hyperdo/graph/adjustment.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/graph/relations.hpp"

namespace hyperdo {
namespace {

/// The three conditions of the criterion, on a graph without lines.
struct FrontDoor {
  const Hypergraph& graph;
  VertexSpan treatments;
  VertexSpan outcomes;

  /// The graph in which every route from `set` is a back door.
  Hypergraph behind(VertexSpan set) const {
    return without_arrows(graph, set, std::vector<bool>(graph.vertex_count(), true));
  }

  bool is_intercepted_by(VertexSpan set) const {
    const std::vector<bool> is_reached = reached_avoiding(graph, treatments, Link::kForward, set);
    return std::ranges::none_of(outcomes, [&](VertexId outcome) { return is_reached[outcome]; });
  }

  /// A causal path that avoids `set`. With only such paths left, there is no other route.
  std::optional<Route> bypass(VertexSpan set) const {
    std::vector<bool> is_off_path = reached_avoiding(graph, treatments, Link::kForward, set);
    is_off_path.flip();
    const std::vector<bool> everywhere(graph.vertex_count(), true);
    const Hypergraph paths =
        without_arrows(behind(flagged_except(is_off_path)), flagged_except(everywhere),
                       flags_of(graph, treatments));
    return connecting_route(paths, treatments, outcomes);
  }

  /// The largest subset with no open back door to an outcome. Dropping a vertex restores its
  /// arrows, which can only open more (Jeong, Tian and Bareinboim 2022).
  std::vector<VertexId> shielded(std::vector<VertexId> set) const {
    for (std::size_t before = 0; before != set.size();) {
      before = set.size();
      set = flagged_except(flags_of(graph, set), connected_to(behind(set), outcomes, treatments));
    }
    return set;
  }
};

}  // namespace

SetCheck check_front_door(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                          VertexSpan set) {
  using Fault = SetCheck::Fault;
  require_effect_sets(structure, treatments, outcomes, set);
  if (!adjustment_is_complete(structure)) return {SetCheck::Verdict::kUnknown, Fault::kHasLines};
  const Structure whole = with_hidden_causes(structure);
  const FrontDoor door{whole.outline(), treatments, outcomes};
  const auto invalid = [](Fault fault, std::optional<Route> route) {
    return SetCheck{SetCheck::Verdict::kInvalid, fault, {}, std::move(route)};
  };
  if (!door.is_intercepted_by(set)) return invalid(Fault::kBypassed, door.bypass(set));
  if (auto route = connecting_route(door.behind(treatments), treatments, set)) {
    return invalid(Fault::kOpenToSet, std::move(route));
  }
  if (auto route = connecting_route(door.behind(set), set, outcomes, treatments)) {
    return invalid(Fault::kOpenFromSet, std::move(route));
  }
  return {};
}

std::optional<std::vector<VertexId>> front_door_set(const Structure& structure,
                                                    VertexSpan treatments, VertexSpan outcomes) {
  require_effect_sets(structure, treatments, outcomes);
  if (!adjustment_is_complete(structure)) return std::nullopt;
  const Structure whole = with_hidden_causes(structure);
  const Hypergraph& graph = whole.outline();
  const FrontDoor door{graph, treatments, outcomes};

  std::vector<VertexId> barred = connected_to(door.behind(treatments), treatments);
  for (const VertexSpan more : {treatments, outcomes, VertexSpan(whole.statements().hidden)}) {
    barred.insert(barred.end(), more.begin(), more.end());
  }
  std::vector<VertexId> set =
      door.shielded(flagged_except(std::vector<bool>(graph.vertex_count(), true), barred));
  if (!door.is_intercepted_by(set)) return std::nullopt;

  // The last member on each path to an outcome is enough (Wienoebst, van der Zander and Liskiewicz
  // 2024), which leaves few to try without.
  const std::vector<bool> is_last = flags_of(
      graph,
      parents(graph, flagged_except(reached_avoiding(graph, outcomes, Link::kBackward, set))));
  std::erase_if(set, [&](VertexId vertex) { return !is_last[vertex]; });
  for (const VertexId vertex : std::vector(set)) {
    std::vector<VertexId> fewer = set;
    if (std::erase(fewer, vertex) == 0 || !door.is_intercepted_by(fewer)) continue;
    fewer = door.shielded(std::move(fewer));
    if (door.is_intercepted_by(fewer)) set = std::move(fewer);
  }
  return set;
}

}  // namespace hyperdo
