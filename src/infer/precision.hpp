#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/infer/sampled_mean.hpp"
#include "table/draws.hpp"

namespace hyperdo {

/// Sums of some quantities over a stretch of steps, for each of a block's kLanes chains.
class Trace {
 public:
  explicit Trace(std::size_t quantities) : sums_(quantities), squares_(quantities) {}

  /// One step's value.
  void add(std::size_t quantity, std::size_t lane, double value) {
    sums_[quantity][lane] += value;
    squares_[quantity] += value * value;
  }
  /// For a quantity that is zero or one: the number of steps at which it was one.
  void add_ones(std::size_t quantity, std::size_t lane, double count) {
    sums_[quantity][lane] += count;
    squares_[quantity] += count;
  }
  void absorb(const Trace& other);

  /// From the two halves of each block's run, each `steps` long. The standard error comes from the
  /// spread of the chains' means, so it holds whatever the correlation within a chain. The last two
  /// are as in PrecisionGoal.
  static SampledMean summary(std::span<const Trace> first, std::span<const Trace> second,
                             std::size_t quantity, std::size_t steps, double jump,
                             bool is_independent = false);

 private:
  std::vector<std::array<double, kLanes>> sums_;
  std::vector<double> squares_;
};

struct PrecisionGoal {
  std::size_t quantities = 1;
  /// Of kLanes chains each. Blocks run in parallel.
  std::size_t blocks = 4;
  /// The largest standard error that will do. Infinity asks only that the chains mix.
  double precision = 0.005;
  double largest_r_hat = 1.01;
  /// The size of a change that may be too rare to have been seen: one for a count. It keeps the
  /// error of a quantity that never moved above zero.
  double jump = 0;
  /// Whether all steps are known to be independent, so that the error follows from the variance.
  bool is_independent = false;
  /// The steps of each chain that are discarded at first. Each half of the run starts as long.
  std::size_t burn_in = 16;
  /// Chains that have not mixed within this many steps fail.
  std::size_t most_steps_to_mix = 50'000;
  /// Names a quantity in a message.
  std::function<std::string(std::size_t quantity)> name = {};
  std::string_view remedy = "Allow more sweeps; a strongly coupled model may never mix";
};

struct PreciseMeans {
  std::vector<SampledMean> means;
  /// The steps of each chain that were discarded, and those that were kept.
  std::size_t burn_in = 0;
  std::size_t steps = 0;
};

/// Takes a block's chains `steps` further, and adds each quantity to `trace` for each step and
/// lane. Calls on different blocks may overlap. Long work calls `heartbeat` now and then.
using AdvanceChains = std::function<void(std::size_t block, std::size_t steps, Trace& trace,
                                         const Progress& heartbeat)>;

/// Runs chains, which the caller has started far apart, until they agree on every quantity, and
/// then until each has the precision. Throws NoAnswerError if they do not mix, InputError unless
/// the precision is positive, and LimitError if it would take more than 1e11 draws.
PreciseMeans run_to_precision(const PrecisionGoal& goal, const AdvanceChains& advance,
                              const Progress& progress = {});

}  // namespace hyperdo
