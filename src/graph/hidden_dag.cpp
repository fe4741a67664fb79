#include "graph/hidden_dag.hpp"

#include <algorithm>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/graph/relations.hpp"

namespace hyperdo {
namespace {

/// The arrows and the topological order of a HiddenDag, as they are made.
struct DagDraft {
  std::size_t size;
  std::vector<Edge> arrows = {};
  std::vector<VertexId> order = {};

  void add_group(std::span<const VertexId> members, const sets::Set& boundary) {
    if (members.empty()) return;
    const VertexId top = members.size() == 1 ? members[0] : VertexId(size++);
    for (const VertexId parent : boundary) arrows.push_back({parent, top});
    order.push_back(top);
    if (members.size() == 1) return;
    for (const VertexId member : members) {
      arrows.push_back({top, member});
      order.push_back(member);
    }
  }
};

/// The tails of `edges`, and the flagged vertices in their heads.
sets::Set inputs_of(const Hypergraph& graph, std::span<const HyperedgeId> edges,
                    const std::vector<bool>& is_flagged) {
  sets::Set inputs;
  for (const HyperedgeId edge : edges) {
    inputs.insert(inputs.end(), graph.tail(edge).begin(), graph.tail(edge).end());
    for (const VertexId vertex : graph.head(edge)) {
      if (is_flagged[vertex]) inputs.push_back(vertex);
    }
  }
  return sets::sorted(std::move(inputs));
}

DagDraft draft_with_lines(const Hypergraph& graph, const std::vector<bool>& is_treated) {
  std::vector<VertexId> free;
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    if (!is_treated[vertex]) free.push_back(vertex);
  }
  const Components pieces = anterior_components(graph, free, is_treated);
  const auto pieces_in = Lists<std::size_t>::grouped(graph.component_count(), [&](auto add) {
    for (std::size_t i = 0; i < pieces.size(); ++i)
      add(graph.component_of(pieces.members[i][0]), i);
  });
  DagDraft draft{graph.vertex_count()};
  for (ComponentId component; component < graph.component_count(); ++component) {
    sets::Set treated;
    for (const VertexId member : graph.members(component)) {
      if (is_treated[member]) treated.push_back(member);
    }
    if (!treated.empty()) draft.add_group(treated, graph.parents(component));
    for (const std::size_t i : pieces_in[component]) {
      draft.add_group(pieces.members[i], inputs_of(graph, pieces.hyperedges[i], is_treated));
    }
  }
  return draft;
}

DagDraft draft_without_lines(const Hypergraph& graph) {
  const std::vector<bool> none(graph.vertex_count());
  DagDraft draft{graph.vertex_count()};
  for (ComponentId component; component < graph.component_count(); ++component) {
    for (const VertexId& member : graph.members(component)) {
      draft.add_group({&member, 1}, inputs_of(graph, graph.incoming(member), none));
    }
  }
  return draft;
}

/// Sherman and Shpitser's condition, on the components that reach the outcomes.
bool is_block_safe(const Hypergraph& graph, const sets::Set& hidden, const sets::Set& outcomes) {
  return std::ranges::all_of(anterior(graph, outcomes), [&](VertexId vertex) {
    const ComponentId component = graph.component_of(vertex);
    const std::span<const VertexId> members = graph.members(component);
    if (members.size() == 1 || vertex != members[0]) return true;
    const auto is_hidden = [&](VertexId other) { return sets::has(hidden, other); };
    return std::ranges::none_of(members, is_hidden) &&
           std::ranges::none_of(graph.parents(component), is_hidden);
  });
}

}  // namespace

HiddenDag::HiddenDag(const Hypergraph& graph, const sets::Set& hidden, const sets::Set& treatments,
                     bool keeps_lines)
    : vertex_count_(graph.vertex_count()),
      is_hidden_(flags_of(graph, hidden)),
      is_treated_(flags_of(graph, treatments)) {
  const DagDraft draft =
      keeps_lines ? draft_with_lines(graph, is_treated_) : draft_without_lines(graph);
  parents_ = Lists<VertexId>::grouped(draft.size, [&](auto add) {
    for (const auto& [from, to] : draft.arrows) add(to, from);
  });
  children_ = Lists<VertexId>::grouped(draft.size, [&](auto add) {
    for (const auto& [from, to] : draft.arrows) add(from, to);
  });
  rank_.resize(draft.size);
  for (std::size_t i = 0; i < draft.size; ++i) rank_[draft.order[i]] = i;
  is_hidden_.resize(draft.size, true);
  is_treated_.resize(draft.size);
}

std::vector<VertexId> HiddenDag::observed(const sets::Set& vertices) const {
  std::vector<VertexId> result = vertices;
  std::erase_if(result, [&](VertexId vertex) { return is_hidden(vertex); });
  std::ranges::sort(result, {}, [&](VertexId vertex) { return rank(vertex); });
  return result;
}

std::vector<bool> HiddenDag::flags(const std::vector<VertexId>& vertices) const {
  std::vector<bool> result(size());
  for (const VertexId vertex : vertices) result[vertex] = true;
  return result;
}

std::vector<VertexId> HiddenDag::ancestors(const std::vector<VertexId>& seeds) const {
  return reached(seeds, [&](VertexId at, const auto& add) {
    for (const VertexId parent : parents(at)) add(parent);
  });
}

/// The vertex's parents after the intervention.
std::span<const VertexId> HiddenDag::inputs(const DagQuestion& question, VertexId vertex) const {
  if (!is_treated_[vertex]) return parents(vertex);
  const auto mechanism = question.mechanisms.find(vertex);
  if (mechanism == question.mechanisms.end()) return {};
  return mechanism->second;
}

/// The vertices whose mechanisms the answer depends on. Those that no free vertex links to an
/// outcome cancel from the conditional, which is IDC's use of the second rule of the do-calculus.
std::vector<VertexId> HiddenDag::needed_by(const DagQuestion& question) const {
  const auto seeds =
      sets::either(question.outcomes, sets::either(question.given, question.weighted));
  std::vector<VertexId> needed = reached(seeds, [&](VertexId at, const auto& add) {
    for (const VertexId input : inputs(question, at)) add(input);
  });
  if (question.given.empty() && question.weighted.empty()) return needed;

  const std::vector<bool> is_given = flags(question.given);
  const auto is_free = [&](VertexId vertex) {
    return !is_given[vertex] && (!is_treated_[vertex] || question.mechanisms.contains(vertex));
  };
  const std::size_t answer = size();
  DisjointSets groups(size() + 1);
  for (const VertexId outcome : question.outcomes) {
    if (is_free(outcome)) groups.join(outcome, answer);
  }
  for (const VertexId vertex : needed) {
    for (const VertexId input : inputs(question, vertex)) {
      if (is_free(input)) groups.join(vertex, input);
    }
  }
  std::erase_if(needed, [&](VertexId v) { return groups.first(v) != groups.first(answer); });
  return needed;
}

std::optional<Hedge> HiddenDag::narrow(DistrictChain& chain,
                                       const std::vector<VertexId>& factor) const {
  while (chain.districts.back().size() > factor.size()) {
    const std::vector<bool> is_member = flags(chain.districts.back());
    std::vector<VertexId> ancestral = reached(factor, [&](VertexId at, const auto& add) {
      for (const VertexId parent : parents(at)) {
        if (is_member[parent]) add(parent);
      }
    });
    if (ancestral.size() == chain.districts.back().size()) {
      Hedge hedge{sets::sorted(observed(ancestral)), sets::sorted(observed(factor)), {}};
      std::erase_if(ancestral, [&](VertexId v) { return !is_hidden(v) || v >= vertex_count_; });
      hedge.hidden_causes = sets::sorted(std::move(ancestral));
      return hedge;
    }
    const std::vector<bool> is_ancestor = flags(ancestral);
    chain.districts.push_back(district(factor[0], [&](VertexId v) { return is_ancestor[v]; }));
    chain.ancestral.push_back(std::move(ancestral));
  }
  return std::nullopt;
}

IdSearch HiddenDag::search(const DagQuestion& question) const {
  IdSearch result;
  std::vector<VertexId> needed = needed_by(question);
  for (const VertexId vertex : needed) {
    if (!is_treated_[vertex]) continue;
    for (const VertexId input : inputs(question, vertex)) {
      if (!is_hidden(input)) continue;
      result.hidden_read = input;
      return result;
    }
  }
  std::erase_if(needed, [&](VertexId vertex) { return is_treated_[vertex]; });
  result.ancestors = ancestors(needed);
  const std::vector<bool> is_ancestor = flags(result.ancestors);
  std::vector<bool> is_pending = flags(needed);
  for (const VertexId vertex : needed) {
    if (!is_pending[vertex] || is_hidden(vertex)) continue;
    const auto factor = district(vertex, [&](VertexId v) -> bool { return is_pending[v]; });
    for (const VertexId member : factor) is_pending[member] = false;
    DistrictChain& chain = result.factors.emplace_back();
    chain.districts.push_back(district(vertex, [&](VertexId v) { return is_ancestor[v]; }));
    result.hedge = narrow(chain, factor);
    if (result.hedge) break;
  }
  return result;
}

std::optional<Hedge> proven_hedge(const Hypergraph& graph, const sets::Set& hidden,
                                  const sets::Set& treatments, const DagQuestion& question,
                                  const IdSearch& failed) {
  if (question.given.empty() && question.weighted.empty() && question.mechanisms.empty() &&
      is_block_safe(graph, hidden, question.outcomes)) {
    return failed.hedge;
  }
  return HiddenDag(graph, hidden, treatments, false).search(question).hedge;
}

}  // namespace hyperdo
