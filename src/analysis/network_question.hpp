#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "analysis/network_simulator.hpp"

namespace hyperdo::networks {

/// The outcome's mean in one arm of one draw, over three sets of units.
struct Means {
  double all = 0;
  /// Those that a policy treats, or else the marked ones.
  double inside = 0;
  double outside = 0;
};

/// A number to be reported: the mean over draws of one of the Means, times `first` in the first arm
/// and `second` in the second.
struct Estimand {
  std::string name;
  std::string meaning;
  Means first;
  Means second = {};
  /// The error that will do, as a multiple of the precision.
  double slack = 1;
};

/// A question, checked and in terms of the layout.
struct Comparison {
  Scenario scenario;
  Setting outcome;
  std::string words = {};
  /// The units that are named or lose a tie. None for a policy.
  std::vector<Unit> marked = {};
  std::unique_ptr<const Relation> remaining_ties = {};
  std::vector<Estimand> estimands = {};
  std::vector<std::string> notes = {};
};

/// Throws InputError.
Comparison comparison_for(const Layout& layout, const NetworkQuestion& question,
                          std::span<const std::string> ends);

}  // namespace hyperdo::networks
