#include "search/separator_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hyperdo::search {
namespace {

/// Steps to the next increasing choice of positions below `count`, using up the earlier ones first.
bool next_choice(std::span<std::size_t> chosen, std::size_t count) {
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (++chosen[i] < (i + 1 < chosen.size() ? chosen[i + 1] : count)) return true;
    chosen[i] = i;
  }
  return false;
}

}  // namespace

SeparatorSearch::SeparatorSearch(const IndependenceTests& tests, const Problem& problem,
                                 const PcOptions& options)
    : tests_(tests), problem_(problem), options_(options), log_alpha_(std::log(options.alpha)) {}

bool SeparatorSearch::is_set(VertexId vertex, std::size_t regime) const {
  return std::ranges::count(problem_.regimes[regime], vertex) > 0;
}

SeparatorSearch::Pair SeparatorSearch::pair(VertexId first, VertexId second) const {
  const auto ends_set = [&](std::size_t regime) {
    return int{is_set(first, regime)} + int{is_set(second, regime)};
  };
  double rows[3] = {};
  for (std::size_t regime = 0; regime < problem_.regimes.size(); ++regime) {
    rows[ends_set(regime)] += tests_.rows_in(regime);
  }
  const int most_set = 3 * rows[0] < rows[1] ? 1 : 0;
  Pair result{first, second, {}};
  for (std::size_t regime = 0; regime < problem_.regimes.size(); ++regime) {
    if (ends_set(regime) <= most_set) result.regimes.push_back(regime);
  }
  return result;
}

std::optional<double> SeparatorSearch::log_p(const Pair& pair,
                                             std::span<const VertexId> given) const {
  return tests_.log_p_value({pair.first, pair.second, given, pair.regimes}, log_alpha_);
}

double SeparatorSearch::dependence(const Pair& pair, std::span<const VertexId> given,
                                   double tries) const {
  const double level = log_alpha_ - std::log(tries);
  const auto found = tests_.log_p_value({pair.first, pair.second, given, pair.regimes}, level);
  return std::max(0.0, level - found.value_or(0));
}

SeparatorSearch::Outcome SeparatorSearch::search(const Pair& pair, std::span<const Vertices> pools,
                                                 std::size_t size, Want want,
                                                 const Progress& heartbeat) const {
  Outcome outcome;
  bool is_cut = false;
  std::vector<std::size_t> chosen(size);
  Vertices given(size);
  const auto holds_given = [&](const Vertices& pool) {
    return std::ranges::all_of(given, [&](VertexId v) { return std::ranges::count(pool, v) > 0; });
  };
  for (std::size_t i = 0; i < pools.size(); ++i) {
    std::iota(chosen.begin(), chosen.end(), 0);
    std::size_t tried = 0;
    for (bool more = size <= pools[i].size(); more; more = next_choice(chosen, pools[i].size())) {
      if (!options_.max_given && size > 1 && ++tried > kMostSetsTried) {
        is_cut = true;
        break;
      }
      std::ranges::transform(chosen, given.begin(), [&](std::size_t k) { return pools[i][k]; });
      if (std::ranges::any_of(pools.first(i), holds_given)) continue;
      heartbeat("", 0);
      outcome.had_sets = true;
      const std::optional<double> found = log_p(pair, given);
      if (!found) continue;
      outcome.was_informative = true;
      if (*found < log_alpha_ || (outcome.separator && outcome.separator->log_p >= *found))
        continue;
      outcome.separator = Separator{given, *found};
      if (want == Want::kFirst) return outcome;
    }
  }
  outcome.was_cut_short = is_cut && outcome.was_informative;
  return outcome;
}

std::optional<Separator> SeparatorSearch::smallest(const Pair& pair,
                                                   std::span<const Vertices> pools,
                                                   const Progress& heartbeat) const {
  for (std::size_t size = 0; size <= max_given(); ++size) {
    Outcome outcome = search(pair, pools, size, Want::kBest, heartbeat);
    if (outcome.separator || !outcome.was_informative) return std::move(outcome.separator);
  }
  return std::nullopt;
}

}  // namespace hyperdo::search
