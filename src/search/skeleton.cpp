#include "search/skeleton.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/jobs.hpp"

namespace hyperdo::search {

Skeleton::Skeleton(const SeparatorSearch& search)
    : search_(search),
      neighbours_(search.variable_count()),
      arguments_(neighbours_.size()),
      associations_(neighbours_.size() * (neighbours_.size() - 1) / 2),
      is_associated_(associations_.size()) {
  test_pairs();
  std::vector<Edge> open = edges();
  std::erase_if(open, [&](Edge edge) {
    return std::isinf(association(edge.first, edge.second)) ||
           search.problem().knowledge.requires_adjacency(edge.first, edge.second);
  });
  if (search.max_given() == 0) return;
  thin_crowds(open);
  open = thin(open, 1);
  find_functions();
  set_aside_redundant(open);
  thin_from(std::move(open), 2);
  for (open = restore_needed(); !open.empty(); open = restore_needed()) thin_from(open, 1);
}

/// Where a vertex has many neighbours, its closest few separate it from most of the others, at a
/// small part of the cost of trying them all.
void Skeleton::thin_crowds(std::vector<Edge>& open) {
  constexpr std::size_t kCrowd = 32;
  constexpr std::size_t kClosest = 6;
  for (std::size_t size = 1; size <= std::min<std::size_t>(3, search_.max_given()); ++size) {
    std::vector<Edge> crowded = open;
    std::erase_if(crowded, [&](Edge edge) {
      return std::max(neighbours_[edge.first].size(), neighbours_[edge.second].size()) <= kCrowd;
    });
    if (crowded.empty()) return;
    thin(crowded, size, kClosest);
    std::erase_if(open, [&](Edge edge) { return !adjacent(edge.first, edge.second); });
  }
}

void Skeleton::thin_from(std::vector<Edge> open, std::size_t size) {
  for (; size <= search_.max_given() && !open.empty(); ++size) open = thin(open, size);
}

void Skeleton::find_functions() {
  run_jobs(neighbours_.size(), "finding functions", search_.options().progress,
           [&](std::size_t vertex, const Progress&) {
             for (const VertexId other : neighbours_[vertex]) {
               if (search_.tests().determines(other, VertexId(vertex)))
                 arguments_[vertex].push_back(other);
             }
           });
  std::vector<bool> is_copy(arguments_.size());
  for (VertexId vertex; vertex < arguments_.size(); ++vertex) {
    is_copy[vertex] = std::ranges::any_of(arguments_[vertex], [&](VertexId other) {
      return other < vertex && std::ranges::binary_search(arguments_[other], vertex);
    });
  }
  for (Vertices& arguments : arguments_)
    std::erase_if(arguments, [&](VertexId v) { return is_copy[v]; });
}

std::optional<VertexId> Skeleton::stand_in(VertexId function, VertexId other) const {
  const Knowledge& knowledge = search_.problem().knowledge;
  if (knowledge.requires_adjacency(function, other)) return std::nullopt;
  for (const VertexId argument : arguments_[function]) {
    if (adjacent(argument, function) && adjacent(argument, other) &&
        (knowledge.allows(argument, other) || !knowledge.allows(function, other))) {
      return argument;
    }
  }
  return std::nullopt;
}

void Skeleton::set_aside_redundant(std::vector<Edge>& open) {
  for (VertexId function; function < neighbours_.size(); ++function) {
    for (const VertexId other : neighbours_[function]) {
      const auto argument = stand_in(function, other);
      if (argument && separators_.emplace(place(function, other), Separator{{*argument}}).second) {
        redundant_.push_back({function, other});
      }
    }
  }
  drop_separated();
  std::erase_if(open, [&](Edge edge) { return !adjacent(edge.first, edge.second); });
}

std::vector<Edge> Skeleton::restore_needed() {
  std::vector<Edge> needed;
  std::erase_if(redundant_, [&](Edge edge) {
    if (stand_in(edge.first, edge.second) || stand_in(edge.second, edge.first)) return false;
    needed.push_back(edge);
    return true;
  });
  for (const auto [a, b] : needed) {
    separators_.erase(place(a, b));
    neighbours_[a].insert(std::ranges::lower_bound(neighbours_[a], b), b);
    neighbours_[b].insert(std::ranges::lower_bound(neighbours_[b], a), a);
  }
  return needed;
}

void Skeleton::drop_separated() {
  for (VertexId a; a < neighbours_.size(); ++a) {
    std::erase_if(neighbours_[a], [&](VertexId b) { return separators_.contains(place(a, b)); });
  }
}

void Skeleton::test_pairs() {
  const std::size_t count = neighbours_.size();
  run_jobs(count, "testing pairs", search_.options().progress,
           [&](std::size_t job, const Progress& heartbeat) {
             const VertexId a(job);
             for (VertexId b(job + 1); b < count; ++b) {
               heartbeat("", 0);
               const double log_p = search_.log_p(search_.pair(a, b), {}).value_or(-HUGE_VAL);
               associations_[place(a, b)] = static_cast<float>(-log_p);
               is_associated_[place(a, b)] = log_p < search_.log_alpha() ? 1 : 0;
             }
           });
  const Knowledge& knowledge = search_.problem().knowledge;
  for (VertexId a; a < count; ++a) {
    for (VertexId b; b < a; ++b) {
      if (!knowledge.allows_adjacency(a, b)) continue;
      if (!is_associated(a, b) && !knowledge.requires_adjacency(a, b)) continue;
      neighbours_[a].push_back(b);
      neighbours_[b].push_back(a);
    }
  }
}

std::vector<Edge> Skeleton::thin(const std::vector<Edge>& open, std::size_t size,
                                 std::size_t most) {
  const Progress& progress = search_.options().progress;
  const std::string stage = fmt::format("testing pairs given {} more", size);
  std::vector<Surroundings> around(neighbours_.size());
  run_jobs(around.size(), stage, progress, [&](std::size_t vertex, const Progress&) {
    const Vertices& all = neighbours_[vertex];
    auto& [closest, branch_of] = around[vertex];
    closest.resize(all.size());
    std::iota(closest.begin(), closest.end(), 0);
    std::ranges::stable_sort(closest, std::greater(),
                             [&](std::size_t i) { return association(VertexId(vertex), all[i]); });
    branch_of.resize(all.size());
    if (!search_.options().finds_chain_graph && all.size() > size) {
      branch_of = branches(VertexId(vertex));
    }
  });
  std::vector<SeparatorSearch::Outcome> outcomes(open.size());
  run_jobs(open.size(), stage, progress, [&](std::size_t i, const Progress& heartbeat) {
    const auto [a, b] = open[i];
    std::array pools{pool(a, b, around[a], most), pool(b, a, around[b], most)};
    const auto extent = [&](VertexId near, const Vertices& members) {
      double total = 0;
      for (const VertexId member : members) total += association(near, member);
      return std::pair(members.size(), total);
    };
    if (extent(b, pools[1]) < extent(a, pools[0])) std::swap(pools[0], pools[1]);
    outcomes[i] =
        search_.search(search_.pair(a, b), pools, size, SeparatorSearch::Want::kFirst, heartbeat);
  });

  std::vector<Edge> left;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (std::optional<Separator>& found = outcomes[i].separator) {
      separators_.emplace(place(open[i].first, open[i].second), std::move(*found));
    } else if (outcomes[i].was_informative) {
      left.push_back(open[i]);
      if (outcomes[i].was_cut_short) cut_short_.insert(place(open[i].first, open[i].second));
    } else if (size == 1 && most == SIZE_MAX && outcomes[i].had_sets) {
      never_conditioned_.insert(place(open[i].first, open[i].second));
    }
  }
  drop_separated();
  return left;
}

std::vector<std::size_t> Skeleton::branches(VertexId vertex) const {
  const Vertices& starts = neighbours_[vertex];
  // Each part is numbered by its first start, from one.
  std::vector<std::size_t> part_of(neighbours_.size());
  part_of[vertex] = starts.size() + 1;
  std::size_t unreached = starts.size();
  std::vector<std::size_t> result;
  for (const VertexId start : starts) {
    Vertices queue;
    const auto reach = [&](VertexId next) {
      if (part_of[next] != 0) return;
      part_of[next] = result.size() + 1;
      queue.push_back(next);
      unreached -= adjacent(vertex, next) ? 1 : 0;
    };
    reach(start);
    for (std::size_t i = 0; i < queue.size() && unreached > 0; ++i) {
      std::ranges::for_each(neighbours_[queue[i]], reach);
    }
    result.push_back(part_of[start]);
  }
  return result;
}

Vertices Skeleton::pool(VertexId near, VertexId far, const Surroundings& around,
                        std::size_t most) const {
  // In a DAG, each member of a minimal separator lies on a path between the two. Not so in a chain
  // graph, where z -> near -- w <- far needs z.
  const Vertices& all = neighbours_[near];
  const std::size_t branch = around.branch_of[std::ranges::lower_bound(all, far) - all.begin()];
  std::vector<std::pair<double, VertexId>> ranked;
  for (const std::size_t i : around.closest) {
    if (ranked.size() == most) break;
    if (all[i] != far && around.branch_of[i] == branch &&
        search_.problem().knowledge.allows(all[i], near)) {
      ranked.emplace_back(-std::min(association(all[i], near), association(all[i], far)), all[i]);
    }
  }
  // A function that was set aside may yet take its argument's place.
  for (const auto [function, other] : redundant_) {
    if (other == near && std::ranges::count(arguments_[function], far) > 0) {
      ranked.emplace_back(-HUGE_VAL, function);
    }
  }
  std::ranges::sort(ranked);
  Vertices result;
  for (const auto& [rank, vertex] : ranked) result.push_back(vertex);
  return result;
}

Vertices Skeleton::influences(VertexId vertex) const {
  Vertices result = neighbours_[vertex];
  std::erase_if(result, [&](VertexId v) { return !search_.problem().knowledge.allows(v, vertex); });
  return result;
}

bool Skeleton::is_untested(VertexId a, VertexId b) const {
  return std::isinf(association(a, b)) || never_conditioned_.contains(place(a, b));
}

bool Skeleton::adjacent(VertexId a, VertexId b) const {
  return std::ranges::binary_search(neighbours_[a], b);
}

std::vector<Edge> Skeleton::edges() const {
  std::vector<Edge> result;
  for (VertexId a; a < neighbours_.size(); ++a) {
    for (const VertexId b : neighbours_[a]) {
      if (a < b) result.push_back({a, b});
    }
  }
  return result;
}

std::optional<Vertices> Skeleton::separator(VertexId a, VertexId b, SeparatorSearch::Want want,
                                            const Progress& heartbeat) const {
  if (!is_associated(a, b)) return Vertices();
  const auto known = separators_.find(place(a, b));
  const bool is_known = known != separators_.end();
  if (is_known && want == SeparatorSearch::Want::kFirst) return known->second.given;

  const std::array pools{influences(a), influences(b)};
  const SeparatorSearch::Pair pair = search_.pair(a, b);
  std::optional<Separator> best =
      is_known ? search_.search(pair, pools, known->second.given.size(), want, heartbeat).separator
               : search_.smallest(pair, pools, heartbeat);
  if (is_known && (!best || best->log_p < known->second.log_p)) best = known->second;
  return best ? std::optional(std::move(best->given)) : std::nullopt;
}

}  // namespace hyperdo::search
