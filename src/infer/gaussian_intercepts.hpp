#pragma once

#include <span>
#include <vector>

#include "infer/gaussian_system.hpp"

namespace hyperdo {

/// What some categories together add to h, beyond what their first setting does.
struct InterceptGroup {
  /// In increasing order. Its settings are numbered row-major.
  std::vector<VertexId> scope;
  std::size_t setting_count = 1;
  std::size_t region = 0;
  /// May repeat.
  std::vector<std::uint32_t> rows = {};
  /// Row-major over `rows` and then the settings.
  std::vector<double> values = {};

  /// Adds one setting's numbers to a column of h.
  void add_to(Panel& panel, std::size_t column, std::size_t setting, double weight = 1) const;
};

/// A system's h, as a function of the categories that are not known.
struct Intercepts {
  /// With each of them in its first state.
  std::vector<double> base;
  /// The sum of the sizes of each row's terms, by which to judge rounding.
  std::vector<double> magnitudes;
  /// Only those that change something.
  std::vector<InterceptGroup> groups;
};

/// `known` has every variable that is set or seen, in increasing order. If rows have `regions`, no
/// group spans two.
Intercepts intercepts_of(const GaussianSystem& system, std::span<const Setting> known,
                         std::span<const std::size_t> regions = {});

/// The variable's setting among `known`, or null.
const Setting* find_setting(std::span<const Setting> known, VertexId variable);

/// For each setting of `scope`, row-major, the number of the setting of `part`. Variables of `part`
/// that are not in `scope` are in their first states.
std::vector<std::size_t> part_settings(const Model& model, std::span<const VertexId> scope,
                                       std::span<const VertexId> part);

/// The groups' categories in increasing order, and their number of settings.
struct JointScope {
  std::vector<VertexId> variables;
  double setting_count = 1;
};
JointScope joint_scope(const Model& model, std::span<const InterceptGroup* const> groups);

}  // namespace hyperdo
