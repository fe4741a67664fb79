#pragma once

#include <map>
#include <optional>
#include <span>

#include "hyperdo/infer/sample.hpp"
#include "infer/draw_plan.hpp"

namespace hyperdo {

/// Draws batches of rows by a calibrated plan. Threads may share it.
class Sampler {
 public:
  /// Batch i comes from stream i modulo this, so rows do not depend on the threads.
  static constexpr std::size_t kStreams = 8;

  /// What one stream carries from batch to batch. In a batch, row r continues chain r mod kLanes.
  struct Stream {
    SampledRows rows;
    SampledRows candidates = {};
    std::map<const GibbsStage*, std::optional<Chains>> chains = {};
    /// For each round with tests, the rows that failed beyond what those that passed make up for.
    std::map<const DrawRound*, double> failures = {};
  };

  Sampler(const Model& model, std::span<const VertexId> targets, const Conditions& conditions,
          const SampleOptions& options);

  const SampleSummary& summary() const { return summary_; }
  /// The state of a variable that is set or observed.
  std::optional<StateId> fixed(VertexId variable) const;

  /// A stream whose batches have at most `most_rows` rows, and fewer if rows are long or slow.
  Stream stream(std::size_t most_rows) const;
  /// Replaces the stream's rows with batch `number`.
  void draw(std::size_t number, Stream& stream, const Progress& heartbeat) const;

 private:
  SampledRows blank_rows(std::size_t count) const;
  void calibrate(const SampleOptions& options);
  void draw_until_passed(const DrawRound& round, Stream& stream, Random& random,
                         const Progress& heartbeat) const;

  DrawPlan plan_;
  std::uint64_t seed_;
  SampleSummary summary_;
};

}  // namespace hyperdo
