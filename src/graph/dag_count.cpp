#include <fmt/core.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <numeric>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "graph/clique_forest.hpp"
#include "graph/mixed_graph.hpp"
#include "graph/orientation.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/pattern.hpp"

namespace hyperdo {
namespace {

using Count = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                            boost::multiprecision::et_off>;

/// The most DAGs, times their edges, to list where no formula applies.
constexpr std::size_t kMostListedEdges = 2'000'000;

/// Counts the orientations of a chordal graph that have no cycle or immorality, by clique-picking
/// (Wienöbst, Bannach and Liśkiewicz 2021). Each orientation starts with some maximal clique K,
/// which leaves independent subproblems, so the count is the sum over K of orders(K) weight(K):
/// the orders of K that no clique nearer the root accounts for, times the subproblems' counts.
///
/// Every subproblem is a flower: for a separator S, a subtree joined by separators larger than S,
/// less the vertices of S. Give each step of the tree, into clique B across S, the ratio
/// count(F) / weight of B within F, where F is B's flower for S. Then weight(K) is the product of
/// the ratios of all steps away from K. The next clique's differs in one step, so a flower takes
/// one walk, where the published method takes one for each clique.
class CliquePicking {
 public:
  explicit CliquePicking(CliqueForest forest)
      : forest_(std::move(forest)), ratios_(2 * forest_.sizes.size()) {
    steps_ = Lists<std::size_t>::grouped(forest_.sizes.size(), [&](auto add) {
      for (std::size_t step = 0; step < ratios_.size(); ++step) {
        if (!separator(step).empty()) add(target(step ^ 1U), step);
      }
    });
    for (const std::size_t size : forest_.sizes) {
      while (factorials_.size() <= size) {
        factorials_.push_back(factorials_.back() * factorials_.size());
      }
    }
  }

  /// One count for each connected component.
  std::vector<Count> run(Reporter& reporter) {
    std::vector<std::size_t> steps(ratios_.size());
    std::iota(steps.begin(), steps.end(), 0);
    std::ranges::sort(steps, std::greater{}, [&](auto step) { return separator(step).size(); });
    std::vector<Count> counts;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const std::size_t step = steps[i];
      const bool is_root = separator(step).empty();
      if (is_root ? step % 2 == 1 : ratios_[step].over != 0) continue;
      const double done = static_cast<double>(i) / static_cast<double>(steps.size());
      Count count = count_flower(step, [&] { reporter.report(done); });
      if (is_root) counts.push_back(std::move(count));
    }
    return counts;
  }

 private:
  struct Ratio {
    Count over;  // Zero until it is known.
    Count under;
  };

  /// A separator on the way from a flower's first clique that lies within the current one. Orders
  /// that start with it are counted at an earlier clique. Such separators are nested.
  struct Prefix {
    std::span<const VertexId> vertices;
    std::size_t inner;  // The next smaller one, as a position in `prefixes_`.
    Count orders;
  };

  /// Step 2c enters clique c from its parent, and step 2c + 1 goes back.
  std::size_t target(std::size_t step) const {
    return step % 2 == 0 ? step / 2 : forest_.parents[step / 2];
  }
  std::span<const VertexId> separator(std::size_t step) const {
    return forest_.separators[step / 2];
  }
  static bool is_within(std::span<const VertexId> small, std::span<const VertexId> large) {
    return small.size() < large.size() &&
           std::includes(large.begin(), large.end(), small.begin(), small.end());
  }

  /// The steps of a depth-first tour of the flower that `entry` enters, there and back.
  std::vector<std::size_t> tour(std::size_t entry) const {
    std::vector<std::size_t> taken;
    std::vector<std::pair<std::size_t, std::size_t>> path{{entry, 0}};
    while (!path.empty()) {
      const std::size_t arrival = path.back().first;
      const auto onward = steps_[target(arrival)];
      if (path.back().second == onward.size()) {
        path.pop_back();
        if (!path.empty()) taken.push_back(arrival ^ 1U);
        continue;
      }
      const std::size_t step = onward[path.back().second++];
      if (step == (arrival ^ 1U) || !is_within(separator(entry), separator(step))) continue;
      taken.push_back(step);
      path.emplace_back(step, 0);
    }
    return taken;
  }

  /// The orders of a set of `size` vertices that start with none of the prefixes from `prefix` in.
  /// The flower's own separator, prefix 0, is left out of all of them.
  Count orders(std::size_t size, std::size_t prefix) const {
    Count count = factorials_[size - prefixes_[0].vertices.size()];
    for (; prefix != 0; prefix = prefixes_[prefix].inner) {
      count -= prefixes_[prefix].orders * factorials_[size - prefixes_[prefix].vertices.size()];
    }
    return count;
  }

  std::size_t add_prefix(std::span<const VertexId> vertices, std::size_t inner) {
    while (!is_within(prefixes_[inner].vertices, vertices)) inner = prefixes_[inner].inner;
    prefixes_.push_back({vertices, inner, orders(vertices.size(), inner)});
    return prefixes_.size() - 1;
  }

  static void scale(Count& value, const Count& over, const Count& under) {
    if (over == under) return;
    value *= over;
    value /= under;
  }

  /// Calls `visit(step, is_first_visit)` for each step of a tour.
  template <class Visit>
  void walk(std::span<const std::size_t> steps, Visit visit) const {
    std::vector<std::size_t> path;
    for (const std::size_t step : steps) {
      const bool is_return = !path.empty() && path.back() == (step ^ 1U);
      is_return ? path.pop_back() : path.push_back(step);
      visit(step, !is_return);
    }
  }

  void move(Count& weight, std::size_t step) const {
    const Ratio& lost = ratios_[step];
    const Ratio& gained = ratios_[step ^ 1U];
    scale(weight, gained.over * lost.under, gained.under * lost.over);
  }

  /// Sets the ratio of each step that enters the flower at `clique`, across its separator.
  void set_ratios(std::size_t clique, const Count& count, const Count& weight) {
    const auto own = prefixes_[0].vertices;
    Ratio ratio;
    for (const std::size_t step : steps_[clique]) {
      if (!std::ranges::equal(separator(step), own)) continue;
      if (ratio.over == 0) {
        const Count common = gcd(count, weight);
        ratio = {count / common, weight / common};
      }
      ratios_[step ^ 1U] = ratio;
    }
  }

  /// Needs the ratios of all steps with larger separators.
  template <class Tick>
  Count count_flower(std::size_t entry, Tick tick) {
    const std::vector<std::size_t> steps = tour(entry);
    // On the way back, the steps beyond have already supplied each divisor.
    Count weight = 1;
    walk(steps, [&](std::size_t step, bool is_first_visit) {
      if (!is_first_visit) scale(weight, ratios_[step ^ 1U].over, ratios_[step ^ 1U].under);
      tick();
    });

    prefixes_.assign(1, {separator(entry), 0, 0});
    std::vector<std::size_t> path{0};
    Count count = weight * orders(forest_.sizes[target(entry)], 0);
    walk(steps, [&](std::size_t step, bool is_first_visit) {
      move(weight, step);
      tick();
      is_first_visit ? path.push_back(add_prefix(separator(step), path.back())) : path.pop_back();
      if (is_first_visit) count += weight * orders(forest_.sizes[target(step)], path.back());
    });
    if (separator(entry).empty()) return count;

    set_ratios(target(entry), count, weight);
    walk(steps, [&](std::size_t step, bool is_first_visit) {
      move(weight, step);
      tick();
      if (is_first_visit) set_ratios(target(step), count, weight);
    });
    return count;
  }

  CliqueForest forest_;
  Lists<std::size_t> steps_;  // By the clique that they leave.
  std::vector<Ratio> ratios_;
  std::vector<Count> factorials_{1};
  std::vector<Prefix> prefixes_;
};

/// Lists the extensions of the part of `graph` on `members`, which are in increasing order.
Count count_by_listing(const MixedGraph& graph, std::span<const VertexId> members,
                       const Names& names, Reporter& reporter) {
  std::vector<Edge> arrows;
  std::vector<Edge> undirected;
  for (VertexId from; from < members.size(); ++from) {
    for (const HalfEdge& link : graph.links(members[from])) {
      const auto found = std::lower_bound(members.begin(), members.end(), link.other);
      if (found == members.end() || *found != link.other) continue;
      const VertexId to(found - members.begin());
      if (graph.mark(link) == EdgeMark::kOut) arrows.push_back({from, to});
      if (!graph.is_directed(link.edge) && from < to) undirected.push_back({from, to});
    }
  }
  const std::size_t most = kMostListedEdges / (arrows.size() + undirected.size());
  std::size_t count = 0;
  for (Extensions dags({members.size(), arrows, undirected}, {}); dags.advance({}); ++count) {
    if (count > most) {
      throw LimitError(fmt::format(
          "the arrows among {} are not those of a CPDAG, so their DAGs must be listed to be "
          "counted, and there are more than {}; count the CPDAG's instead",
          listed(names, members), most));
    }
    reporter.report(static_cast<double>(count) / static_cast<double>(most + 1));
  }
  return count;
}

/// In pairs, so that few of the products are long.
Count product_of_counts(std::vector<Count> factors) {
  for (std::size_t gap = 1; gap < factors.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < factors.size(); i += 2 * gap) factors[i] *= factors[i + gap];
  }
  return factors.empty() ? 1 : factors[0];
}

}  // namespace

std::string count_dags(const Pattern& pattern, const Progress& progress) {
  const std::size_t size = pattern.names().size();
  MixedGraph graph(size, pattern.arrows(), pattern.undirected());
  const auto order = extension_order(graph, progress);
  if (!order) return "0";
  close_under_meek_rules(graph, *order, progress);

  // The parts that undirected edges connect are now directed independently of one another.
  std::vector<Edge> undirected = graph.undirected();
  DisjointSets parts(size);
  for (const auto [a, b] : undirected) parts.join(a, b);
  std::vector<bool> has_arrow(size);
  for (const auto [a, b] : graph.arrows()) {
    if (parts.first(a) == parts.first(b)) has_arrow[parts.first(a)] = true;
  }
  std::erase_if(undirected, [&](Edge edge) { return has_arrow[parts.first(edge.first)]; });

  Reporter reporter(progress, "counting DAGs");
  const auto neighbours = MixedGraph(size, {}, undirected).ends(EdgeMark::kUndirected);
  std::vector<Count> counts = CliquePicking(clique_forest(neighbours)).run(reporter);
  const auto members = Lists<VertexId>::grouped(size, [&](auto add) {
    for (VertexId vertex; vertex < size; ++vertex) add(parts.first(vertex), vertex);
  });
  for (std::size_t part = 0; part < size; ++part) {
    if (!has_arrow[part]) continue;
    counts.push_back(count_by_listing(graph, members[part], pattern.names(), reporter));
  }
  return product_of_counts(std::move(counts)).str();
}

}  // namespace hyperdo
