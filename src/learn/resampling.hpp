#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "learn/fitter.hpp"

namespace hyperdo {

/// Resampling never fills an empty cell, which would make 0 of 8 look certain. So a resample gets a
/// Poisson number of rows, one on average for each of a table's empty cells and two at most in all.
/// That gives the rule of three. Returns each row's cell, as a position below `count`.
std::vector<std::size_t> draw_empty_cells(std::size_t count, Random& random);

/// Fits the design to each of `options.bootstrap` resamples of the distinct rows, starting from the
/// solution. Rows are drawn within each interventional regime, whose size the experimenter chose.
std::vector<Tables> fit_resamples(const Design& design, const FitData& data,
                                  const Solution& solution, std::span<const Whitening> whitenings,
                                  const FitOptions& options);

}  // namespace hyperdo
