#include "infer/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kMostBatchRows = 4096;

using DrawStage = std::variant<DrawStep, GibbsStage>;

bool needs_calibration(const DrawStage& stage) {
  const auto* gibbs = std::get_if<GibbsStage>(&stage);
  return gibbs != nullptr && !gibbs->is_exact();
}

void draw_stage(const DrawStage& stage, SampledRows& rows, Sampler::Stream& stream, Random& random,
                const Progress& heartbeat) {
  if (const auto* gibbs = std::get_if<GibbsStage>(&stage)) {
    return gibbs->draw(rows, stream.chains[gibbs], random, heartbeat);
  }
  const auto& step = std::get<DrawStep>(stage);
  std::array<std::uint32_t, kMostBatchRows> bits;
  random.fill(std::span(bits).first(rows.stride));
  draw_column(step.thresholds.data(), step.state_count, step.axes, bits.data(), step.variable,
              rows.stride, rows.states.data());
}

bool passes_tests(const DrawRound& round, const SampledRows& rows, std::size_t row,
                  Random& random) {
  return std::ranges::all_of(round.tests, [&](const Likelihood& test) {
    const double chance = test.weights[rows.column(test.variable)[row]];
    return chance == 1 || (chance > 0 && random.uniform() < chance);
  });
}

[[noreturn]] void refuse_rare_evidence(const Model& model, const DrawRound& round, double rarest) {
  std::vector<VertexId> tested;
  tested.reserve(round.tests.size());
  for (const Likelihood& test : round.tests) tested.push_back(test.variable);
  throw LimitError(fmt::format(
      "the evidence on {} is impossible, or too rare to sample: about 1 row in {} or fewer agrees "
      "with it. Gibbs sampling would be wrong here, because of zeros or of a normaliser too large "
      "to compute. Observe or set the parents of those variables, give less evidence, or raise the "
      "memory limit",
      listed(model.graph().names(), tested), rarest));
}

}  // namespace

Sampler::Sampler(const Model& model, std::span<const VertexId> targets,
                 const Conditions& conditions, const SampleOptions& options)
    : plan_(plan_draws(model, targets, conditions, options.query)), seed_(options.seed) {
  std::ranges::sort(plan_.fixed, {}, &Setting::variable);
  calibrate(options);
}

std::optional<StateId> Sampler::fixed(VertexId variable) const {
  const auto found = std::ranges::lower_bound(plan_.fixed, variable, {}, &Setting::variable);
  if (found == plan_.fixed.end() || found->variable != variable) return std::nullopt;
  return found->state;
}

SampledRows Sampler::blank_rows(std::size_t count) const {
  SampledRows rows{count, count, std::vector<std::uint16_t>(count * plan_.model.variable_count())};
  for (const auto& [variable, state, value] : plan_.fixed) {
    std::fill_n(&rows.states[variable * count], count, static_cast<std::uint16_t>(state));
  }
  return rows;
}

/// Trial rows go through the stages, to show each Gibbs stage the parents that it will meet.
void Sampler::calibrate(const SampleOptions& options) {
  constexpr std::size_t kTrialRows = 1024;
  std::size_t wanting_parents = 0;
  for (const DrawRound& round : plan_.rounds) {
    wanting_parents += std::ranges::count_if(round.stages, [](const DrawStage& stage) {
      return needs_calibration(stage) && std::get<GibbsStage>(stage).has_parents();
    });
  }
  Stream trial{blank_rows(wanting_parents > 0 ? kTrialRows : 1)};
  Random random(seed_, Purpose::kBurnIn);
  Reporter reporter(options.query.progress, "burning in");
  const Progress heartbeat = [&](std::string_view, double) { reporter.report(0); };
  for (DrawRound& round : plan_.rounds) {
    for (DrawStage& stage : round.stages) {
      if (needs_calibration(stage)) {
        auto& gibbs = std::get<GibbsStage>(stage);
        gibbs.calibrate(plan_.model, trial.rows, options, summary_);
        if (gibbs.has_parents()) --wanting_parents;
      }
      if (wanting_parents > 0) draw_stage(stage, trial.rows, trial, random, heartbeat);
    }
    if (wanting_parents > 0 && !round.tests.empty())
      draw_until_passed(round, trial, random, heartbeat);
  }
}

Sampler::Stream Sampler::stream(std::size_t most_rows) const {
  constexpr std::size_t kCellsInCache = 1U << 18U;
  const std::size_t fitting = kCellsInCache / (plan_.model.variable_count() + 1);
  const std::size_t rows = summary_.is_exact() ? std::min({most_rows, fitting, kMostBatchRows}) : 0;
  return {blank_rows(std::max(rows / kLanes * kLanes, kLanes))};
}

void Sampler::draw_until_passed(const DrawRound& round, Stream& stream, Random& random,
                                const Progress& heartbeat) const {
  const double rarest = std::ranges::any_of(round.stages, needs_calibration) ? 1e3 : 1e5;
  SampledRows& rows = stream.rows;
  if (stream.candidates.size == 0) stream.candidates = blank_rows(rows.stride);
  SampledRows& candidates = stream.candidates;
  double& failures = stream.failures[&round];
  for (std::size_t filled = 0; filled < rows.stride;) {
    heartbeat({}, 0);
    for (const DrawStage& stage : round.stages)
      draw_stage(stage, candidates, stream, random, heartbeat);
    for (std::size_t row = 0; row < candidates.size && filled < rows.stride; ++row) {
      if (!passes_tests(round, candidates, row, random)) {
        if (++failures > 10 * rarest) refuse_rare_evidence(plan_.model, round, rarest);
        continue;
      }
      for (const VertexId variable : round.drawn) {
        rows.states[variable * rows.stride + filled] = candidates.column(variable)[row];
      }
      ++filled;
      failures -= rarest;
    }
  }
}

void Sampler::draw(std::size_t number, Stream& stream, const Progress& heartbeat) const {
  Random random(seed_, Purpose::kRows, number);
  for (const DrawRound& round : plan_.rounds) {
    if (!round.tests.empty()) {
      draw_until_passed(round, stream, random, heartbeat);
      continue;
    }
    for (const DrawStage& stage : round.stages)
      draw_stage(stage, stream.rows, stream, random, heartbeat);
  }
}

}  // namespace hyperdo
