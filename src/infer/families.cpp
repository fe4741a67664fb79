#include "infer/families.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <queue>
#include <utility>

#include "core/disjoint_sets.hpp"

namespace hyperdo {
namespace {

using Members = std::vector<std::uint32_t>;

// A group's estimated time. The first includes a share of planning.
constexpr double kFactorCycles = 600;
constexpr double kEntryCycles = 2;

/// The families in sets that share no variable. Small sets are lumped together, to be planned once.
std::vector<Members> independent_pieces(const Families& families) {
  constexpr std::size_t kSmall = 24;
  DisjointSets sets(families.size());
  for (std::uint32_t family = 0; family < families.size(); ++family) {
    for (const std::uint32_t parent : families.parents[family]) sets.join(family, parent);
  }
  const auto by_leader = Lists<std::uint32_t>::grouped(families.size(), [&](auto add) {
    for (std::uint32_t family = 0; family < families.size(); ++family)
      add(sets.first(family), family);
  });
  std::vector<Members> pieces(1);
  for (std::size_t leader = 0; leader < by_leader.size(); ++leader) {
    const auto members = by_leader[leader];
    Members& piece = members.size() < kSmall ? pieces.front() : pieces.emplace_back();
    piece.insert(piece.end(), members.begin(), members.end());
  }
  if (pieces.front().empty()) pieces.erase(pieces.begin());
  return pieces;
}

/// Some childless families, with all that their marginals depend on.
struct Group {
  Members sinks;
  Members members;
  Product product;
  Ordering ordering;
  double cycles = 0;
  /// The least cost known, by this group or by splitting it.
  double best_cycles = 0;
  std::size_t parent = 0;
  std::size_t first_half = 0;  // The second follows it. Zero until the group is split.
};

class Splitter {
 public:
  Splitter(const Families& families, Contractor& contractor)
      : families_(families), contractor_(contractor), marked_(families.size()) {}

  /// Groups that cover the piece, cheapest first.
  std::vector<Group> split(const Members& piece) {
    groups_.clear();
    std::priority_queue<std::pair<double, std::size_t>> costliest;
    add_group(sinks_of(piece), piece, 0);
    costliest.emplace(groups_[0].cycles, 0);
    for (double spent = 0; !costliest.empty();) {
      const std::size_t at = costliest.top().second;
      costliest.pop();
      const double price = 3 * groups_[at].ordering.cycles;
      if (spent + price > std::min(groups_[0].best_cycles / 2, 1e9)) break;
      if (groups_[at].sinks.size() < 2 || price > 2 * groups_[at].cycles) continue;
      spent += price;
      halve(at);
      for (const std::size_t half : {groups_.size() - 2, groups_.size() - 1}) {
        costliest.emplace(groups_[half].cycles, half);
      }
    }
    std::vector<Group> chosen;
    for (std::vector<std::size_t> stack{0}; !stack.empty();) {
      Group& group = groups_[stack.back()];
      stack.pop_back();
      if (group.best_cycles < group.cycles) {
        stack.insert(stack.end(), {group.first_half, group.first_half + 1});
      } else {
        chosen.push_back(std::move(group));
      }
    }
    std::ranges::stable_sort(chosen, {}, &Group::cycles);
    return chosen;
  }

 private:
  void mark_parents(std::uint32_t family) {
    for (const std::uint32_t parent : families_.parents[family]) marked_[parent] = stamp_;
  }

  Members sinks_of(const Members& piece) {
    ++stamp_;
    for (const std::uint32_t family : piece) mark_parents(family);
    Members sinks;
    std::ranges::copy_if(piece, std::back_inserter(sinks), [&](std::uint32_t family) {
      return marked_[family] != stamp_ && !families_.bears_evidence[family];
    });
    return sinks;
  }

  /// Those of `candidates` that bear evidence or are ancestors of `sinks`.
  Members needed_by(const Members& sinks, const Members& candidates) {
    ++stamp_;
    for (const std::uint32_t sink : sinks) marked_[sink] = stamp_;
    Members needed;
    for (auto family = candidates.rbegin(); family != candidates.rend(); ++family) {
      if (marked_[*family] != stamp_ && !families_.bears_evidence[*family]) continue;
      mark_parents(*family);
      needed.push_back(*family);
    }
    std::ranges::reverse(needed);
    return needed;
  }

  void add_group(Members sinks, Members members, std::size_t parent) {
    Product product = contractor_.product_of(families_.factors_of(members));
    Ordering ordering = contractor_.first_ordering(product);
    const double cycles = kFactorCycles * static_cast<double>(product.factors.size()) +
                          kEntryCycles * ordering.entries;
    groups_.push_back({std::move(sinks), std::move(members), std::move(product),
                       std::move(ordering), cycles, cycles, parent});
  }

  /// Neighbours in the order tend to share ancestors, so each half keeps them together.
  void halve(std::size_t at) {
    groups_[at].first_half = groups_.size();
    std::array<Members, 2> halves;
    const std::size_t count = groups_[at].sinks.size();
    for (std::size_t i = 0; i < count; ++i) halves[2 * i / count].push_back(groups_[at].sinks[i]);
    for (Members& sinks : halves) {
      Members members = needed_by(sinks, groups_[at].members);
      add_group(std::move(sinks), std::move(members), at);
    }
    for (;; at = groups_[at].parent) {
      Group& group = groups_[at];
      group.best_cycles = std::min(group.cycles, groups_[group.first_half].best_cycles +
                                                     groups_[group.first_half + 1].best_cycles);
      if (at == 0) return;
    }
  }

  const Families& families_;
  Contractor& contractor_;
  std::vector<std::uint32_t> marked_;
  std::uint32_t stamp_ = 0;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Factor> Families::factors_of(std::span<const std::uint32_t> families) const {
  std::vector<Factor> chosen;
  chosen.reserve(families.size());
  for (const std::uint32_t family : families) {
    for (const Factor& factor : factors[family]) chosen.push_back(factor);
  }
  return chosen;
}

std::vector<TensorId> plan_marginals(const Families& families, Contractor& contractor,
                                     std::span<TensorId> marginals) {
  std::vector<TensorId> total;
  std::vector<bool> served(families.size());
  std::vector<std::uint32_t> wanted;
  Splitter splitter(families, contractor);
  for (const Members& piece : independent_pieces(families)) {
    bool is_first = true;
    for (Group& group : splitter.split(piece)) {
      wanted.clear();
      for (const std::uint32_t family : group.members) {
        if (served[family]) continue;
        served[family] = true;
        std::ranges::copy(families.targets[family], std::back_inserter(wanted));
      }
      const std::vector<TensorId> sum = contractor.sum_with_marginals(
          group.product, std::move(group.ordering), wanted, marginals);
      // Every group of a piece has the same sum.
      if (std::exchange(is_first, false)) total.insert(total.end(), sum.begin(), sum.end());
    }
  }
  return total;
}

}  // namespace hyperdo
