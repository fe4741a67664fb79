#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include "core/jobs.hpp"
#include "core/random.hpp"
#include "search/dag_search.hpp"
#include "search/parent_sets.hpp"

namespace hyperdo::search {
namespace {

/// An order of the vertices, with each one's parents among those before it.
class OrderedDag {
 public:
  OrderedDag(std::deque<ParentSets>& sets, const Dag& dag)
      : sets_(&sets), order_(topological_order(dag)), ranks_(dag.size()), choices_(dag.size()) {
    rank(0, order_.size());
    for (VertexId v; v < dag.size(); ++v) choices_[v] = sets[v].scored(dag[v]);
  }

  std::size_t size() const { return order_.size(); }
  const Parents& parents(VertexId child) const { return *choices_[child].parents; }
  bool has(Edge arrow) const {
    return std::ranges::binary_search(parents(arrow.second), arrow.first);
  }

  double score() const {
    double total = 0;
    for (const auto& choice : choices_) total += choice.score;
    return total;
  }

  Dag dag() const {
    Dag dag;
    for (VertexId v; v < size(); ++v) dag.push_back(parents(v));
    return dag;
  }

  std::vector<Edge> arrows_at(VertexId vertex) const {
    std::vector<Edge> arrows;
    for (const VertexId parent : parents(vertex)) arrows.push_back({parent, vertex});
    for (const VertexId later : std::span(order_).subspan(ranks_[vertex] + 1)) {
      if (has({vertex, later})) arrows.push_back({vertex, later});
    }
    return arrows;
  }

  /// What a reversal replaced.
  struct Change {
    std::size_t start = 0;
    std::vector<VertexId> stretch;
    std::vector<std::pair<VertexId, ParentSets::Choice>> choices = {};
    double gain = 0;
  };

  /// Puts the arrow's head before its tail. Of the vertices between them, the head takes along its
  /// ancestors, or else all but the tail's descendants. Parents are then chosen again.
  Change reverse(Edge arrow, bool takes_few) {
    const std::size_t start = ranks_[arrow.first];
    const std::span stretch(&order_[start], ranks_[arrow.second] - start + 1);
    Change change{start, {stretch.begin(), stretch.end()}};
    const VertexFlags goes = takes_few ? head_and_ancestors(stretch) : head_and_unrelated(stretch);
    std::ranges::stable_partition(stretch, [&](VertexId v) { return goes[v]; });
    rank(start, start + stretch.size());
    const Parents& old_parents = parents(arrow.second);
    for (const VertexId v : stretch) {
      // Most of a long stretch neither loses a child nor has any use for the vertices that pass it.
      if (!goes[v] && !choices_[v].improvements->intersects(goes) &&
          !std::ranges::binary_search(old_parents, v)) {
        continue;
      }
      ParentSets& sets = (*sets_)[v];
      const bool may_keep = sets.suit(parents(v), ranks_);
      if (may_keep && goes[v]) continue;  // It has no new candidates.
      const ParentSets::Choice choice = sets.choose(ranks_);
      if (may_keep && choice.score < choices_[v].score + kLeastGain) continue;
      change.gain += choice.score - choices_[v].score;
      change.choices.emplace_back(v, std::exchange(choices_[v], choice));
    }
    return change;
  }

  void undo(const Change& change) {
    std::ranges::copy(change.stretch, order_.begin() + change.start);
    rank(change.start, change.start + change.stretch.size());
    for (const auto& [vertex, choice] : change.choices) choices_[vertex] = choice;
  }

 private:
  void rank(std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) ranks_[order_[i]] = static_cast<std::uint32_t>(i);
  }

  VertexFlags head_and_ancestors(std::span<const VertexId> stretch) const {
    VertexFlags goes(size());
    goes.set(stretch.back());
    for (std::size_t i = stretch.size(); i-- > 1;) {
      if (!goes[stretch[i]]) continue;
      for (const VertexId parent : parents(stretch[i])) {
        if (ranks_[parent] > ranks_[stretch.front()]) goes.set(parent);
      }
    }
    return goes;
  }

  VertexFlags head_and_unrelated(std::span<const VertexId> stretch) const {
    VertexFlags goes(size());
    const auto is_unrelated = [&](VertexId parent) {
      return ranks_[parent] < ranks_[stretch.front()] || goes[parent];
    };
    for (const VertexId v : stretch.subspan(1)) {
      if (v == stretch.back() || std::ranges::all_of(parents(v), is_unrelated)) goes.set(v);
    }
    return goes;
  }

  std::deque<ParentSets>* sets_;
  std::vector<VertexId> order_;
  std::vector<std::uint32_t> ranks_;
  std::vector<ParentSets::Choice> choices_;
};

/// Improves a DAG by reversals near the vertices whose families have changed.
class Repair {
 public:
  Repair(OrderedDag& dag, Random random, const Progress& heartbeat)
      : dag_(dag), random_(random), heartbeat_(heartbeat), is_waiting_(dag.size()) {}

  void everywhere() {
    for (VertexId v; v < dag_.size(); ++v) visit_later(v);
    settle({});
  }

  /// Reverses some arrows at the vertex whatever that costs, and lets the rest adapt before they
  /// may turn back.
  void after_kick(VertexId vertex) {
    std::vector<Edge> forced;
    for (const Edge arrow : kicked_arrows(vertex)) {
      if (!dag_.has(arrow)) continue;
      const OrderedDag::Change change = dag_.reverse(arrow, tosses_heads());
      if (std::isinf(change.gain)) {
        dag_.undo(change);
        continue;
      }
      visit_later(change);
      forced.push_back({arrow.second, arrow.first});
    }
    settle(forced);
    for (const auto [from, to] : forced) {
      visit_later(from);
      visit_later(to);
    }
    settle({});
  }

 private:
  /// After a gain, how many reversals that tie are followed up.
  static constexpr int kTiesFollowed = 4;

  bool tosses_heads() { return random_.below(2) == 0; }

  std::vector<Edge> shuffled_arrows_at(VertexId vertex) {
    std::vector<Edge> arrows = dag_.arrows_at(vertex);
    for (std::size_t i = arrows.size(); i > 1; --i)
      std::swap(arrows[i - 1], arrows[random_.below(i)]);
    return arrows;
  }

  /// One arrow, about half of them, those that leave or those that enter.
  std::vector<Edge> kicked_arrows(VertexId vertex) {
    std::vector<Edge> arrows = shuffled_arrows_at(vertex);
    const std::size_t kind = random_.below(6);
    if (kind < 2) {
      std::erase_if(arrows, [&](Edge arrow) { return (arrow.first == vertex) == (kind == 0); });
    } else {
      arrows.resize(std::min(arrows.size(), kind < 4 ? 1 : arrows.size() / 2 + 1));
    }
    return arrows;
  }

  void visit_later(VertexId vertex) {
    if (!is_waiting_[vertex]) waiting_.push_back(vertex);
    is_waiting_[vertex] = true;
  }

  void visit_later(const OrderedDag::Change& change) {
    for (const auto& [vertex, before] : change.choices) {
      visit_later(vertex);
      for (const VertexId parent : *before.parents) visit_later(parent);
      for (const VertexId parent : dag_.parents(vertex)) visit_later(parent);
    }
  }

  void settle(std::span<const Edge> fixed) {
    for (int ties = kTiesFollowed; !waiting_.empty(); waiting_.pop_front()) {
      const VertexId vertex = waiting_.front();
      is_waiting_[vertex] = false;
      heartbeat_({}, 0);
      for (const Edge arrow : shuffled_arrows_at(vertex)) {
        if (!dag_.has(arrow) || std::ranges::count(fixed, arrow) > 0) continue;
        const OrderedDag::Change change = dag_.reverse(arrow, tosses_heads());
        if (change.gain > kLeastGain) {
          visit_later(change);
          ties = kTiesFollowed;
        } else if (change.gain < -kLeastGain / 100 || tosses_heads()) {
          dag_.undo(change);
        } else if (ties-- > 0) {
          visit_later(change);
        }
      }
    }
  }

  OrderedDag& dag_;
  Random random_;
  const Progress& heartbeat_;
  std::deque<VertexId> waiting_;
  std::vector<bool> is_waiting_;
};

/// Kicks are tried side by side, each on a copy. Those that gain are made again in turn, which is
/// quick, as their families are known by then.
void kick_together(OrderedDag& dag, std::span<const VertexId> vertices, std::uint64_t seed,
                   std::size_t round, const Progress& heartbeat) {
  const auto kicked = [&](VertexId vertex, const Progress& beat) {
    std::optional copy = dag;
    Repair(*copy, Random(seed, Purpose::kSearch, round, vertex + 1), beat).after_kick(vertex);
    if (copy->score() < dag.score() + kLeastGain) copy.reset();
    return copy;
  };
  std::vector<char> gains(vertices.size());
  run_jobs(vertices.size(), {}, heartbeat, [&](std::size_t i, const Progress& beat) {
    gains[i] = static_cast<char>(kicked(vertices[i], beat).has_value());
  });
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (gains[i] == 0) continue;
    if (auto better = kicked(vertices[i], heartbeat)) dag = std::move(*better);
  }
}

}  // namespace

Dag search_orders(const Score& score, const Knowledge& knowledge, Dag start, std::uint64_t seed,
                  const Progress& progress) {
  constexpr std::size_t kRounds = 3;
  constexpr std::size_t kKicksTogether = 64;
  const std::size_t count = start.size();
  std::deque<ParentSets> sets;
  std::vector<VertexId> vertices;
  for (VertexId v; v < count; ++v) {
    sets.emplace_back(score, knowledge, v);
    vertices.push_back(v);
  }
  Reporter reporter(progress, "searching orders");
  double done = 0;
  const Progress heartbeat = [&](std::string_view, double) { reporter.report(done); };
  for (std::size_t round = 0; round < kRounds; ++round) {
    // Only hill climbing adds an arrow against the order.
    OrderedDag dag(sets, hill_climb(score, knowledge, std::move(start), 0, heartbeat));
    Repair repair(dag, Random(seed, Purpose::kSearch, round), heartbeat);
    for (int pass = 0; pass < 3; ++pass) repair.everywhere();
    for (std::size_t first = 0; first < count; first += kKicksTogether) {
      done = static_cast<double>(round * count + first) / static_cast<double>(kRounds * count);
      kick_together(dag,
                    std::span(vertices).subspan(first, std::min(kKicksTogether, count - first)),
                    seed, round, heartbeat);
    }
    repair.everywhere();
    start = add_parents_together(score, knowledge, dag.dag(), heartbeat);
  }
  return hill_climb(score, knowledge, std::move(start), 0, heartbeat);
}

}  // namespace hyperdo::search
