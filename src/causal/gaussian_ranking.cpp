// Every single intervention on a model with measurements, from one solve each way.
// docs/ranking.md has the method.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "causal/candidates.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/gaussian_engine.hpp"

namespace hyperdo {
namespace {

/// How the outcome's mean answers to the intercepts h.
class LinearResponse {
 public:
  LinearResponse(const Model& model, const RankQuestion& question, const QueryOptions& options)
      : measured_(measurements_among(model, outcome_variables(question.outcome))),
        posterior_(gaussian_posterior(model, measured_, question.conditions, options)),
        gradient_(posterior_.system().size(), 1) {
    for (const VertexId variable : measured_) {
      if (posterior_.known(variable) == nullptr)
        gradient_.values[posterior_.system().row(variable)] = 1;
    }
    posterior_.backward(gradient_);
  }

  std::span<const InterceptGroup> groups() const { return posterior_.intercepts().groups; }

  /// What each setting of the group adds to the outcome.
  std::vector<double> scores(const InterceptGroup& group) const {
    std::vector<double> sums(group.setting_count);
    for (std::size_t i = 0; i < group.rows.size(); ++i) {
      add_multiple(sums.data(), gradient_.values[group.rows[i]], &group.values[i * sums.size()],
                   sums.size());
    }
    return sums;
  }

  /// Fills in the measurements among the candidates. `reaches_evidence` flags those that are
  /// anterior to measured evidence.
  void answer(const RankQuestion& question, const std::vector<bool>& reaches_evidence,
              double baseline, QuickOutcomes& rows) const {
    const GaussianSystem& system = posterior_.system();
    std::vector<VertexId> variables(system.size());
    for (std::size_t row = 0; row < variables.size(); ++row) variables[row] = system.variable(row);
    const std::vector<double> means = posterior_.means(variables);
    // How far each variable moves for one more of its own h.
    std::vector<double> own_response(system.size());
    std::vector<bool> is_exact(system.size());
    for (const GaussianSystem::Block& block : system.blocks()) {
      is_exact[block.first] = block.is_exact;
      if (!question.shift)
        std::ranges::copy(system.inverse_diagonal(block), &own_response[block.first]);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Setting& candidate = question.candidates[i];
      if (!system.model().is_measurement(candidate.variable)) continue;
      if (!system.has_row(candidate.variable)) {
        if (posterior_.known(candidate.variable) == nullptr) rows[i] = {candidate, baseline};
        continue;
      }
      const std::size_t row = system.row(candidate.variable);
      const bool moves_only_means = question.shift && groups().empty() && !is_exact[row];
      if (reaches_evidence[candidate.variable] && !moves_only_means) continue;
      const double push = question.shift ? *question.shift * system.diagonal(row)
                                         : (candidate.value - means[row]) / own_response[row];
      rows[i] = {candidate, baseline + gradient_.values[row] * push};
    }
  }

 private:
  std::vector<VertexId> measured_;
  GaussianPosterior posterior_;
  Panel gradient_;
};

/// A count of events that rises and falls with a measured outcome.
struct ScoreModel {
  Model model;
  Outcome events;
  /// The outcome's change for one more event.
  double scale;
};

/// Each group of categories gets a child, whose probability is the group's score, rescaled.
ScoreModel with_score_flags(const Model& categories, const LinearResponse& response) {
  std::vector<Potential> scores{{{}, {}, {0}}};  // An outcome needs an event, even with no group.
  double scale = 0;
  for (const InterceptGroup& group : response.groups()) {
    std::vector<double> own = response.scores(group);
    const auto [least, most] = std::ranges::minmax(own);
    if (least == most) continue;
    for (double& score : own) score -= least;
    scale = std::max(scale, most - least);
    scores.push_back({group.scope, {}, std::move(own)});
  }
  std::vector<Variable> variables = variables_of(categories);
  std::vector<Potential> potentials = potentials_of(categories);
  Outcome events;
  for (const Potential& score : scores) {
    std::vector<double> chances = score.table;
    for (double& chance : chances) chance = chance > 0 ? chance / scale : 0;
    events.push_back(
        {add_witness(categories, variables, potentials, {score.tail, {}, std::move(chances)}),
         StateId(1)});
  }
  return {{std::move(variables), std::move(potentials)}, std::move(events), scale};
}

/// Fills in the categories among the candidates, if no measurement is seen.
void answer_categories(const Model& acted_on, const RankQuestion& question,
                       const LinearResponse& response, double baseline, const QueryOptions& options,
                       QuickOutcomes& rows) {
  RankQuestion own{.outcome = question.outcome,
                   .shift = question.shift,
                   .conditions = categorical_evidence(acted_on, question.conditions)};
  if (own.conditions.given.size() < question.conditions.given.size()) return;
  for (const Setting& set : question.conditions.intervention) {
    if (!acted_on.is_measurement(set.variable)) own.conditions.intervention.push_back(set);
  }
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (acted_on.is_measurement(question.candidates[i].variable)) continue;
    positions.push_back(i);
    own.candidates.push_back(question.candidates[i]);
  }
  if (positions.empty()) return;
  const bool is_scored = is_measured(acted_on, question.outcome);
  ScoreModel asked{categorical_part(acted_on), question.outcome, 1};
  if (is_scored) asked = with_score_flags(asked.model, response);
  own.outcome = asked.events;
  Ranking found = expected_outcomes(Engine(asked.model), own, options);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (const auto change = found.change(i); change && is_scored)
      found.rows[i].expected = baseline + asked.scale * *change;
    rows[positions[i]] = std::move(found.rows[i]);
  }
}

}  // namespace

QuickOutcomes gaussian_outcomes(const Model& model, const RankQuestion& question, double baseline,
                                const QueryOptions& options) {
  const Conditions& conditions = question.conditions;
  const Model acted_on = conditions.intervenes() ? intervened_model(model, conditions) : model;
  const Hypergraph& graph = acted_on.graph();
  const std::vector<VertexId> seen = measurements_among(model, outcome_variables(conditions.given));
  const std::vector<bool> reaches_evidence =
      flags_of(graph, anterior_components(graph, seen, flags_of(graph, {})).members.values());
  const LinearResponse response(model, question, options);
  QuickOutcomes rows(question.candidates.size());
  response.answer(question, reaches_evidence, baseline, rows);
  answer_categories(acted_on, question, response, baseline, options, rows);
  return rows;
}

}  // namespace hyperdo
