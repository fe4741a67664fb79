#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "data/moments.hpp"
#include "learn/gaussian_scatter.hpp"

namespace hyperdo {

/// The products of all pairs of complete measurements, so that a regression needs no pass over the
/// rows. Strata and skipped rows take away a term of low rank, which is kept for the next time.
/// Safe to share between threads.
class Products {
  struct Grouping;

 public:
  /// `rows` must outlive it, and have positive weights.
  explicit Products(const Rows& rows);

  /// The products for one choice of strata and rows.
  class Within {
   public:
    double operator()(std::size_t first, std::size_t second) const;
    /// Writes its product with each of `columns`, or each one's square, at that column's place.
    void fill(std::size_t first, std::span<const std::size_t> columns, std::span<double> row) const;
    void fill_squares(std::span<const std::size_t> columns, std::span<double> row) const;
    double floor(std::size_t column) const { return owner_->floors_[column]; }

    double weight = 0;
    std::size_t rows = 0;
    std::size_t strata = 0;

   private:
    friend class Products;
    const Products* owner_ = nullptr;
    std::shared_ptr<const Grouping> grouping_;
  };

  /// The columns must be complete. The result serves the measurements among them.
  Within within(const RegressionColumns& columns) const;
  /// `scatter_within`, which it calls if a column is incomplete.
  Scatter scatter(const RegressionColumns& columns) const;

 private:
  using Key = std::pair<std::vector<std::size_t>, std::vector<std::size_t>>;

  std::shared_ptr<Grouping> grouping_of(const RegressionColumns& columns) const;
  std::vector<double> loadings(const Grouping& grouping, std::size_t column) const;

  const Rows& rows_;
  std::vector<bool> is_complete_;
  /// By column, for the complete measurements.
  std::vector<std::size_t> places_;
  std::vector<double> squares_;
  std::vector<double> floors_;
  Moments moments_;

  mutable std::mutex mutex_;
  mutable std::map<Key, std::shared_ptr<Grouping>> groupings_;
  mutable std::size_t bytes_kept_ = 0;
};

}  // namespace hyperdo
