#include "learn/gaussian_likelihood.hpp"

#include <algorithm>

namespace hyperdo::measured {
namespace {

/// What the numbers imply for an arm's rows, over all the component's columns twice.
struct Implied {
  /// Of a row, given the columns that do not respond.
  Matrix covariance;
  /// The products that the rows would have with each responder at its mean.
  Matrix of_means;
  double log_likelihood = 0;
};

std::optional<Implied> implied_by(const Matrix& numbers, const Arm& arm, const Indices& free) {
  Indices fixed;
  for (std::size_t k = 0; k < numbers.columns; ++k) {
    if (!std::ranges::binary_search(free, k)) fixed.push_back(k);
  }
  const Matrix precision = numbers.part(free, free);
  const std::optional<Matrix> root = inverse_root(precision);
  if (!root) return std::nullopt;
  const Matrix covariance = times_transposed(*root, *root);
  const Matrix pulls = numbers.part(free, fixed);
  // The responders' means are minus this times the fixed columns.
  const Matrix slopes = times_transposed(covariance, transposed(pulls));
  const Matrix across = times_transposed(slopes, arm.products.part(fixed, fixed));
  const Matrix among = times_transposed(across, slopes);

  Implied implied{Matrix(numbers.columns, numbers.columns), arm.products};
  double squares = 0;
  for (std::size_t i = 0; i < free.size(); ++i) {
    for (std::size_t j = 0; j < free.size(); ++j) {
      implied.covariance(free[i], free[j]) = covariance(i, j);
      implied.of_means(free[i], free[j]) = among(i, j);
      squares += precision(i, j) * (arm.products(free[i], free[j]) + among(i, j));
    }
    for (std::size_t j = 0; j < fixed.size(); ++j) {
      implied.of_means(free[i], fixed[j]) = implied.of_means(fixed[j], free[i]) = -across(i, j);
      squares += 2 * pulls(i, j) * arm.products(free[i], fixed[j]);
    }
  }
  implied.log_likelihood = -arm.weight * log_determinant(*root) - squares / 2;
  return implied;
}

/// An entry multiplies the product of its two columns in the exponent, or half of a square.
double share_of(Entry entry) { return entry.member == entry.column ? 0.5 : 1; }

/// The covariances of those products, by Isserlis's theorem.
void add_information(const Implied& implied, const Matrix& expected, std::span<const Entry> entries,
                     Matrix& information) {
  const Matrix& covariance = implied.covariance;
  for (std::size_t a = 0; a < entries.size(); ++a) {
    const auto [j, k] = entries[a];
    for (std::size_t b = 0; b <= a; ++b) {
      const auto [l, m] = entries[b];
      information(a, b) +=
          share_of(entries[a]) * share_of(entries[b]) *
          (covariance(j, l) * expected(k, m) + covariance(j, m) * expected(k, l) +
           covariance(k, m) * implied.of_means(j, l) + covariance(k, l) * implied.of_means(j, m));
    }
  }
}

}  // namespace

void move_along(Matrix& numbers, std::span<const Entry> entries, std::span<const double> steps,
                double scale) {
  for (std::size_t a = 0; a < entries.size(); ++a) {
    const auto [j, k] = entries[a];
    numbers(j, k) += scale * steps[a];
    if (k < numbers.rows) numbers(k, j) = numbers(j, k);
  }
}

std::optional<Likelihood> likelihood_at(const Component& component, std::span<const Arm> arms,
                                        const Matrix& numbers, std::span<const Entry> entries,
                                        Derivatives derivatives) {
  Likelihood total{0, std::vector<double>(entries.size())};
  if (derivatives == Derivatives::kSecond) {
    total.information = Matrix(entries.size(), entries.size());
  }
  for (std::size_t i = 0; i < arms.size(); ++i) {
    if (arms[i].rows == 0) continue;
    const std::optional<Implied> implied = implied_by(numbers, arms[i], component.responders[i]);
    if (!implied) return std::nullopt;
    total.value += implied->log_likelihood;
    Matrix expected = implied->of_means;
    add_multiple(expected.cells, arms[i].weight, implied->covariance.cells);
    for (std::size_t a = 0; a < entries.size(); ++a) {
      const auto [j, k] = entries[a];
      total.slopes[a] += share_of(entries[a]) * (expected(j, k) - arms[i].products(j, k));
    }
    if (derivatives == Derivatives::kSecond) {
      add_information(*implied, expected, entries, total.information);
    }
  }
  return total;
}

}  // namespace hyperdo::measured
