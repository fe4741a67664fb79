#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/search/criterion.hpp"

namespace hyperdo::search {

/// In increasing order.
using Parents = std::vector<VertexId>;
/// Each vertex's parents.
using Dag = std::vector<Parents>;

/// Smaller differences between scores are rounding.
inline constexpr double kLeastGain = 1e-4;

/// A family's score, and those of the families that are one parent away.
struct Neighbourhood {
  double score = 0;
  /// For each vertex, what adding it to the parents gains or, if it is one, removing it. Minus
  /// infinity for the child, and where the family would be too large to score.
  std::vector<double> gains;
};

/// What the searches know of the data: a log score that is a sum over families. Higher is better.
class Score {
 public:
  virtual ~Score() = default;
  virtual std::size_t variable_count() const = 0;
  /// Called on several threads at once.
  virtual Neighbourhood around(VertexId child, std::span<const VertexId> parents) const = 0;
};

/// What a criterion subtracts from the log-likelihood.
struct Prices {
  double parameter = 0;
  double edge = 0;
};

Prices prices_of(Criterion criterion, double rows, std::size_t variables);

/// Another score, less a price for each edge. If that is the same both ways, equivalent DAGs still
/// tie.
class PricedScore final : public Score {
 public:
  using Price = std::function<double(VertexId, VertexId)>;

  /// `score` must outlive it.
  PricedScore(const Score& score, Price price) : score_(score), price_(std::move(price)) {}

  std::size_t variable_count() const override { return score_.variable_count(); }
  Neighbourhood around(VertexId child, std::span<const VertexId> parents) const override;

 private:
  const Score& score_;
  Price price_;
};

/// `parents` with `vertex` added, or removed if it is there.
Parents toggled(Parents parents, VertexId vertex);

}  // namespace hyperdo::search
