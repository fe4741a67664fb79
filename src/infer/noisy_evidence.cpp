#include "infer/noisy_evidence.hpp"

#include <algorithm>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "infer/rows.hpp"

namespace hyperdo {

NoisyEvidence::NoisyEvidence(const Model& model) {
  for (NoisyChain& chain : noisy_chains(model)) {
    const VertexId effect = chain.steps.back().head;
    chains_.emplace(effect, std::move(chain));
  }
}

void NoisyEvidence::complete(Request& request) const {
  if (chains_.empty()) return;
  const std::size_t count = request.shape.fixed.size();
  for (std::size_t i = request.shape.intervened_count; i < count; ++i) {
    const auto found = chains_.find(request.shape.fixed[i]);
    const StateId state = request.values.states[i];
    if (found == chains_.end() || state != found->second.state_at(0)) continue;
    for (const NoisyChain::Step& step : found->second.steps) {
      if (step.head == found->first) continue;
      request.shape.fixed.push_back(step.head);
      request.values.states.push_back(state);
    }
  }
}

bool NoisyEvidence::favours_single_rows(const Engine& engine, std::span<const VertexId> targets,
                                        const EvidenceRows& rows, const Conditions& conditions,
                                        const QueryOptions& options) const {
  constexpr double kWorthPlanning = 1e6;
  if (chains_.empty() || rows.row_count == 0) return false;
  Conditions batched = conditions;
  bool has_effects = false;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    const VertexId column = rows.columns[i];
    if (!chains_.contains(column)) continue;
    has_effects = true;
    batched.likelihoods.push_back({column, std::vector<double>(chains_.at(column).width, 1)});
  }
  return has_effects &&
         engine.cost(Question::kMarginals, targets, batched, options).operations > kWorthPlanning;
}

RowMarginals marginals_of_single_rows(const Engine& engine, std::span<const VertexId> targets,
                                      const EvidenceRows& rows, const Conditions& conditions,
                                      const QueryOptions& options) {
  QueryOptions each = options;
  RowMarginals answer = empty_answers(engine.model(), targets, rows, each);
  Reporter reporter(options.progress, "answering rows");
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    reporter.report(static_cast<double>(row) / static_cast<double>(rows.row_count));
    try {
      put_row(answer, row, engine.marginals(targets, with_row(conditions, rows, row), each));
    } catch (const NoAnswerError&) {
      continue;
    }
  }
  return answer;
}

}  // namespace hyperdo
