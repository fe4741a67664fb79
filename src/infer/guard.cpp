#include "infer/guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/identified.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "infer/unseen.hpp"

namespace hyperdo {
namespace {

bool needs_guard(const Model& model, const Conditions& conditions) {
  return has_open_effects(model) &&
         (conditions.intervenes() || !model.fit_record()->set_since.empty());
}

EffectQuestion guarded_question(std::span<const VertexId> targets, const Conditions& conditions) {
  EffectQuestion question{
      {targets.begin(), targets.end()}, conditions.intervention, conditions.shifts};
  for (const Potential& rule : conditions.policy) question.policy.push_back({rule.tail, rule.head});
  for (const Setting& seen : conditions.given) question.given.push_back(seen.variable);
  for (const Likelihood& seen : conditions.likelihoods) question.weighted.push_back(seen.variable);
  return question;
}

EffectQuestion about_evidence(EffectQuestion question) {
  question.targets = std::exchange(question.given, {});
  for (const VertexId v : std::exchange(question.weighted, {})) question.targets.push_back(v);
  return question;
}

}  // namespace

Model identified_model(const Model& model, const Conditions& conditions) {
  Model result = intervene(model, conditions.intervention, conditions.shifts, conditions.policy);
  if (!needs_guard(model, conditions)) return result;
  std::vector<VertexId> observed = all_variables(model);
  if (!is_fitted_with_hidden(model)) {
    require_identified(model, guarded_question(observed, conditions), /*is_joint=*/true);
    return result;
  }
  for (const VertexId hidden : model.fit_record()->hidden) std::erase(observed, hidden);
  require_identified(model, {observed, conditions.intervention}, /*is_joint=*/false);
  if (changes_mechanisms(conditions)) {
    throw NoAnswerError(
        "the new model would forget what was hidden in the fit, and so which effects the data "
        "identify. Give the intervention to each query instead");
  }
  return result;
}

bool is_guarded(const Model& model) { return has_open_effects(model) || has_unseen_means(model); }

Engine unguarded(const Engine& engine) {
  const Model& model = engine.model();
  if (!is_guarded(model)) return engine;
  return Engine({variables_of(model), potentials_of(model)});
}

bool guard_query(const Model& model, std::span<const VertexId> targets,
                 const Conditions& conditions, bool is_joint) {
  require_determined(model, hidden_in_query(model, targets, conditions));
  if (const auto reason = why_unseen(model, targets, conditions)) throw NoAnswerError(*reason);
  const bool is_evidence_seen = !why_unseen(model, {}, conditions);
  if (!needs_guard(model, conditions)) return is_evidence_seen;
  const EffectQuestion question = guarded_question(targets, conditions);
  if (targets.empty()) {
    require_identified(model, about_evidence(question), true);
    return true;
  }
  require_identified(model, question, is_joint);
  return is_evidence_seen && !why_unidentified(model, about_evidence(question));
}

void guard_rows(const Model& model, std::span<const VertexId> targets, const EvidenceRows& rows,
                const Conditions& conditions) {
  require_determined(model, hidden_in_query(model, targets, conditions, &rows));
  if (has_unseen_means(model)) {
    const std::vector<std::string> reasons = why_rows_unseen(model, targets, rows, conditions);
    const auto first = std::ranges::find_if_not(reasons, &std::string::empty);
    if (first != reasons.end())
      throw NoAnswerError(fmt::format("row {}: {}", first - reasons.begin() + 1, *first));
  }
  if (!needs_guard(model, conditions)) return;
  const EffectQuestion shared = guarded_question(targets, conditions);
  EffectQuestion everything = about_evidence(shared);
  everything.targets.insert(everything.targets.end(), targets.begin(), targets.end());
  everything.targets.insert(everything.targets.end(), rows.columns.begin(), rows.columns.end());
  if (!why_unidentified(model, everything)) return;

  std::set<std::vector<VertexId>> judged;
  const std::size_t width = rows.columns.size();
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    std::vector<VertexId> seen = shared.given;
    for (std::size_t i = 0; i < width; ++i) {
      if (rows.states[row * width + i] != EvidenceRows::kMissing) seen.push_back(rows.columns[i]);
    }
    if (!judged.insert(seen).second) continue;
    EffectQuestion question = shared;
    question.given = std::move(seen);
    require_identified(model, question, false);
    require_identified(model, about_evidence(question), true);
  }
}

}  // namespace hyperdo
