#pragma once

#include <cstdint>
#include <vector>

#include "core/random.hpp"
#include "data/row_parts.hpp"
#include "learn/design.hpp"
#include "search/score.hpp"

namespace hyperdo::search {

/// The most observations with missing cells that weights may stand for, since each gets a row.
inline constexpr double kMostImputedRows = 10'000'000;

/// A table whose missing cells are drawn from a DAG that is fitted to it, again and again: the
/// stochastic form of structural EM (Friedman 1998). It assumes that they are missing at random.
class Imputation {
 public:
  /// Starts with draws from the columns' margins. Throws LimitError past `kMostImputedRows`.
  Imputation(const Rows& rows, const Regimes& regimes, std::uint64_t seed);

  const Rows& rows() const { return rows_; }
  /// Fits the DAG's families, and redraws each missing cell given the rest of its row.
  void redraw(const Dag& dag);
  /// The share of the rows that held both cells. It is never quite zero.
  double share_observed(VertexId first, VertexId second) const;

 private:
  struct Fitted;

  std::size_t variable_count() const { return missing_.size(); }
  bool counts_for(std::size_t row, VertexId child) const;
  void split_incomplete_rows();
  void draw_from_margin(VertexId variable);
  Fitted fit(const Dag& dag) const;
  void redraw_cell(const Fitted& fitted, VertexId v, std::size_t row, Random& random);

  Rows rows_;
  Regimes regimes_;
  std::uint64_t seed_;
  std::size_t sweeps_ = 0;
  /// For each variable, the rows that lack it, in increasing order.
  std::vector<std::vector<std::uint32_t>> missing_;
  /// For each pair of variables, the weight of the rows that lack both.
  std::vector<double> both_missing_;
  double total_ = 0;
};

/// A score of imputed rows. Drawn cells echo the chance patterns of the table that they came from,
/// by (2 - s) / s for a column with a share s observed. So an interaction's parameters cost that
/// much more for each of its variables.
class ImputedScore final : public Score {
 public:
  /// `score` must outlive it.
  ImputedScore(const Score& score, const Imputation& imputation, double parameter_price);

  std::size_t variable_count() const override { return states_.size(); }
  Neighbourhood around(VertexId child, std::span<const VertexId> parents) const override;

 private:
  const Score& score_;
  double price_;
  std::vector<bool> is_measurement_;
  /// A measurement has one slope, as if it had two states.
  std::vector<double> states_;
  std::vector<double> inflated_states_;
};

}  // namespace hyperdo::search
