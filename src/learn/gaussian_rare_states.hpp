#pragma once

#include <cstddef>
#include <vector>

#include "core/random.hpp"
#include "learn/gaussian_layout.hpp"

namespace hyperdo::measured {

/// The noise that resampling cannot see. Where few rows show a setting of the categories, the fit
/// absorbs much of their noise, and all of a lone row's, so the resamples' means vary too little.
/// The share that is absorbed is the rows' leverage, and so much is drawn from the fitted model.
class RareStates {
 public:
  /// `numbers` are the component's, as fitted to all rows.
  RareStates(const MixedData& data, const Component& component, const Matrix& numbers);

  /// Moves the contrasts' effects in a resample's numbers. With no rare setting it draws nothing.
  void add_noise(Matrix& numbers, Random& random) const;

 private:
  /// How one member's numbers follow the noise of one setting's rows.
  struct Response {
    std::size_t member = 0;
    Indices columns;
    std::vector<double> steps;
  };

  /// By rare setting.
  std::vector<std::vector<Response>> responses_;
  /// Times its own transpose, it is K, the covariance of a row's noise in the members' equations.
  Matrix root_;
};

}  // namespace hyperdo::measured
