#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "hyperdo/infer/sample.hpp"

namespace hyperdo {

SampleOptions for_arm(SampleOptions options, std::size_t arm) {
  options.seed = Random(options.seed, Purpose::kRows, arm, 1)();
  if (options.precision > 0) options.precision /= std::numbers::sqrt2;
  return options;
}

SampledMean difference_of(const SampledMean& first, const SampledMean& second) {
  return {first.value - second.value, std::hypot(first.standard_error, second.standard_error),
          std::min(first.effective_size, second.effective_size),
          std::max(first.r_hat, second.r_hat)};
}

SampledMean ratio_of(const SampledMean& first, const SampledMean& second) {
  SampledMean ratio = difference_of(first, second);
  // A zero among the draws does not show that the true ratio is infinite.
  ratio.value = second.value > 0 ? first.value / second.value : NAN;
  ratio.standard_error =
      std::hypot(first.standard_error, ratio.value * second.standard_error) / second.value;
  return ratio;
}

SampleSummary pooled(const SampleSummary& first, const SampleSummary& second) {
  return {first.rows + second.rows, std::max(first.gibbs_variables, second.gibbs_variables),
          std::max(first.burn_in, second.burn_in), std::max(first.spacing, second.spacing),
          std::max(first.r_hat, second.r_hat)};
}

}  // namespace hyperdo
