#include "learn/noisy_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "hyperdo/core/lists.hpp"
#include "learn/minimise.hpp"

namespace hyperdo {
namespace {

constexpr double kLeastLink = 1e-300;

double prior_draws(const NoisyLayout& layout, double prior) {
  return prior / static_cast<double>(layout.free_rows.size() * layout.width);
}

/// The links with each free row in proportion to `weights`, and uniform where those are zero.
Estimate links_in_proportion(const NoisyLayout& layout, std::span<const double> weights) {
  Estimate estimate{{layout.uniform}};
  std::vector<double>& links = estimate.tables[0];
  for (const std::size_t row : layout.free_rows) {
    const auto own = weights.subspan(row * layout.width, layout.width);
    const double total = std::reduce(own.begin(), own.end());
    for (std::size_t state = 0; total > 0 && state < layout.width; ++state) {
      links[row * layout.width + state] = own[state] / total;
    }
    const auto log_at = [&](std::size_t level) {
      return std::log(std::max(links[layout.entry(row, level)], 1e-15));
    };
    for (std::size_t level = 1; level < layout.width; ++level) {
      estimate.parameters.push_back(log_at(level) - log_at(0));
    }
  }
  return estimate;
}

/// The effect is at a level if no link draws more, and not all draw less.
class NoisyLikelihood {
 public:
  NoisyLikelihood(const FittedComponent& component, const Statistics& statistics)
      : layout_(*component.noisy), statistics_(statistics) {
    const Rows& rows = statistics.rows;
    const std::size_t leak = layout_.free_rows.back();
    std::vector<bool> is_free(leak + 1);
    for (const std::size_t row : layout_.free_rows) is_free[row] = true;
    acting_ = Lists<std::uint32_t>::grouped(rows.size, [&](auto add) {
      const std::vector<Code>& effects = rows.columns.back();
      const auto acts = [&](std::size_t row, std::size_t link) {
        add(row, static_cast<std::uint32_t>(link * layout_.width + effects[row]));
      };
      std::size_t first = 0;
      for (std::size_t v = 0; v < component.first_member; first += component.sizes[v++]) {
        for (std::size_t row = 0; row < rows.size; ++row) {
          if (is_free[first + rows.columns[v][row]]) acts(row, first + rows.columns[v][row]);
        }
      }
      for (std::size_t row = 0; row < rows.size; ++row) acts(row, leak);
    });
  }

  double cycles() const {
    return static_cast<double>(6 * acting_.values().size() + 80 * acting_.size() +
                               100 * layout_.uniform.size());
  }

  /// Each row of the causes' links counts once for each data row in which it acts.
  std::vector<double> uses() const {
    std::vector<double> counts(layout_.uniform.size() / layout_.width);
    for (std::size_t row = 0; row < acting_.size(); ++row) {
      for (const std::uint32_t at : acting_[row]) {
        counts[at / layout_.width] += statistics_.rows.weights[row];
      }
    }
    for (std::size_t at = 0; at < layout_.uniform.size(); ++at) {
      counts[at / layout_.width] += statistics_.margins[0][at];
    }
    return counts;
  }

  double operator()(const Tables& logs, Tables& residuals) const {
    std::vector<Entry> entries(logs[0].size());
    for (const std::size_t row : layout_.free_rows) prepare(row, logs[0], entries);
    double total = 0;
    for (std::size_t row = 0; row < acting_.size(); ++row) {
      double log_no_more = 0;
      double log_all_less = 0;
      for (const std::uint32_t at : acting_[row]) {
        log_no_more += entries[at].log_no_more;
        log_all_less += entries[at].log_less;
      }
      const double weight = statistics_.rows.weights[row];
      const double reached = -std::expm1(log_all_less);
      const double excess = weight * std::exp(log_all_less) / reached;
      total += weight * (log_no_more + std::log(reached));
      for (const std::uint32_t at : acting_[row]) {
        entries[at].weight += weight;
        entries[at].excess += excess;
      }
    }
    residuals.assign(1, std::vector<double>(entries.size()));
    for (const std::size_t row : layout_.free_rows) total += finish(row, entries, residuals[0]);
    return total;
  }

 private:
  /// One link at one level.
  struct Entry {
    double chance = 0;
    double log_no_more = 0;
    /// That it draws less, given that it draws no more.
    double log_less = 0;
    /// Of the rows at this level in which it acts, and the same times the odds that all draw less.
    double weight = 0;
    double excess = 0;
  };

  void prepare(std::size_t row, std::span<const double> logs, std::span<Entry> entries) const {
    const double peak = std::ranges::max(logs.subspan(row * layout_.width, layout_.width));
    double less = 0;
    for (std::size_t level = 0; level < layout_.width; ++level) {
      const std::size_t at = layout_.entry(row, level);
      const double chance = entries[at].chance = std::max(std::exp(logs[at] - peak), kLeastLink);
      entries[at].log_less =
          level == 0 ? -std::numeric_limits<double>::infinity() : -std::log1p(chance / less);
      less += chance;
    }
    double log_no_more = 0;
    for (std::size_t level = layout_.width; level-- > 0;) {
      Entry& entry = entries[layout_.entry(row, level)];
      entry.chance /= less;
      entry.log_no_more = std::exchange(log_no_more, log_no_more + entry.log_less);
    }
  }

  /// Sets a link's residuals, and returns the log-likelihood of its draws in incomplete rows.
  double finish(std::size_t row, std::span<const Entry> entries,
                std::span<double> residuals) const {
    double log_likelihood = 0;
    double draws = 0;
    double weaker = 0;  // Draws that are known to be below the levels passed so far.
    for (std::size_t level = layout_.width; level-- > 0;) {
      const std::size_t at = layout_.entry(row, level);
      const Entry& entry = entries[at];
      const double counted = statistics_.margins[0][at];
      const double open = weaker + entry.weight + entry.excess;
      residuals[at] = counted - open * std::expm1(entry.log_less);
      weaker = open * std::exp(entry.log_less) - entry.excess;
      draws += counted + entry.weight;
      log_likelihood += counted * std::log(entry.chance);
    }
    for (std::size_t at = row * layout_.width; at < (row + 1) * layout_.width; ++at) {
      residuals[at] -= draws * entries[at].chance;
    }
    return log_likelihood;
  }

  const NoisyLayout& layout_;
  const Statistics& statistics_;
  /// For each data row, the entries at its effect's state of the links that act in it.
  Lists<std::uint32_t> acting_;
};

/// The log posterior of links, and its derivatives by their logs before they are normalised.
double noisy_posterior(const NoisyLayout& layout, const Objective& objective, double prior,
                       const Tables& links, Tables& residuals) {
  double value = objective.evaluate(logs_of(links), residuals);
  const double extra = prior_draws(layout, prior);
  for (const std::size_t row : layout.free_rows) {
    for (std::size_t at = row * layout.width; at < (row + 1) * layout.width; ++at) {
      value += extra * std::log(std::max(links[0][at], kLeastLink));
      residuals[0][at] += extra * (1 - static_cast<double>(layout.width) * links[0][at]);
    }
  }
  return value;
}

/// Searches over the square roots of the links' expected draws. The curvature is then alike in all
/// directions, and a link of zero is an ordinary point, which the search reaches.
Estimate search_links(const FittedComponent& component, const Statistics& statistics, double prior,
                      const Estimate& start, double slack, const Progress& progress) {
  const NoisyLayout& layout = *component.noisy;
  const NoisyLikelihood likelihood(component, statistics);
  const Objective objective{std::cref(likelihood)};
  const std::vector<double> uses = likelihood.uses();
  // The search's first step has length one, and should not leap over a small root.
  constexpr double kScale = 100;
  std::vector<std::size_t> places;
  std::vector<double> roots;
  for (const std::size_t row : layout.free_rows) {
    for (std::size_t at = row * layout.width; at < (row + 1) * layout.width; ++at) {
      // Zero has no slope, so a fresh search starts away from it.
      const double least = slack > 0 ? 1e-14 : 1e-4;
      places.push_back(at);
      roots.push_back(kScale * std::sqrt((uses[row] + 1) * std::max(start.tables[0][at], least)));
    }
  }
  const auto estimate_of = [&](std::span<const double> x) {
    std::vector<double> squares(layout.uniform.size());
    for (std::size_t i = 0; i < x.size(); ++i) squares[places[i]] = x[i] * x[i];
    return links_in_proportion(layout, squares);
  };
  Reporter reporter(progress, "fitting");
  const Differentiable loss = [&](std::span<const double> x, std::span<double> gradient) {
    reporter.report(0);
    Tables residuals;
    const double value =
        noisy_posterior(layout, objective, prior, estimate_of(x).tables, residuals);
    for (std::size_t i = 0; i < x.size(); ++i) {
      gradient[i] = x[i] == 0 ? 0 : -2 * residuals[0][places[i]] / x[i];
    }
    return -value;
  };
  // Slopes are in standard errors.
  const double root_rows = std::sqrt(statistics.total());
  const double enough = std::max(1e-7, slack / root_rows);
  const double slope = kScale * minimise(loss, roots, enough / kScale);
  Estimate estimate = estimate_of(roots);
  estimate.converged = slope <= std::max({enough, 1e-3, 1e-5 * root_rows});
  return estimate;
}

}  // namespace

void add_draws(const NoisyChain& chain, const Tables& margins, std::span<const double> links,
               std::span<double> draws) {
  const std::size_t width = chain.width;
  const NoisyChain::Step& leak = chain.steps.front();
  for (std::size_t state = 0; state < width; ++state) {
    draws[leak.first_row * width + state] += margins[leak.edge][state];
  }
  for (const NoisyChain::Step& step : std::span(chain.steps).subspan(1)) {
    for (std::size_t row = 0; row < step.row_count; ++row) {
      const auto at = [&](std::size_t level) {
        return (step.first_row + row) * width + chain.state_at(level);
      };
      const auto margin = [&](std::size_t before, std::size_t after) {
        return margins[step.edge][(chain.state_at(before) * step.row_count + row) * width +
                                  chain.state_at(after)];
      };
      // A step that rises shows its draw. One that stays drew any state up to its level.
      double no_more = 0;
      for (std::size_t level = 0; level < width; ++level) {
        no_more += links[at(level)];
        for (std::size_t lower = 0; lower <= level && no_more > 0; ++lower) {
          draws[at(lower)] += margin(level, level) * (links[at(lower)] / no_more);
          if (lower < level) draws[at(level)] += margin(lower, level);
        }
      }
    }
  }
}

Objective noisy_objective(const FittedComponent& component, const Statistics& statistics) {
  NoisyLikelihood likelihood(component, statistics);
  const double cycles = likelihood.cycles();
  return {std::move(likelihood), cycles};
}

Estimate noisy_estimate_at(const NoisyLayout& layout, std::vector<double> parameters) {
  std::vector<double> odds(layout.uniform.size(), 1);
  auto next = parameters.begin();
  for (const std::size_t row : layout.free_rows) {
    for (std::size_t level = 1; level < layout.width; ++level) {
      odds[layout.entry(row, level)] = std::exp(*next++);
    }
  }
  return {links_in_proportion(layout, odds).tables, std::move(parameters)};
}

void noisy_score(const NoisyLayout& layout, const Objective& objective, double prior,
                 std::span<const double> parameters, std::span<double> gradient) {
  const Estimate estimate = noisy_estimate_at(layout, {parameters.begin(), parameters.end()});
  Tables residuals;
  noisy_posterior(layout, objective, prior, estimate.tables, residuals);
  auto next = gradient.begin();
  for (const std::size_t row : layout.free_rows) {
    for (std::size_t level = 1; level < layout.width; ++level) {
      *next++ = residuals[0][layout.entry(row, level)];
    }
  }
}

Estimate maximise_noisy(const FittedComponent& component, const Statistics& statistics,
                        double prior, const Estimate& start, double slack,
                        const Progress& progress) {
  const NoisyLayout& layout = *component.noisy;
  std::vector<double> draws = statistics.margins[0];
  for (double& count : draws) count += prior_draws(layout, prior);
  Estimate estimate = statistics.rows.size == 0
                          ? links_in_proportion(layout, draws)
                          : search_links(component, statistics, prior, start, slack, progress);
  const auto is_extreme = [](double log_odds) { return std::abs(log_odds) > 16; };
  estimate.diverges = prior == 0 && std::ranges::any_of(estimate.parameters, is_extreme);
  return estimate;
}

}  // namespace hyperdo
