#include "search/arrow_evidence.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <map>

#include "core/jobs.hpp"

namespace hyperdo::search {
namespace {

bool has_vertex(const Vertices& set, VertexId vertex) {
  return std::ranges::count(set, vertex) > 0;
}

Vertices with_vertex(Vertices set, VertexId vertex) {
  if (!has_vertex(set, vertex)) set.push_back(vertex);
  return set;
}

Vertices without_vertex(Vertices set, VertexId vertex) {
  std::erase(set, vertex);
  return set;
}

/// Collects the claims that start from one vertex.
class ClaimSearch {
 public:
  ClaimSearch(const SeparatorSearch& search, const Skeleton& skeleton, VertexId vertex,
              const Progress& heartbeat)
      : search_(search), skeleton_(skeleton), vertex_(vertex), heartbeat_(heartbeat) {}

  std::vector<ArrowClaim> run() && {
    for (const VertexId other : skeleton_.neighbours(vertex_)) {
      if (search_.options().finds_chain_graph) {
        claim_complex_arrow(other);
      } else {
        claim_colliders(other);
      }
      for (std::size_t regime = 1; regime < search_.problem().regimes.size(); ++regime) {
        if (search_.is_set(vertex_, regime) && !search_.is_set(other, regime)) {
          claim_by_experiment(other, regime);
        }
      }
    }
    return std::move(claims_);
  }

 private:
  bool is_apart(VertexId far) const { return far != vertex_ && !skeleton_.adjacent(vertex_, far); }

  /// How strongly the vertex depends on `far` once `child` joins their separator.
  double opened_by(VertexId child, VertexId far, double tries) {
    const auto [entry, is_new] = separators_.try_emplace(far);
    std::optional<Vertices>& given = entry->second;
    if (is_new) {
      const bool is_near = std::ranges::any_of(
          skeleton_.neighbours(far), [&](VertexId v) { return skeleton_.adjacent(vertex_, v); });
      using enum SeparatorSearch::Want;
      given = skeleton_.separator(vertex_, far, is_near ? kBest : kFirst, heartbeat_);
    }
    if (!given || has_vertex(*given, child)) return 0;
    heartbeat_("", 0);
    return search_.dependence(search_.pair(vertex_, far), with_vertex(*given, child), tries);
  }

  void claim_colliders(VertexId child) {
    for (const VertexId far : skeleton_.neighbours(child)) {
      if (far < vertex_ || !is_apart(far)) continue;
      claim({{{vertex_, child}, {far, child}}, opened_by(child, far, 1)});
    }
  }

  /// A neighbour that opens a separator is a child, and the child in a complex opens every
  /// separator of its ends (Ma, Xie and Geng 2008). The other end is associated with the child.
  void claim_complex_arrow(VertexId child) {
    std::array<Vertices, 2> near_and_distant;
    for (VertexId far; far < search_.variable_count(); ++far) {
      if (!is_apart(far) || !skeleton_.is_associated(far, child)) continue;
      near_and_distant[skeleton_.adjacent(far, child) ? 0 : 1].push_back(far);
    }
    double strength = 0;
    for (const Vertices& ends : near_and_distant) {
      for (const VertexId far : ends) {
        strength = std::max(strength, opened_by(child, far, 2 * static_cast<double>(ends.size())));
      }
    }
    claim({{{vertex_, child}}, strength});
  }

  /// An intervention leaves other vertices' responses to their boundaries as they were. So the
  /// vertex is needed to explain the change in `other` if it is a cause, and spoils the explanation
  /// if it is an effect. In a chain graph the first may be a line, which claims nothing.
  void claim_by_experiment(VertexId other, std::size_t regime) {
    const SeparatorSearch::Pair change{other, VertexId(search_.variable_count()), {0, regime}};
    const std::array pools{skeleton_.influences(other)};
    double as_effect = 0;
    double as_cause = search_.dependence(
        {vertex_, other, {regime}}, without_vertex(search_.problem().regimes[regime], vertex_));
    if (const auto found = search_.smallest(change, pools, heartbeat_)) {
      as_effect = search_.dependence(change, with_vertex(found->given, vertex_));
      as_cause =
          std::max(as_cause, search_.dependence(change, without_vertex(found->given, vertex_)));
    }
    if (!search_.options().finds_chain_graph) {
      claim({{{vertex_, other}}, as_cause, true});
    } else if (as_cause > as_effect) {
      return;
    }
    claim({{{other, vertex_}}, as_effect, true});
  }

  void claim(ArrowClaim claim) {
    if (claim.strength > 0) claims_.push_back(std::move(claim));
  }

  const SeparatorSearch& search_;
  const Skeleton& skeleton_;
  VertexId vertex_;
  const Progress& heartbeat_;
  std::map<VertexId, std::optional<Vertices>> separators_;
  std::vector<ArrowClaim> claims_;
};

}  // namespace

std::vector<ArrowClaim> claim_arrows(const SeparatorSearch& search, const Skeleton& skeleton) {
  std::vector<std::vector<ArrowClaim>> by_vertex(search.variable_count());
  run_jobs(by_vertex.size(), "testing directions", search.options().progress,
           [&](std::size_t vertex, const Progress& heartbeat) {
             by_vertex[vertex] = ClaimSearch(search, skeleton, VertexId(vertex), heartbeat).run();
           });
  std::vector<ArrowClaim> claims;
  for (auto& some : by_vertex) std::ranges::move(some, std::back_inserter(claims));
  std::ranges::stable_sort(claims, std::greater(), [&](const ArrowClaim& claim) {
    return std::pair(claim.strength,
                     skeleton.association(claim.arrows[0].first, claim.arrows[0].second));
  });
  return claims;
}

double evidence_against_collider(const SeparatorSearch& search, const Skeleton& skeleton, Edge ends,
                                 VertexId middle) {
  const auto given = skeleton.separator(ends.first, ends.second, SeparatorSearch::Want::kBest,
                                        [](std::string_view, double) {});
  if (!given || !has_vertex(*given, middle)) return 0;
  return search.dependence(search.pair(ends.first, ends.second), without_vertex(*given, middle));
}

}  // namespace hyperdo::search
