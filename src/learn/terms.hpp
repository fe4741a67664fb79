#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {

/// A component's log-linear parameters: one block for each set of variables that lies in a
/// hyperedge and has a member. Potentials are not unique, but these are.
///
/// Parameters are coefficients of orthogonal contrasts with mean square one, so their sum of
/// squares does not depend on the order of the states, and optimisers find them well scaled.
class Terms {
 public:
  struct Block {
    /// In increasing order.
    std::vector<std::size_t> variables;
    std::size_t first;
    std::size_t size;
  };

  Terms() = default;
  /// Variables are positions in `sizes`; those from `first_member` on are the members.
  Terms(std::vector<std::size_t> sizes, std::size_t first_member,
        std::vector<std::vector<std::size_t>> scopes);

  std::size_t size() const { return size_; }
  std::span<const Block> blocks() const { return blocks_; }

  /// Independent normal parameters with these precisions give every log odds a standard deviation
  /// of 2, every log odds ratio one of 4, and so on, however many states there are.
  std::span<const double> precisions() const { return precisions_; }

  /// The log potentials, one for each scope.
  void log_tables(std::span<const double> parameters, Tables& logs) const;
  /// The transpose of `log_tables`, which turns derivatives by log potentials into derivatives by
  /// parameters. Overwrites `tables`.
  void project(Tables& tables, std::span<double> out) const;

  /// The parameters that give the same distribution as these log potentials.
  std::vector<double> coefficients(Tables logs) const;

  /// The same terms as contrasts with the first states: log odds ratios.
  std::vector<double> log_odds_ratios(Tables logs) const {
    return from_corner(std::move(logs), -1);
  }
  /// Their variances in a full table, from the variance of each log count.
  std::vector<double> variances(Tables of_logs) const { return from_corner(std::move(of_logs), 1); }

 private:
  static constexpr std::int32_t kNoTerm = -1;
  /// Cell x of a table stands for the term of the variables that are past their first state in x.
  struct Cell {
    std::int32_t parameter = kNoTerm;
    /// Of the tables that have the term, only the first carries it.
    bool carries = false;
  };

  template <class Change>
  void along_each_axis(std::size_t edge, std::vector<double>& table, Change change) const;
  /// Replaces a table by its inner product with each contrast.
  void to_contrasts(std::size_t edge, std::vector<double>& table) const;
  /// For each parameter, the sum of its cells in all tables.
  std::vector<double> summed(const Tables& tables) const;
  std::vector<double> from_corner(Tables tables, double sign) const;

  std::vector<std::size_t> sizes_;
  std::vector<std::vector<std::size_t>> scopes_;
  std::vector<std::vector<double>> contrast_scales_;
  std::vector<std::vector<Cell>> cells_;
  std::vector<Block> blocks_;
  std::vector<double> precisions_;
  std::size_t size_ = 0;
};

}  // namespace hyperdo
