#pragma once

#include <span>
#include <variant>
#include <vector>

#include "hyperdo/infer/query.hpp"
#include "infer/backward.hpp"
#include "infer/gibbs_stage.hpp"

namespace hyperdo {

/// Stages that are drawn in order. If there are tests, the stages read no column but their own, and
/// a row is drawn again until it passes all.
struct DrawRound {
  std::vector<std::variant<DrawStep, GibbsStage>> stages = {};
  /// For each state of a variable, the chance that the row is kept.
  std::vector<Likelihood> tests = {};
  /// The free variables of a round with tests.
  std::vector<VertexId> drawn = {};
};

/// How to draw rows. Its Gibbs stages have yet to be calibrated.
struct DrawPlan {
  /// With the shifts and the policy applied, and with tables only. The given model's ids hold.
  Model model;
  /// What is set or observed.
  std::vector<Setting> fixed = {};
  std::vector<DrawRound> rounds = {};
};

/// Components at or above the evidence are drawn jointly, with their normalisers: by elimination
/// if it fits, or else by Gibbs sampling if that is sure to be right, or else forward with
/// rejection. All other components that are anterior to `targets` follow, each given its parents.
DrawPlan plan_draws(const Model& model, std::span<const VertexId> targets,
                    const Conditions& conditions, const QueryOptions& options);

/// Throws LimitError if a variable has more states than a column can hold.
void require_drawable(const Model& model);

}  // namespace hyperdo
