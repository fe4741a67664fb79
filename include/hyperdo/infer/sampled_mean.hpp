#pragma once

namespace hyperdo {

/// An expectation that was estimated by sampling.
struct SampledMean {
  double value = 0;
  double standard_error = 0;
  /// How many independent draws would give that error.
  double effective_size = 0;
  /// Split R-hat over chains with dispersed starts. It is near one if they agree.
  double r_hat = 1;
};

}  // namespace hyperdo
