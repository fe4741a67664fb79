#include "learn/resampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/jobs.hpp"
#include "core/random.hpp"
#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "learn/empty_margins.hpp"

namespace hyperdo {
namespace {

/// The cells of a closed form's table that no row shows, though some show their parents.
class EmptyCells {
 public:
  EmptyCells(const FittedComponent& component, std::span<const double> counts)
      : edge_(component.edges[0]), width_(component.member_settings()) {
    constexpr double kNoRows = 0.01;  // EM gives every cell some share.
    for (std::size_t start = 0; start < counts.size(); start += width_) {
      const auto row = counts.subspan(start, width_);
      const double rows = std::accumulate(row.begin(), row.end(), 0.0);
      for (std::size_t i = 0; rows >= 1 && i < width_; ++i) {
        if (row[i] < kNoRows) cells_.emplace_back(start + i, rows);
      }
    }
  }

  bool has_cells() const { return !cells_.empty(); }

  void add_rows(Tables& tables, Random& random) const {
    std::vector<double>& table = tables[edge_];
    const std::vector<std::size_t> drawn = draw_empty_cells(cells_.size(), random);
    for (const std::size_t i : drawn) table[cells_[i].first] += 1 / cells_[i].second;
    for (const std::size_t i : drawn) {
      const auto row = std::span(table).subspan(cells_[i].first / width_ * width_, width_);
      const double total = std::accumulate(row.begin(), row.end(), 0.0);
      for (double& entry : row) entry /= total;
    }
  }

 private:
  HyperedgeId edge_;
  std::size_t width_;
  /// Each with the number of rows that show its parents.
  std::vector<std::pair<std::size_t, double>> cells_;
};

std::vector<EmptyCells> empty_cells_of(const Fitter& fitter, const Solution& solution) {
  const std::vector<Statistics> statistics = fitter.statistics(solution.estimates);
  std::vector<EmptyCells> all;
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    const FittedComponent& component = fitter.design().components[i];
    if (component.method != FitMethod::kClosedForm || component.noisy) continue;
    all.emplace_back(component, statistics[i].margins[0]);
  }
  return all;
}

/// A fixed prior would keep every resample of 8 in 8 well short of one. So each of the prior's rows
/// gets an exponential weight, as in the Bayesian bootstrap.
double resampled_prior(double prior, Random& random) {
  return std::max(prior / 100, boost::random::gamma_distribution<>(prior)(random));
}

Dataset as_dataset(const FitData& data, const FitOptions& options) {
  Dataset counts{{}, {}, *data.distinct};
  for (const Variable& variable : data.variables) {
    counts.names.push_back(variable.name);
    counts.states.push_back(variable.states);
  }
  if (data.regimes.size() == 1) return counts;
  counts.names.push_back(*options.intervened);
  std::vector<std::string>& cells = counts.states.emplace_back(data.regimes.size());
  for (std::size_t regime = 1; regime < cells.size(); ++regime) {
    for (const VertexId v : data.regimes[regime])
      cells[regime] += (cells[regime].empty() ? "" : ";") + counts.names[v];
  }
  cells.erase(cells.begin());
  for (Code& code : counts.rows.columns.back()) code = code == 0 ? kMissingCode : code - 1;
  --counts.rows.state_counts.back();
  return counts;
}

/// In this order, resamples do not depend on how the rows were stored or read.
bool is_earlier_row(const Rows& rows, std::size_t a, std::size_t b) {
  for (const std::vector<Code>& codes : rows.columns) {
    if (!codes.empty() && codes[a] != codes[b]) return codes[a] < codes[b];
  }
  for (const Values& values : rows.values) {
    if (values.empty() || (std::isnan(values[a]) && std::isnan(values[b]))) continue;
    if (values[a] != values[b]) return std::isnan(values[b]) || values[a] < values[b];
  }
  return rows.weight(a) < rows.weight(b);
}

}  // namespace

std::vector<std::size_t> draw_empty_cells(std::size_t count, Random& random) {
  if (count == 0) return {};
  std::vector<std::size_t> drawn(boost::random::poisson_distribution<>(count == 1 ? 1 : 2)(random));
  for (std::size_t& cell : drawn) cell = random.below(count);
  return drawn;
}

Resampler::Resampler(const Rows& distinct, const Regimes& regimes) : rows_(&distinct) {
  const Rows& rows = distinct;
  std::map<std::vector<std::size_t>, std::vector<std::size_t>> by_intervention;
  std::vector<std::size_t> key;
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (rows.weight(row) == 0) continue;
    key.clear();
    for (const VertexId v : regimes[regimes.size() > 1 ? rows.columns.back()[row] : 0])
      key.insert(key.end(), {v, rows.is_measurement(v) ? Code{0} : rows.columns[v][row]});
    by_intervention[key].push_back(row);
  }
  for (auto& [intervention, members] : by_intervention) {
    std::ranges::sort(members,
                      [&](std::size_t a, std::size_t b) { return is_earlier_row(rows, a, b); });
    std::vector<double> remaining(members.size() + 1);
    for (std::size_t i = members.size(); i-- > 0;)
      remaining[i] = remaining[i + 1] + rows.weight(members[i]);
    if (remaining[0] < 0.5 || remaining[0] > 1e15) {
      throw InputError(
          fmt::format("the bootstrap takes weights as counts of rows, and some sum to {:.3g}; "
                      "scale them to the "
                      "size of the sample",
                      remaining[0]));
    }
    strata_.push_back({members, remaining});
  }
}

/// A multinomial draw as a chain of binomials, in time that follows the distinct rows.
std::vector<double> Resampler::weights(Random& random) const {
  const Rows& rows = *rows_;
  std::vector<double> weights(rows.size);
  for (const Stratum& stratum : strata_) {
    std::int64_t left = std::llround(stratum.remaining[0]);
    for (std::size_t i = 0; left > 0; ++i) {
      const double share = rows.weight(stratum.rows[i]) / stratum.remaining[i];
      const std::int64_t drawn =
          share >= 1 ? left
                     : boost::random::binomial_distribution<std::int64_t>(left, share)(random);
      weights[stratum.rows[i]] = static_cast<double>(drawn);
      left -= drawn;
    }
  }
  return weights;
}

std::optional<std::size_t> Resampler::pick(std::span<const double> weights,
                                           const std::function<bool(std::size_t)>& suits,
                                           Random& random) const {
  std::vector<std::size_t> suitable;
  std::vector<double> totals;
  for (const Stratum& stratum : strata_) {
    for (const std::size_t row : stratum.rows) {
      if (weights[row] == 0 || !suits(row)) continue;
      suitable.push_back(row);
      totals.push_back(weights[row] + (totals.empty() ? 0 : totals.back()));
    }
  }
  if (suitable.empty()) return std::nullopt;
  return suitable[std::ranges::lower_bound(totals, random.uniform() * totals.back()) -
                  totals.begin()];
}

void require_room_for_resamples(const Tables& tables, std::size_t count) {
  double bytes = 0;
  for (const std::vector<double>& table : tables) {
    bytes += static_cast<double>(count) * static_cast<double>(sizeof(double) * (table.size() + 5));
  }
  if (bytes <= default_memory_limit()) return;
  throw LimitError(fmt::format("{} resamples of this model need {} of memory; ask for fewer", count,
                               format_bytes(bytes)));
}

Refit refit_of(const Design& design, const Resampler& resampler, const Tally& tally,
               const Solution& solution, std::span<const Whitening> whitenings,
               const FitOptions& options) {
  std::vector<EmptyCells> empty =
      empty_cells_of(Fitter(design, tally, options, options.progress), solution);
  // With no prior, an empty cell puts the solution infinitely far out along a flat direction. A
  // resample that fills the cell can neither start there nor do without that direction.
  const bool has_prior = options.prior > 0;
  std::vector<Whitening> directions(whitenings.begin(), whitenings.end());
  directions.resize(design.components.size());
  std::vector<EmptyMargins> margins;
  for (ComponentId id; id < design.components.size(); ++id) {
    if (margins.emplace_back(design, id, resampler.rows()).has_cells() && !has_prior)
      directions[id].clear();
  }
  const bool varies_prior = has_prior && (std::ranges::any_of(empty, &EmptyCells::has_cells) ||
                                          std::ranges::any_of(margins, &EmptyMargins::has_cells));
  return [&, has_prior, varies_prior, empty = std::move(empty), directions = std::move(directions),
          margins = std::move(margins)](std::span<const double> weights, Random& random,
                                        const Progress& progress) {
    Tally drawn = tally_of(design, resampler.rows(), weights);
    std::vector<Estimate> start = solution.estimates;
    for (std::size_t c = 0; c < margins.size(); ++c) {
      if (margins[c].add_rows(resampler, weights, drawn.families[c], random) && !has_prior)
        start[c] = uniform_estimate(design.components[c]);
    }
    const double prior = varies_prior ? resampled_prior(options.prior, random) : options.prior;
    const Fitter fitter(design, drawn, options, progress);
    Tables tables =
        tables_of(design, fitter.solve(prior, std::move(start), progress, directions).estimates);
    for (const EmptyCells& cells : empty) cells.add_rows(tables, random);
    return tables;
  };
}

std::vector<Tables> each_resample(
    const FitOptions& options,
    const std::function<Tables(std::size_t, Random&, const Progress&)>& fit_one) {
  std::vector<Tables> resamples(options.bootstrap);
  run_jobs(resamples.size(), "resampling", options.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             Random random(options.seed, Purpose::kResample, options.first_resample + i);
             resamples[i] = fit_one(i, random, heartbeat);
           });
  return resamples;
}

std::vector<Tables> fit_resamples(const Design& design, const FitData& data,
                                  const Solution& solution, std::span<const Whitening> whitenings,
                                  const FitOptions& options) {
  require_room_for_resamples(tables_of(design, solution.estimates), options.bootstrap);
  const Resampler resampler(*data.distinct, design.regimes);
  if (options.resample_elsewhere) return options.resample_elsewhere(as_dataset(data, options));
  const Refit refit = refit_of(design, resampler, data.tally, solution, whitenings, options);
  return each_resample(options, [&](std::size_t, Random& random, const Progress& progress) {
    return refit(resampler.weights(random), random, progress);
  });
}

}  // namespace hyperdo
