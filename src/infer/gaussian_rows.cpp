#include "infer/gaussian_rows.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace hyperdo {
namespace {

/// The log density at a normal's mean, from its covariance (`sign` 1) or its precision (-1).
double log_peak_of(const Eigen::LLT<Eigen::MatrixXd>& factor, double sign) {
  return -0.5 * static_cast<double>(factor.rows()) * std::log(2 * std::numbers::pi) -
         sign * factor.matrixLLT().diagonal().array().log().sum();
}

Eigen::MatrixXd inverse_of(const Eigen::LLT<Eigen::MatrixXd>& factor) {
  return factor.solve(Eigen::MatrixXd::Identity(factor.rows(), factor.rows()));
}

}  // namespace

bool DenseRows::suits(std::size_t variable_count, std::size_t row_count) {
  return variable_count > 0 && variable_count <= 1000 && row_count >= 64 + variable_count / 4;
}

std::optional<DenseRows> DenseRows::of(Mixture joint) {
  constexpr double kMostInflation = 1e4;  // A variance, over the same given all the others.
  const auto size = static_cast<Eigen::Index>(joint.targets.size());
  const Eigen::MatrixXd covariance = Eigen::MatrixXd::Map(joint.covariances.data(), size, size);
  const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
  if (!joint.log_evidence || factor.info() != Eigen::Success) return std::nullopt;
  const Eigen::MatrixXd precision = inverse_of(factor);
  if (!(precision.diagonal().array() * covariance.diagonal().array() <= kMostInflation).all())
    return std::nullopt;
  DenseRows dense;
  dense.variables_ = std::move(joint.targets);
  dense.means_ = std::move(joint.means);
  dense.precision_.assign(precision.data(), precision.data() + precision.size());
  dense.log_peak_ = *joint.log_evidence + log_peak_of(factor, 1);
  return dense;
}

std::size_t DenseRows::position(VertexId variable) const {
  return std::ranges::lower_bound(variables_, variable) - variables_.begin();
}

bool DenseRows::answer(const EvidenceRows& rows, std::size_t row, RowMarginals& answers) const {
  const auto size = static_cast<Eigen::Index>(variables_.size());
  std::vector<double> means = means_;
  std::vector<double> variances(means.size(), 1);
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    const std::size_t cell = row * rows.columns.size() + column;
    if (rows.states[cell] == EvidenceRows::kMissing) continue;
    const std::size_t at = position(rows.columns[column]);
    means[at] = rows.values[cell];
    variances[at] = 0;
  }
  std::vector<Eigen::Index> unseen;
  for (Eigen::Index i = 0; i < size; ++i) {
    if (variances[i] > 0) unseen.push_back(i);
  }
  const auto count = static_cast<Eigen::Index>(unseen.size());
  if (count * count * count > 5000 * size) return false;

  const auto precision = Eigen::MatrixXd::Map(precision_.data(), size, size);
  const Eigen::VectorXd misfit =
      Eigen::VectorXd::Map(means.data(), size) - Eigen::VectorXd::Map(means_.data(), size);
  const Eigen::VectorXd pull = precision * misfit;
  const Eigen::LLT<Eigen::MatrixXd> factor(Eigen::MatrixXd(precision(unseen, unseen)));
  const Eigen::MatrixXd covariance = inverse_of(factor);
  double distance = misfit.dot(pull);
  for (Eigen::Index i = 0; i < count; ++i) {
    double move = 0;
    for (Eigen::Index j = 0; j < count; ++j) move -= covariance(j, i) * pull[unseen[j]];
    means[unseen[i]] += move;
    variances[unseen[i]] = covariance(i, i);
    distance += move * pull[unseen[i]];
  }
  if (!std::isfinite(distance)) return false;

  answers.log_evidence[row] = log_peak_ - log_peak_of(factor, -1) - distance / 2;
  double* out = answers.probabilities.data() + row * answers.starts.back();
  for (const VertexId target : answers.targets) {
    const std::size_t at = position(target);
    *out++ = means[at];
    *out++ = variances[at];
  }
  return true;
}

}  // namespace hyperdo
