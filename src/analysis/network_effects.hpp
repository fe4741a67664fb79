#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/network_fit.hpp"
#include "analysis/network_simulator.hpp"

namespace hyperdo::networks {

struct FittedNetwork {
  Layout layout;
  /// As in NetworkTables.
  std::vector<std::string> ends;
  Estimates estimates = {};
  std::vector<Estimates> resamples = {};
  NetworkSummary summary = {};
};

/// Throws NoAnswerError if the scenario needs a parameter that the data do not determine.
void require_determined(const Layout& layout, const Estimates& estimates, const Scenario& scenario);

/// The percentile interval. A resample without a value, NaN, could lie on either side, so with too
/// many of them a bound is absent.
std::pair<std::optional<double>, std::optional<double>> open_interval(
    std::span<const double> values, double level);

NetworkEffects effects_in(const FittedNetwork& network, const NetworkQuestion& question);

}  // namespace hyperdo::networks
