#include "hyperdo/infer/sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "infer/gaussian_sampler.hpp"
#include "infer/guard.hpp"
#include "infer/precision.hpp"
#include "infer/readout.hpp"
#include "infer/sampler.hpp"

namespace hyperdo {
namespace {

/// Adds the kLanes rows from `first` on, as one step of each chain.
using AddStep = std::function<void(const SampledRows& rows, std::size_t first, Trace& trace)>;

Sampling estimate_means(const Sampler& sampler, std::size_t quantities, const AddStep& add,
                        const SampleOptions& options) {
  constexpr std::size_t kBatchRowsToEstimate = 256;
  struct Cursor {
    Sampler::Stream stream;
    std::size_t batches = 0;
    std::size_t row = 0;
  };
  std::vector<Cursor> cursors(Sampler::kStreams, {sampler.stream(kBatchRowsToEstimate)});
  const auto advance = [&](std::size_t block, std::size_t steps, Trace& trace,
                           const Progress& beat) {
    auto& [stream, batches, row] = cursors[block];
    for (; steps > 0; --steps, row = (row + kLanes) % stream.rows.size) {
      if (row == 0) {
        beat({}, 0);
        sampler.draw(batches++ * Sampler::kStreams + block, stream, beat);
      }
      add(stream.rows, row, trace);
    }
  };
  const std::size_t spacing = std::max<std::size_t>(sampler.summary().spacing, 1);
  PreciseMeans found = run_to_precision(
      {.quantities = quantities,
       .blocks = Sampler::kStreams,
       .precision = options.precision,
       .jump = 1,
       .is_independent = sampler.summary().spacing == 0,
       .most_steps_to_mix = std::max<std::size_t>(options.most_sweeps / spacing, 2000)},
      advance, options.query.progress);
  Sampling result{std::move(found.means), sampler.summary()};
  result.summary.rows = found.steps * Sampler::kStreams * kLanes;
  return result;
}

/// Whether the variable is set or observed, or has only one state.
bool is_certain(const Model& model, const Sampler& sampler, VertexId variable) {
  return sampler.fixed(variable) || model.state_count(variable) == 1;
}

std::vector<double> values_of(const Sampling& sampling) {
  std::vector<double> values;
  values.reserve(sampling.means.size());
  for (const SampledMean& mean : sampling.means) values.push_back(mean.value);
  return values;
}

void require_distinct_targets(const Model& model, std::span<const VertexId> targets) {
  std::vector<bool> is_listed(model.variable_count());
  for (const VertexId target : targets) {
    require_known(model, target);
    if (is_listed[target]) {
      throw InputError(fmt::format("'{}' is a target twice; list it once", model.name(target)));
    }
    is_listed[target] = true;
  }
}

Sampler checked_sampler(const Model& model, std::span<const VertexId> targets, bool is_joint,
                        const Conditions& conditions, const SampleOptions& options) {
  if (model.has_measurements()) {
    throw InputError(
        "the exact method serves a model with measurements, and sampling does not estimate its "
        "answers; leave the method out, or draw rows with sample");
  }
  require_distinct_targets(model, targets);
  guard_query(model, targets, conditions, is_joint);
  return {model, targets, conditions, options};
}

}  // namespace

void SampledRows::copy_column(std::size_t variable, std::int8_t* codes) const {
  // GCC 12 vectorises this loop, and not the same thing through std::ranges.
  for (const std::uint16_t state : column(variable)) *codes++ = static_cast<std::int8_t>(state);
}

void SampledRows::copy_column(std::size_t variable, std::int32_t* codes) const {
  std::ranges::copy(column(variable), codes);
}

SampleSummary sample(const Model& model, std::span<const VertexId> targets, std::size_t rows,
                     const Conditions& conditions, const SampleOptions& options,
                     const std::function<void(const SampledRows&)>& take) {
  require_distinct_targets(model, targets);
  guard_query(model, targets, conditions, /*is_joint=*/true);
  std::optional<GaussianSampler> measured;
  if (model.has_measurements()) measured.emplace(model, targets, conditions, options);
  const Sampler sampler =
      measured ? measured->category_sampler(options) : Sampler(model, targets, conditions, options);
  std::vector<Sampler::Stream> streams{sampler.stream(std::numeric_limits<std::size_t>::max())};
  const std::size_t batch_rows = streams[0].rows.stride;
  const std::size_t batches = rows / batch_rows + (rows % batch_rows > 0 ? 1 : 0);
  while (streams.size() < std::min(batches, Sampler::kStreams)) streams.push_back(streams[0]);

  Reporter reporter(options.query.progress, "sampling");
  for (std::size_t first = 0; first < batches; first += streams.size()) {
    const Progress overall = [&](std::string_view, double) {
      reporter.report(static_cast<double>(first) / static_cast<double>(batches));
    };
    overall({}, 0);
    const std::size_t count = std::min(streams.size(), batches - first);
    run_jobs(count, "sampling", overall, [&](std::size_t i, const Progress& heartbeat) {
      sampler.draw(first + i, streams[i], heartbeat);
      if (measured) measured->draw(first + i, streams[i].rows);
    });
    for (std::size_t i = 0; i < count; ++i) {
      streams[i].rows.size = std::min(batch_rows, rows - (first + i) * batch_rows);
      take(streams[i].rows);
    }
  }
  SampleSummary summary = sampler.summary();
  summary.rows = rows;
  return summary;
}

Sampled<Marginals> sampled_marginals(const Model& model, std::span<const VertexId> targets,
                                     const Conditions& conditions, const SampleOptions& options) {
  const Sampler sampler = checked_sampler(model, targets, false, conditions, options);
  const std::vector<std::size_t> starts = marginal_starts(model, targets);
  const auto add = [&](const SampledRows& rows, std::size_t first, Trace& trace) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const auto states = rows.column(targets[i]).subspan(first);
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        trace.add_ones(starts[i] + states[lane], lane, 1);
    }
  };
  Sampling sampling = estimate_means(sampler, starts.back(), add, options);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!is_certain(model, sampler, targets[i])) continue;
    for (std::size_t k = starts[i]; k < starts[i + 1]; ++k) sampling.means[k].standard_error = 0;
  }
  Marginals answer{{targets.begin(), targets.end()}, values_of(sampling), starts, {}};
  return {std::move(answer), std::move(sampling)};
}

Sampled<Joint> sampled_joint(const Model& model, std::span<const VertexId> targets,
                             const Conditions& conditions, const SampleOptions& options) {
  constexpr std::size_t kMostCells = 100'000;
  std::size_t cells = 1;
  for (const VertexId target : targets) {
    require_known(model, target);
    cells *= model.state_count(target);
    if (cells <= kMostCells) continue;
    throw LimitError(
        "the targets have more than 100,000 joint settings, which is too many to estimate; name "
        "fewer, or draw rows with sample");
  }
  const Sampler sampler = checked_sampler(model, targets, true, conditions, options);
  const auto add = [&](const SampledRows& rows, std::size_t first, Trace& trace) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      std::size_t cell = 0;
      for (const VertexId v : targets)
        cell = cell * model.state_count(v) + rows.column(v)[first + lane];
      trace.add_ones(cell, lane, 1);
    }
  };
  Sampling sampling = estimate_means(sampler, cells, add, options);
  Joint answer{{targets.begin(), targets.end()}, values_of(sampling), {}};
  return {std::move(answer), std::move(sampling)};
}

Sampling sampled_count(const Model& model, std::span<const Setting> events,
                       const Conditions& conditions, const SampleOptions& options) {
  std::vector<VertexId> targets;
  for (const Setting& event : events) {
    require_known(model, event);
    targets.push_back(event.variable);
  }
  std::sort(targets.begin(), targets.end());
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  const Sampler sampler = checked_sampler(model, targets, false, conditions, options);
  const auto add = [&](const SampledRows& rows, std::size_t first, Trace& trace) {
    std::array<std::uint32_t, kLanes> counts{};
    for (const auto& [variable, state, value] : events) {
      const auto states = rows.column(variable).subspan(first);
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        counts[lane] += states[lane] == state ? 1 : 0;
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) trace.add(0, lane, counts[lane]);
  };
  Sampling sampling = estimate_means(sampler, 1, add, options);
  if (std::ranges::all_of(targets, [&](VertexId v) { return is_certain(model, sampler, v); })) {
    sampling.means[0].standard_error = 0;
  }
  return sampling;
}

}  // namespace hyperdo
