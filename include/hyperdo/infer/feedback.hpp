#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/sample.hpp"

namespace hyperdo {

struct FeedbackOptions {
  /// Members that are not listed start in their first state.
  std::vector<Setting> start = {};
  std::size_t steps = 40;
  /// The first step that is taken under the intervention. By default, the one after halfway.
  std::optional<std::size_t> at = {};
  std::size_t runs = 4000;
  SampleOptions sampling = {};
};

/// The members' marginals by equation 7, laid out like a row of `Feedback::shares`.
struct Equilibrium {
  Conditions conditions = {};
  /// Empty if they are out of reach.
  std::vector<double> probabilities = {};
  /// Says so if they are sampled or out of reach.
  std::string caveat = {};
};

struct Feedback {
  static constexpr std::size_t kMostPaths = 16;

  std::vector<VertexId> members;
  /// Member i's states start at `starts[i]`, and one more start marks the end.
  std::vector<std::size_t> starts;
  std::size_t steps = 0;
  std::size_t runs = 0;
  /// For the start and each step, a row with the share of the runs in each state of each member.
  std::vector<double> shares = {};
  /// The first kMostPaths runs themselves: states, row-major over run, step and member.
  std::vector<std::uint16_t> paths = {};
  Equilibrium before = {};

  /// These hold only if there is an intervention.
  std::string intervention = {};
  std::size_t at = 0;
  Equilibrium after = {};
};

/// Runs the process whose equilibrium is the chain component of `member` (Lauritzen and Richardson
/// 2002). In a step, each member responds once to the others and to the parents. Each run draws its
/// parents, given the evidence, and holds them. From step `at` on, the conditions' intervention
/// holds too; if it reaches above the component, the parents are drawn again.
///
/// Throws as `sample` does, and InputError for a member without neighbours, a policy on a member,
/// or evidence that is not above the component. Throws NoAnswerError if the fit hid a member or a
/// parent.
Feedback feedback(const Engine& engine, VertexId member, const Conditions& conditions = {},
                  const FeedbackOptions& options = {});

}  // namespace hyperdo
