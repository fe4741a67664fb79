#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "core/jobs.hpp"
#include "hyperdo/core/parallel.hpp"
#include "search/dag_search.hpp"

namespace hyperdo::search {
namespace {

constexpr double kNoGain = -std::numeric_limits<double>::infinity();

/// Adds the arrow or, if it is there, removes it or reverses it.
struct Move {
  VertexId from;
  VertexId to;
  bool reverses = false;
  double gain = kNoGain;
};

/// Which vertices lead to which.
class Ancestry {
 public:
  explicit Ancestry(const Dag& dag) : words_((dag.size() + 63) / 64), bits_(dag.size() * words_) {
    for (const VertexId child : topological_order(dag)) {
      std::uint64_t* own = &bits_[child * words_];
      for (const VertexId parent : dag[child]) {
        for (std::size_t w = 0; w < words_; ++w) own[w] |= bits_[parent * words_ + w];
        own[parent / 64] |= std::uint64_t{1} << parent % 64;
      }
    }
  }

  bool leads(VertexId from, VertexId to) const {
    return (bits_[to * words_ + from / 64] >> from % 64 & 1) != 0;
  }

 private:
  std::size_t words_;
  std::vector<std::uint64_t> bits_;
};

class Climber {
 public:
  Climber(const Score& score, const Knowledge& knowledge, Dag start)
      : score_(score), knowledge_(knowledge), dag_(std::move(start)), known_(dag_.size()) {
    std::vector<Family> families;
    for (VertexId child; child < dag_.size(); ++child) families.emplace_back(child, dag_[child]);
    score_all(families);
    for (const auto& [child, parents] : families) current_.push_back(&known_[child].at(parents));
    visited_.insert(hash_);
  }

  const Dag& dag() const { return dag_; }

  Move best_move() const {
    const Ancestry ancestry(dag_);
    Move best;
    const auto offer = [&](const Move& move) {
      if (!visited_.contains(hash_ ^ hash_of(move))) best = move;
    };
    const auto beats = [&](double gain) { return gain > best.gain + kLeastGain; };
    // A tie points to the later vertex. As the child of its copy, a column could gain no parents.
    for (std::size_t i = dag_.size(); i-- > 0;) {
      const VertexId to(i);
      const std::vector<double>& gains = current_[to]->gains;
      for (const VertexId from : dag_[to]) {
        if (beats(gains[from]) && !knowledge_.requires_adjacency(from, to)) {
          offer({from, to, false, gains[from]});
        }
        const double both = gains[from] + current_[from]->gains[to];
        const auto is_detour = [&](VertexId other) { return ancestry.leads(from, other); };
        if (beats(both) && knowledge_.allows(to, from) &&
            std::ranges::none_of(dag_[to], is_detour)) {
          offer({from, to, true, both});
        }
      }
      if (!beats(current_[to]->best_addition.gain)) continue;
      for (VertexId from; from < dag_.size(); ++from) {
        if (beats(gains[from]) && !ancestry.leads(to, from) && may_add(from, to, dag_[to])) {
          offer({from, to, false, gains[from]});
        }
      }
    }
    return best;
  }

  void make(const Move& move) {
    visited_.insert(hash_ ^= hash_of(move));
    std::vector<Family> changed{{move.to, toggled(dag_[move.to], move.from)}};
    if (move.reverses) changed.emplace_back(move.from, toggled(dag_[move.from], move.to));
    std::vector<Family> wanted = changed;
    std::erase_if(wanted, [&](const Family& family) { return is_known(family); });
    if (!wanted.empty() && threads() > 1) add_likely_next(wanted);
    score_all(wanted);
    for (auto& [child, parents] : changed) {
      current_[child] = &known_[child].at(parents);
      dag_[child] = std::move(parents);
    }
  }

 private:
  using Family = std::pair<VertexId, Parents>;
  struct Scored {
    std::vector<double> gains;
    /// Whether or not it would make a cycle.
    Move best_addition = {};
  };

  bool may_add(VertexId from, VertexId to, const Parents& parents) const {
    return knowledge_.allows(from, to) && !std::ranges::binary_search(parents, from);
  }

  bool is_known(const Family& family) const { return known_[family.first].contains(family.second); }

  /// A DAG's hash is that of its arrows, combined by exclusive or.
  static std::uint64_t hash_of(const Move& move) {
    const auto of_arrow = [](std::uint64_t from, std::uint64_t to) {
      std::uint64_t bits = (from << 32 | to) * 0x9E3779B97F4A7C15;
      bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
      return bits ^ bits >> 29;
    };
    return of_arrow(move.from, move.to) ^ (move.reverses ? of_arrow(move.to, move.from) : 0);
  }

  /// Gives idle threads the families that the next steps will probably need.
  void add_likely_next(std::vector<Family>& wanted) const {
    std::vector<Move> moves;
    for (const Scored* family : current_) {
      const Move& move = family->best_addition;
      if (move.gain > 0 && move.to != wanted[0].first && move.to != wanted.back().first &&
          !std::ranges::binary_search(dag_[move.from], move.to)) {
        moves.push_back(move);
      }
    }
    std::ranges::stable_sort(moves, std::greater(), &Move::gain);
    std::set<std::pair<VertexId, VertexId>> taken{{wanted[0].first, wanted[0].first}};
    for (const Move& move : moves) {
      if (wanted.size() >= 2 * threads()) break;
      if (!taken.insert(std::minmax(move.from, move.to)).second) continue;
      Family family{move.to, toggled(dag_[move.to], move.from)};
      if (!is_known(family)) wanted.push_back(std::move(family));
    }
  }

  void score_all(std::span<const Family> families) {
    parallel_for(families.size(), [&](std::size_t begin, std::size_t end) {
      for (const auto& [to, parents] : families.subspan(begin, end - begin)) {
        Scored& scored = known_[to][parents] = {score_.around(to, parents).gains};
        for (VertexId from; from < dag_.size(); ++from) {
          if (scored.gains[from] > scored.best_addition.gain && may_add(from, to, parents)) {
            scored.best_addition = {from, to, false, scored.gains[from]};
          }
        }
      }
    });
  }

  const Score& score_;
  const Knowledge& knowledge_;
  Dag dag_;
  std::vector<std::map<Parents, Scored>> known_;
  std::vector<const Scored*> current_;
  std::uint64_t hash_ = 0;
  std::set<std::uint64_t> visited_;
};

/// The child's parents with the next best few, if together they gain.
Parents with_several_more(const Score& score, const Knowledge& knowledge, const Ancestry& ancestry,
                          VertexId child, const Parents& parents) {
  constexpr int kMostAdded = 5;
  Parents more = parents;
  double gain = 0;
  for (int added = 0; added < kMostAdded && gain <= kLeastGain; ++added) {
    const std::vector<double> gains = score.around(child, more).gains;
    Move best;
    for (VertexId from; from < gains.size(); ++from) {
      if (gains[from] > best.gain + kLeastGain && knowledge.allows(from, child) &&
          !ancestry.leads(child, from) && !std::ranges::binary_search(more, from)) {
        best = {from, child, false, gains[from]};
      }
    }
    if (best.gain == kNoGain) break;
    gain += best.gain;
    more = toggled(std::move(more), best.from);
  }
  return gain > kLeastGain ? more : parents;
}

}  // namespace

Dag add_parents_together(const Score& score, const Knowledge& knowledge, Dag dag,
                         const Progress& progress) {
  Ancestry ancestry(dag);
  Dag proposed(dag.size());
  run_jobs(dag.size(), "adding parents", progress, [&](std::size_t child, const Progress&) {
    proposed[child] = with_several_more(score, knowledge, ancestry, VertexId(child), dag[child]);
  });
  for (VertexId child; child < dag.size(); ++child) {
    const auto closes_cycle = [&](VertexId parent) { return ancestry.leads(child, parent); };
    if (proposed[child] == dag[child] || std::ranges::any_of(proposed[child], closes_cycle))
      continue;
    dag[child] = proposed[child];
    ancestry = Ancestry(dag);
  }
  return dag;
}

Dag hill_climb(const Score& score, const Knowledge& knowledge, Dag start, std::size_t patience,
               const Progress& progress) {
  Reporter reporter(progress, "hill climbing");
  Climber climber(score, knowledge, std::move(start));
  Dag best = climber.dag();
  double above_best = 0;
  double steps = 0;
  for (std::size_t idle = 0;; ++steps) {
    const Move move = climber.best_move();
    above_best += move.gain;
    const bool is_higher = above_best > kLeastGain;
    if (move.gain == kNoGain || (!is_higher && idle >= patience))
      return idle ? best : climber.dag();
    if (!is_higher && idle == 0) best = climber.dag();
    climber.make(move);
    idle = is_higher ? 0 : idle + 1;
    if (is_higher) above_best = 0;
    reporter.report(steps / (steps + static_cast<double>(best.size())));
  }
}

Dag required_dag(const Knowledge& knowledge, std::span<const VertexId> order) {
  Dag dag(order.size());
  std::vector<bool> is_placed(order.size());
  for (const VertexId child : order) {
    std::ranges::copy_if(knowledge.required(child), std::back_inserter(dag[child]),
                         [&](VertexId parent) { return is_placed[parent]; });
    is_placed[child] = true;
  }
  return dag;
}

std::vector<VertexId> topological_order(const Dag& dag) {
  std::vector<VertexId> order;
  std::vector<std::size_t> parents_seen(dag.size());
  std::vector<VertexId> path;
  for (VertexId start; start < dag.size(); ++start) {
    for (path.push_back(start); !path.empty();) {
      const VertexId last = path.back();
      const std::size_t next = parents_seen[last]++;
      if (next < dag[last].size()) {
        path.push_back(dag[last][next]);
        continue;
      }
      if (next == dag[last].size()) order.push_back(last);
      path.pop_back();
    }
  }
  return order;
}

}  // namespace hyperdo::search
