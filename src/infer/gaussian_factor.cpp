#include "infer/gaussian_factor.hpp"

#include <fmt/core.h>

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <type_traits>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// With every diagonal entry stored, which Eigen's ordering needs.
SparseMatrix upper_triangle(std::size_t size, std::span<const SparseEntry> entries) {
  const auto rows = static_cast<int>(size);
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(entries.size() + size);
  for (int row = 0; row < rows; ++row) triplets.emplace_back(row, row, 0);
  for (const auto& [row, column, value] : entries) {
    triplets.emplace_back(std::min(row, column), std::max(row, column), value);
  }
  SparseMatrix matrix(rows, rows);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// Walks each row of L up the elimination tree.
Cost factorisation_cost(const SparseMatrix& upper, double most_bytes) {
  constexpr double kEntryBytes = sizeof(double) + sizeof(int);
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const double most = std::min<double>(most_bytes / kEntryBytes, std::numeric_limits<int>::max());
  std::vector<int> parent(upper.rows(), -1);
  std::vector<int> last_row(upper.rows());
  std::vector<int> heights(upper.rows());
  std::int64_t entries = upper.rows();
  std::int64_t operations = upper.rows();
  for (int row = 0; row < upper.rows(); ++row) {
    last_row[row] = row;
    for (SparseMatrix::InnerIterator entry(upper, row); entry; ++entry) {
      for (int column = entry.index(); last_row[column] != row; column = parent[column]) {
        if (parent[column] < 0) parent[column] = row;
        last_row[column] = row;
        operations += ++heights[column];
        ++entries;
      }
    }
    if (static_cast<double>(entries) > most) return {kEndless, kEndless, kEndless};
  }
  const auto stored = static_cast<double>(entries);
  return {kEntryBytes * stored, static_cast<double>(operations), stored};
}

/// Lets the compiler unroll the usual widths.
template <class Body>
void at_known_width(std::size_t width, Body body) {
  if (width == 1) return body(std::integral_constant<std::size_t, 1>());
  if (width == Panel::kWidth) return body(std::integral_constant<std::size_t, Panel::kWidth>());
  body(width);
}

}  // namespace

std::vector<std::uint32_t> fill_reducing_order(std::size_t size,
                                               std::span<const SparseEntry> entries) {
  const SparseMatrix upper = upper_triangle(size, entries);
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(upper.selfadjointView<Eigen::Upper>(), order);
  return {order.indices().begin(), order.indices().end()};
}

struct SparseFactor::Numbers {
  /// Below the diagonal, column by column.
  const SparseMatrix& lower() const { return factor.matrixL().nestedExpression(); }

  SparseMatrix upper;
  std::once_flag once;
  Eigen::SimplicialLDLT<SparseMatrix, Eigen::Upper, Eigen::NaturalOrdering<int>> factor;
  Eigen::VectorXd pivots;
};

SparseFactor::SparseFactor(std::size_t size, std::span<const SparseEntry> entries,
                           double most_bytes)
    : numbers_(std::make_unique<Numbers>()) {
  numbers_->upper = upper_triangle(size, entries);
  cost_ = factorisation_cost(numbers_->upper, most_bytes);
}

SparseFactor::~SparseFactor() = default;

std::span<const double> SparseFactor::pivots() const {
  std::call_once(numbers_->once, [&] {
    numbers_->pivots = numbers_->factor.compute(numbers_->upper).vectorD();
    SparseMatrix().swap(numbers_->upper);
  });
  return {numbers_->pivots.data(), static_cast<std::size_t>(numbers_->pivots.size())};
}

double SparseFactor::log_determinant() const {
  double sum = 0;
  for (const double pivot : pivots()) {
    sum += std::log(std::abs(pivot));
    if (!std::isfinite(sum)) break;
  }
  return sum;
}

void SparseFactor::solve_lower(double* rows, std::size_t width) const {
  const SparseMatrix& lower = numbers_->lower();
  at_known_width(width, [&](auto known) {
    for (Eigen::Index column = 0; column < lower.cols(); ++column) {
      const double* solved = rows + column * known;
      if (std::all_of(solved, solved + known, [](double x) { return x == 0; })) continue;
      for (SparseMatrix::InnerIterator entry(lower, column); entry; ++entry) {
        add_multiple(rows + entry.index() * known, -entry.value(), solved, known);
      }
    }
  });
}

void SparseFactor::solve_upper(double* rows, std::size_t width) const {
  const SparseMatrix& lower = numbers_->lower();
  at_known_width(width, [&](auto known) {
    for (Eigen::Index column = lower.cols(); column-- > 0;) {
      for (SparseMatrix::InnerIterator entry(lower, column); entry; ++entry) {
        add_multiple(rows + column * known, -entry.value(), rows + entry.index() * known, known);
      }
    }
  });
}

void SparseFactor::solve(Panel& panel) const {
  const auto diagonal = pivots();
  solve_lower(panel[0], panel.width);
  for (std::size_t row = 0; row < diagonal.size(); ++row) {
    for (double& value : std::span(panel[row], panel.width)) value /= diagonal[row];
  }
  solve_upper(panel[0], panel.width);
}

std::vector<double> SparseFactor::inverse_diagonal() const {
  const SparseMatrix& lower = numbers_->lower();
  const int* starts = lower.outerIndexPtr();
  const int* rows = lower.innerIndexPtr();
  const double* factors = lower.valuePtr();
  // The inverse's entries, at the places of L's. A column's rows are all joined in later columns.
  std::vector<double> below(lower.nonZeros());
  std::vector<double> diagonal(lower.cols());
  std::vector<int> place(lower.cols(), -1);
  for (auto column = static_cast<int>(lower.cols()); column-- > 0;) {
    const int first = starts[column];
    const int end = starts[column + 1];
    for (int p = first; p < end; ++p) place[rows[p]] = p;
    for (int p = first; p < end; ++p) {
      below[p] -= factors[p] * diagonal[rows[p]];
      for (int q = starts[rows[p]]; q < starts[rows[p] + 1] && rows[q] <= rows[end - 1]; ++q) {
        const int other = place[rows[q]];
        if (other < first || other >= end) continue;
        below[other] -= factors[p] * below[q];
        below[p] -= factors[other] * below[q];
      }
    }
    diagonal[column] = 1 / numbers_->pivots[column];
    for (int p = first; p < end; ++p) diagonal[column] -= factors[p] * below[p];
  }
  return diagonal;
}

void add_cost(Cost& total, const Cost& more) {
  total.bytes += more.bytes;
  total.operations += more.operations;
  total.largest_table = std::max(total.largest_table, more.largest_table);
}

void require_memory(double bytes, const QueryOptions& options, std::string_view what,
                    std::string_view remedy) {
  if (bytes <= options.memory_limit) return;
  throw LimitError(
      fmt::format("{} would need {}, and the limit is {}. {}, or raise the memory limit", what,
                  std::isinf(bytes) ? "more memory" : format_bytes(bytes) + " of memory",
                  format_bytes(options.memory_limit), remedy));
}

}  // namespace hyperdo
