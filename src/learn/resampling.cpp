#include "learn/resampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <cmath>
#include <map>

#include "core/jobs.hpp"
#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Rows with the same intervention, and the weight of each with all those after it.
struct Stratum {
  std::vector<std::size_t> rows;
  std::vector<double> remaining;
};

std::vector<Stratum> strata_of(const Design& design, const Rows& rows) {
  std::map<std::vector<std::size_t>, std::vector<std::size_t>> by_intervention;
  std::vector<std::size_t> key;
  for (std::size_t row = 0; row < rows.size; ++row) {
    key.clear();
    for (const VertexId v : design.regimes[design.regime_of(rows, row)])
      key.insert(key.end(), {v, rows.columns[v][row]});
    by_intervention[key].push_back(row);
  }
  // In a fixed order, resamples do not depend on how the rows were stored or read.
  const auto earlier = [&](std::size_t a, std::size_t b) {
    for (const std::vector<Code>& codes : rows.columns) {
      if (codes[a] != codes[b]) return codes[a] < codes[b];
    }
    return false;
  };
  std::vector<Stratum> strata;
  for (auto& [intervention, members] : by_intervention) {
    std::ranges::sort(members, earlier);
    std::vector<double> remaining(members.size() + 1);
    for (std::size_t i = members.size(); i-- > 0;)
      remaining[i] = remaining[i + 1] + rows.weights[members[i]];
    if (remaining[0] < 0.5 || remaining[0] > 1e15) {
      throw InputError(
          fmt::format("the bootstrap takes weights as counts of rows, and some sum to {:.3g}; "
                      "scale them to the "
                      "size of the sample",
                      remaining[0]));
    }
    strata.push_back({members, remaining});
  }
  return strata;
}

/// A multinomial draw as a chain of binomials, in time that follows the distinct rows.
std::vector<double> resampled_weights(const Rows& rows, std::span<const Stratum> strata,
                                      std::mt19937_64& random) {
  std::vector<double> weights(rows.size);
  for (const Stratum& stratum : strata) {
    std::int64_t left = std::llround(stratum.remaining[0]);
    for (std::size_t i = 0; left > 0; ++i) {
      const double share = rows.weights[stratum.rows[i]] / stratum.remaining[i];
      const std::int64_t drawn =
          share >= 1 ? left
                     : boost::random::binomial_distribution<std::int64_t>(left, share)(random);
      weights[stratum.rows[i]] = static_cast<double>(drawn);
      left -= drawn;
    }
  }
  return weights;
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

}  // namespace

std::mt19937_64 stream_for(std::uint64_t seed, Purpose purpose, std::size_t job) {
  std::seed_seq sequence{seed, seed >> 32U, static_cast<std::uint64_t>(purpose),
                         std::uint64_t{job}};
  return std::mt19937_64(sequence);
}

std::vector<Tables> fit_resamples(const Design& design, const FitData& data,
                                  const Solution& solution, std::span<const Whitening> whitenings,
                                  const FitOptions& options) {
  double bytes = 0;
  for (const std::vector<double>& table : tables_of(design, solution.estimates)) {
    bytes += static_cast<double>(options.bootstrap) *
             static_cast<double>(sizeof(double) * (table.size() + 5));
  }
  if (bytes > default_memory_limit()) {
    throw LimitError(fmt::format("{} resamples of this model need {} of memory; ask for fewer",
                                 options.bootstrap, format_bytes(bytes)));
  }
  const Rows& distinct = *data.distinct;
  const std::vector<Stratum> strata = strata_of(design, distinct);
  if (options.resample_elsewhere) return options.resample_elsewhere(as_dataset(data, options));
  std::vector<Tables> resamples(options.bootstrap);
  run_jobs(resamples.size(), "resampling", options.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             std::mt19937_64 random =
                 stream_for(options.seed, Purpose::kResample, options.first_resample + i);
             const Tally tally =
                 tally_of(design, distinct, resampled_weights(distinct, strata, random));
             const Fitter fitter(design, tally, options, heartbeat);
             resamples[i] = tables_of(
                 design,
                 fitter.solve(options.prior, solution.estimates, heartbeat, whitenings).estimates);
           });
  return resamples;
}

}  // namespace hyperdo
