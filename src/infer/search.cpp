#include "infer/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "infer/anneal.hpp"

namespace hyperdo {
namespace {

// Of the predicted run.
constexpr double kRestartShare = 0.1;
constexpr double kAnnealShare = 0.5;
/// How long to go on while every order tried is hopeless.
constexpr double kMostHopelessCycles = 1e9;

/// How long to search for a run of `cycles`. A run of hours is past the reach of any search, and
/// should be refused at once.
double budget_for(double cycles) { return cycles > 1e13 ? 4e7 : std::min(cycles, 1e9); }

}  // namespace

Ordering quick_ordering(const Network& network, Reporter& reporter) {
  std::minstd_rand unused;
  return greedy_ordering(network, Rule::kWeightedFill, kHopelessEntries, 0, unused, reporter);
}

std::optional<ContractionTree> search_tree(const Network& network, Ordering start, double passes,
                                           Reporter& reporter) {
  constexpr std::array kRules{Rule::kFill, Rule::kSize, Rule::kSweep, Rule::kWeightedFill};
  std::minstd_rand random;
  const double attempt_cycles = start.cycles;
  Ordering best = std::move(start);
  double spent = 0;
  for (std::size_t attempt = 0;; ++attempt) {
    const double budget = budget_for(kRestartShare * passes * best.entries);
    const bool untried_rules = attempt + 1 < kRules.size();
    if (spent + attempt_cycles > budget && (!untried_rules || best.entries <= 1e10)) break;
    if (std::isinf(best.entries) && spent + attempt_cycles > kMostHopelessCycles) break;
    reporter.report(std::min(1.0, spent / budget));
    Ordering next = greedy_ordering(network, kRules[attempt % kRules.size()],
                                    std::min(best.entries, kHopelessEntries),
                                    untried_rules ? 0 : uniform(random), random, reporter);
    spent += next.cycles;
    if (next.entries < best.entries) best = std::move(next);
  }
  if (std::isinf(best.entries)) return std::nullopt;

  ContractionTree tree = bucket_tree(network, best.variables);
  // Each round that helps shortens the run, and with it the time that is worth spending.
  const double overhead = 50 * static_cast<double>(tree.nodes.size());
  spent = 0;
  for (double cycles = tree.cycles();;) {
    const double budget = budget_for(kAnnealShare * passes * (cycles - overhead));
    const double round = std::min(budget - spent, std::max(budget / 4, spent));
    if (round < std::max({budget / 8, 4 * overhead, 2e4})) break;
    ContractionTree next = anneal(network, tree, round, random, reporter);
    spent += round;
    if (const double next_cycles = next.cycles(); next_cycles < cycles) {
      tree = std::move(next);
      cycles = next_cycles;
    }
  }
  return tree;
}

}  // namespace hyperdo
