#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "hyperdo/core/lists.hpp"
#include "infer/gaussian_factor.hpp"

namespace hyperdo {

/// A component's K and its factor.
struct ComponentFactor {
  /// Over the members in increasing order.
  std::vector<SparseEntry> precision;
  /// The members' positions, in the order of the factor's rows.
  std::vector<std::uint32_t> order;
  std::unique_ptr<const SparseFactor> factor;
};

/// The factors that some system still holds. They are found by their numbers, so an intervention
/// costs only the components that it changes. Safe to share between threads.
class FactorCache {
 public:
  std::shared_ptr<const ComponentFactor> get(std::span<const VertexId> members,
                                             std::vector<SparseEntry> precision, double most_bytes);

 private:
  std::mutex mutex_;
  std::multimap<VertexId, std::weak_ptr<const ComponentFactor>> by_first_member_;
};

/// The equations K x = h + B x + noise of the measurements that are anterior to some seeds, after
/// redirection. Each is one row. K is block diagonal, the noise has the covariance K, and B looks
/// only at earlier blocks. A set variable has no row, and a seen one acts on its children through
/// h, so h holds all that depends on values and states (gaussian_intercepts.hpp).
class GaussianSystem {
 public:
  /// The rows of one component.
  struct Block {
    std::uint32_t first;
    std::uint32_t end;
    /// Null for a single row.
    std::shared_ptr<const ComponentFactor> component;
    /// It has no noise.
    bool is_exact;
  };
  struct Slope {
    std::uint32_t parent;
    double value;
  };
  /// Adds the variable's value, times `slope`, to the row's h.
  struct Input {
    std::uint32_t row;
    VertexId variable;
    double slope;
  };

  /// Only plans. All three lists are of measurements, and none is both set and seen.
  GaussianSystem(const Model& model, std::span<const VertexId> seeds, std::span<const VertexId> set,
                 std::span<const VertexId> seen, FactorCache& cache, double most_bytes);
  /// Of `factorise`, and of one sweep.
  const Cost& cost() const { return cost_; }
  double sweep_operations() const { return sweep_operations_; }
  /// Needed once, before any sweep. Throws InputError, which names the variables, if a K is not
  /// positive definite, and LimitError past the memory limit.
  void factorise(const QueryOptions& options);

  const Model& model() const { return model_; }
  std::size_t size() const { return variables_.size(); }
  VertexId variable(std::size_t row) const { return variables_[row]; }
  bool has_row(VertexId variable) const { return rows_[variable] != kNoRow; }
  std::uint32_t row(VertexId variable) const { return rows_[variable]; }
  /// Parents first.
  std::span<const Block> blocks() const { return blocks_; }
  std::span<const HyperedgeId> hyperedges() const { return hyperedges_; }
  /// The row of B, in which repeats add up.
  std::span<const Slope> slopes(std::size_t row) const { return slopes_[row]; }
  std::span<const Input> inputs() const { return inputs_; }
  /// K's entries in the blocks that have noise, its diagonal, and their log determinant.
  std::vector<SparseEntry> precision() const;
  double diagonal(std::size_t row) const { return diagonal_[row]; }
  double log_determinant() const;

  /// Turns columns of h into the means. With `noise`, columns of independent standard normals,
  /// it turns them into draws.
  void forward(Panel& panel, const Panel* noise = nullptr) const;
  /// The transpose. Turns each column of weights w into the gradient of w'x in h, and returns its
  /// gradient in the noise, whose squares add up to the variance of w'x.
  Panel backward(Panel& panel) const;
  /// Turns each column of weights w into the covariances of x with w'x.
  void multiply_by_covariance(Panel& panel) const;
  /// The diagonal of the inverse of the block's K: the members' variances given their parents,
  /// unless the block is exact.
  std::vector<double> inverse_diagonal(const Block& block) const;

 private:
  static constexpr std::uint32_t kNoRow = UINT32_MAX;

  void add_block(std::vector<VertexId> members, std::span<const HyperedgeId> edges,
                 FactorCache& cache, double most_bytes);
  void add_slopes(const std::vector<bool>& is_known);
  [[noreturn]] void refuse_block(const Block& block, std::size_t failed_row) const;

  Model model_;
  std::vector<VertexId> variables_;
  std::vector<std::uint32_t> rows_;
  std::vector<Block> blocks_;
  std::vector<HyperedgeId> hyperedges_;
  Lists<Slope> slopes_;
  std::vector<Input> inputs_;
  std::vector<double> diagonal_;
  std::vector<double> inverse_pivots_;
  std::vector<double> noise_scales_;
  Cost cost_;
  double sweep_operations_ = 0;
};

}  // namespace hyperdo
