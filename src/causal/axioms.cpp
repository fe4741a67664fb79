#include "hyperdo/causal/axioms.hpp"

#include <fmt/core.h>

#include "causal/axiom_trial.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/gaussian.hpp"

namespace hyperdo {
namespace {

/// Fills in which variable each vertex is. Returns the names of the variables that are left over.
std::vector<std::string> match_variables(const Structure& structure, AxiomTrial& trial) {
  const Names& vertices = structure.names();
  const Names& variables = trial.engine.model().graph().names();
  std::vector<bool> is_hidden(vertices.size());
  for (const VertexId vertex : structure.statements().hidden) is_hidden[vertex] = true;
  trial.variable_of.resize(vertices.size());
  for (VertexId vertex; vertex < vertices.size(); ++vertex) {
    if (is_hidden[vertex]) continue;
    const std::optional<std::size_t> variable = variables.find(vertices[vertex]);
    if (!variable) {
      throw InputError(
          fmt::format("the structure has the vertex '{}' and the model does not; rename it or "
                      "declare it hidden{}",
                      vertices[vertex], suggestion(vertices[vertex], variables.all())));
    }
    trial.variable_of[vertex] = VertexId(*variable);
    trial.observed.push_back(vertex);
  }
  std::vector<std::string> left_over;
  for (const std::string& name : variables.all()) {
    const std::optional<std::size_t> vertex = vertices.find(name);
    if (!vertex || is_hidden[*vertex]) left_over.push_back(name);
  }
  return left_over;
}

}  // namespace

double AxiomTrial::joint_states(VertexSpan vertices) const {
  double states = 1;
  for (const VertexId vertex : vertices) {
    states *= static_cast<double>(engine.model().state_count(*variable_of[vertex]));
  }
  return states;
}

JointTable AxiomTrial::margin(VertexSpan vertices) const {
  JointTable margin;
  std::vector<VertexId> variables;
  for (const VertexId vertex : vertices) {
    variables.push_back(*variable_of[vertex]);
    margin.sizes.push_back(engine.model().state_count(variables.back()));
  }
  margin.probabilities = engine.joint(variables, {}, {.progress = options.progress}).probabilities;
  return margin;
}

AxiomReport check(const Structure& structure, const Engine& engine, const CheckOptions& options) {
  require_categories(engine.model(), "a check of the causal axioms");
  const bool is_fraction = options.tolerance >= 0 && options.tolerance < 1;
  if (!is_fraction) {
    throw InputError(
        fmt::format("the tolerance must be at least 0 and less than 1, not {}", options.tolerance));
  }
  AxiomReport report{.structure = with_hidden_causes(structure), .tolerance = options.tolerance};
  AxiomTrial trial{shadow(report.structure), engine, options};
  report.summed_out = match_variables(report.structure, trial);
  report.is_exhaustive = trial.observed.size() <= kMostExhaustiveVariables &&
                         trial.joint_states(trial.observed) <= kMostExhaustiveStates;
  if (report.is_exhaustive) {
    check_exhaustively(trial, report);
  } else {
    check_selectively(trial, report);
  }
  if (report.markov.verdict == Verdict::kFails) report.minimal = {Verdict::kNotApplicable};
  return report;
}

}  // namespace hyperdo
