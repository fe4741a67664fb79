#pragma once

#include <optional>
#include <vector>

#include "hyperdo/infer/sample.hpp"
#include "infer/gibbs.hpp"
#include "infer/piece.hpp"

namespace hyperdo {

/// The piece's sampler, on the piece's own numbers for its variables.
Gibbs gibbs_of(const Piece& piece);

/// Draws a piece's columns of some rows by Gibbs sampling. Without parents, chains run on from row
/// to row. With them, each row has a chain of its own, since one that kept its state while the
/// parents changed would lag behind them.
class GibbsStage {
 public:
  /// `anchor` is as `find_anchor` gives it. A lone member needs no real one, as one draw is exact.
  GibbsStage(const Piece& piece, std::vector<std::uint16_t> anchor, bool wants_independent_rows);

  bool is_exact() const { return member_count_ == 1; }
  bool has_parents() const { return ids_.size() > member_count_; }

  /// Finds how long chains take to forget their starts, for the parents' values in `rows`, and
  /// adds that to `summary`. Throws NoAnswerError if they do not. Not for an exact stage.
  void calibrate(const Model& model, const SampledRows& rows, const SampleOptions& options,
                 SampleSummary& summary);

  /// `chains` is empty at first, and is to be passed again for the rows that follow.
  void draw(SampledRows& rows, std::optional<Chains>& chains, Random& random,
            const Progress& heartbeat) const;

 private:
  struct PilotResult {
    std::size_t burn_in = 0;
    /// The most sweeps that are worth one independent draw.
    double slowest = 1;
    double r_hat = 1;
  };

  void restart(Chains& chains, Random& random) const;
  void advance(Chains& chains, Random& random, std::size_t sweeps, const Progress& heartbeat,
               const std::function<void()>& after_each = {}) const;
  std::vector<std::vector<std::uint16_t>> parent_settings(const SampledRows& rows) const;
  PilotResult pilot(const Model& model, std::span<const std::uint16_t> parents, std::size_t job,
                    const SampleOptions& options, const Progress& progress) const;

  Gibbs gibbs_;
  std::vector<VertexId> ids_;
  std::size_t member_count_;
  std::vector<std::uint16_t> anchor_;
  bool restarts_;
  std::size_t burn_in_ = 0;
  std::size_t spacing_ = 1;
};

}  // namespace hyperdo
