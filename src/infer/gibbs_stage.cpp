#include "infer/gibbs_stage.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/jobs.hpp"
#include "infer/precision.hpp"

namespace hyperdo {
namespace {

/// How often each member was in each state but its first, in each lane.
class StateCounts {
 public:
  /// A member's states are numbered from `starts[member]`.
  explicit StateCounts(std::span<const std::size_t> starts)
      : starts_(starts), counts_(starts.back()) {}

  void add(const Chains& chains) {
    for (std::size_t member = 0; member + 1 < starts_.size(); ++member) {
      const LaneStates states = chains.states[member];
      auto* counts = counts_.data() + starts_[member];
      if (starts_[member + 1] - starts_[member] == 1) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) (*counts)[lane] += states[lane];
        continue;
      }
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        if (states[lane] > 0) ++counts[states[lane] - 1][lane];
      }
    }
  }

  void add_to(Trace& trace) const {
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) trace.add_ones(i, lane, counts_[i][lane]);
    }
  }

 private:
  std::span<const std::size_t> starts_;
  std::vector<std::array<std::uint32_t, kLanes>> counts_;
};

}  // namespace

Gibbs gibbs_of(const Piece& piece) {
  GibbsTerms terms(piece.sizes);
  for (const LogTable& table : piece.tables) {
    terms.add(terms.add_table(table.variables.size(), table.logs), table.variables);
  }
  std::vector<std::uint32_t> members(piece.member_count);
  std::iota(members.begin(), members.end(), 0);
  return {std::move(terms), members};
}

GibbsStage::GibbsStage(const Piece& piece, std::vector<std::uint16_t> anchor,
                       bool wants_independent_rows)
    : gibbs_(gibbs_of(piece)),
      ids_(piece.ids),
      member_count_(piece.member_count),
      anchor_(std::move(anchor)),
      restarts_(wants_independent_rows || piece.has_parents()) {}

void GibbsStage::restart(Chains& chains, Random& random) const {
  for (std::size_t member = 0; member < member_count_; ++member) {
    chains.states[member].fill(anchor_[member]);
  }
  gibbs_.scatter(chains, random);
}

void GibbsStage::advance(Chains& chains, Random& random, std::size_t sweeps,
                         const Progress& heartbeat, const std::function<void()>& after_each) const {
  constexpr std::size_t kUpdatesBetweenBeats = 4096;
  std::size_t updates = 0;
  gibbs_.sweep(chains, random, sweeps, [&] {
    if (after_each) after_each();
    updates += member_count_;
    if (updates < kUpdatesBetweenBeats) return;
    updates = 0;
    heartbeat({}, 0);
  });
}

/// The distinct ones; if they are many, the most frequent.
std::vector<std::vector<std::uint16_t>> GibbsStage::parent_settings(const SampledRows& rows) const {
  constexpr std::size_t kMostSettings = 32;
  std::map<std::vector<std::uint16_t>, std::size_t> counts;
  std::vector<std::vector<std::uint16_t>> settings;
  for (std::size_t row = 0; row < rows.size; ++row) {
    std::vector<std::uint16_t> setting;
    for (const VertexId parent : std::span(ids_).subspan(member_count_)) {
      setting.push_back(rows.column(parent)[row]);
    }
    if (++counts[setting] == 1) settings.push_back(std::move(setting));
  }
  std::ranges::stable_sort(settings, std::greater(), [&](const auto& one) { return counts[one]; });
  settings.resize(std::min(settings.size(), kMostSettings));
  return settings;
}

/// Every member is watched, since a target may barely show that others are stuck in one mode.
GibbsStage::PilotResult GibbsStage::pilot(const Model& model,
                                          std::span<const std::uint16_t> parents, std::size_t job,
                                          const SampleOptions& options,
                                          const Progress& progress) const {
  std::vector<std::size_t> starts{0};
  for (std::size_t member = 0; member < member_count_; ++member) {
    starts.push_back(starts.back() + model.state_count(ids_[member]) - 1);
  }
  const PrecisionGoal goal{
      .quantities = starts.back(),
      .blocks = has_parents() ? 1U : 4U,
      .precision = std::numeric_limits<double>::infinity(),
      .largest_r_hat = restarts_ ? 1.05 : 1.02,
      .most_steps_to_mix = options.most_sweeps,
      .name =
          [&](std::size_t quantity) {
            return model.name(
                ids_[std::ranges::upper_bound(starts, quantity) - starts.begin() - 1]);
          },
      .remedy =
          "Allow more sweeps (--max-sweeps, or max_sweeps in Python), or observe or set some "
          "of the strongly coupled variables"};
  std::vector<Chains> blocks(goal.blocks, Chains(ids_.size()));
  std::vector<Random> streams;
  for (Chains& chains : blocks) {
    streams.emplace_back(options.seed, Purpose::kPilot, ids_[0],
                         job * goal.blocks + streams.size());
    for (std::size_t i = 0; i < parents.size(); ++i)
      chains.states[member_count_ + i].fill(parents[i]);
    restart(chains, streams.back());
  }
  const auto run = [&](std::size_t block, std::size_t steps, Trace& trace, const Progress& beat) {
    StateCounts counts(starts);
    advance(blocks[block], streams[block], steps, beat, [&] { counts.add(blocks[block]); });
    counts.add_to(trace);
  };
  const PreciseMeans found = run_to_precision(goal, run, progress);
  PilotResult result{found.burn_in};
  const auto draws = static_cast<double>(found.steps * goal.blocks * kLanes);
  for (const SampledMean& mean : found.means) {
    result.slowest = std::max(result.slowest, draws / mean.effective_size);
    result.r_hat = std::max(result.r_hat, mean.r_hat);
  }
  return result;
}

void GibbsStage::calibrate(const Model& model, const SampledRows& rows,
                           const SampleOptions& options, SampleSummary& summary) {
  const auto settings = parent_settings(rows);
  std::vector<PilotResult> results(settings.size());
  run_jobs(settings.size(), "burning in", options.query.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             results[i] = pilot(model, settings[i], i, options, heartbeat);
           });
  for (const PilotResult& result : results) {
    burn_in_ = std::max(burn_in_, result.burn_in);
    if (!restarts_) spacing_ = static_cast<std::size_t>(std::ceil(2 * result.slowest));
    summary.r_hat = std::max(summary.r_hat, result.r_hat);
  }
  summary.gibbs_variables += member_count_;
  summary.burn_in = std::max(summary.burn_in, burn_in_);
  if (!restarts_) summary.spacing = std::max(summary.spacing, spacing_);
}

void GibbsStage::draw(SampledRows& rows, std::optional<Chains>& chains, Random& random,
                      const Progress& heartbeat) const {
  for (std::size_t first = 0; first < rows.stride; first += kLanes) {
    const auto cells = [&](std::size_t i) { return &rows.states[ids_[i] * rows.stride + first]; };
    const bool starts = restarts_ || !chains;
    if (!chains) chains.emplace(ids_.size());
    for (std::size_t i = member_count_; i < ids_.size(); ++i) {
      std::copy_n(cells(i), kLanes, chains->states[i].begin());
    }
    if (starts && !is_exact()) restart(*chains, random);
    advance(*chains, random, (starts ? burn_in_ : 0) + spacing_, heartbeat);
    for (std::size_t i = 0; i < member_count_; ++i) std::ranges::copy(chains->states[i], cells(i));
  }
}

}  // namespace hyperdo
