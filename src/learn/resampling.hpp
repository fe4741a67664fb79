#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "learn/fitter.hpp"

namespace hyperdo {

/// Resampling never fills an empty cell, which would make 0 of 8 look certain. So a resample gets a
/// Poisson number of rows, one on average for each of a table's empty cells and two at most in all.
/// That gives the rule of three. Returns each row's cell, as a position below `count`.
std::vector<std::size_t> draw_empty_cells(std::size_t count, Random& random);

/// Draws rows within each interventional regime, whose size the experimenter chose.
class Resampler {
 public:
  /// `distinct` must outlive it. Throws InputError if the weights cannot be counts.
  Resampler(const Rows& distinct, const Regimes& regimes);

  const Rows& rows() const { return *rows_; }
  /// How often one resample has each row.
  std::vector<double> weights(Random& random) const;
  /// One of a resample's rows among those that suit, each as likely as its weight.
  std::optional<std::size_t> pick(std::span<const double> weights,
                                  const std::function<bool(std::size_t row)>& suits,
                                  Random& random) const;

 private:
  /// Rows with the same intervention, and the weight of each with all those after it.
  struct Stratum {
    std::vector<std::size_t> rows;
    std::vector<double> remaining;
  };

  const Rows* rows_;
  std::vector<Stratum> strata_;
};

/// Throws LimitError if so many copies of these tables would pass the memory limit.
void require_room_for_resamples(const Tables& tables, std::size_t count);

/// Fits the tables to one resample, which gives these weights to the resampler's rows.
using Refit = std::function<Tables(std::span<const double> weights, Random&, const Progress&)>;
/// `tally` is that of the resampler's rows. The result refers to the design, the resampler, the
/// solution and the options.
Refit refit_of(const Design& design, const Resampler& resampler, const Tally& tally,
               const Solution& solution, std::span<const Whitening> whitenings,
               const FitOptions& options);

/// Calls `fit_one` on all threads, with each resample's position and its own random stream.
std::vector<Tables> each_resample(
    const FitOptions& options,
    const std::function<Tables(std::size_t, Random&, const Progress&)>& fit_one);

/// Fits the design to each of `options.bootstrap` resamples of the distinct rows, starting from the
/// solution.
std::vector<Tables> fit_resamples(const Design& design, const FitData& data,
                                  const Solution& solution, std::span<const Whitening> whitenings,
                                  const FitOptions& options);

}  // namespace hyperdo
