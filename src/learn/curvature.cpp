#include "learn/curvature.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/jobs.hpp"

namespace hyperdo {
namespace {

Curvature by_eigenvectors(const Eigen::MatrixXd& information, double least) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(information);
  const auto size = static_cast<std::size_t>(information.rows());
  Curvature curvature;
  for (std::size_t j = 0; j < size; ++j) {
    const double value = solver.eigenvalues().data()[j];
    const double* first = solver.eigenvectors().data() + j * size;
    auto& vector =
        (value > least ? curvature.whitening : curvature.flat).emplace_back(first, first + size);
    for (double& entry : vector) entry /= value > least ? std::sqrt(value) : 1;
  }
  return curvature;
}

}  // namespace

Curvature curvature_at(const Score& score, std::vector<double> parameters, double rows,
                       std::span<const double> precisions, const Progress& progress, double slope) {
  constexpr double kStep = 1e-4;
  const std::size_t size = parameters.size();
  if (size == 0) return {};
  Eigen::MatrixXd information(size, size);
  run_jobs(size, "standard errors", progress, [&](std::size_t j, const Progress&) {
    std::vector<double> moved = parameters;
    std::vector<double> above(size);
    std::vector<double> below(size);
    moved[j] = parameters[j] + kStep;
    score(moved, above);
    moved[j] = parameters[j] - kStep;
    score(moved, below);
    for (std::size_t i = 0; i < size; ++i) {
      information.data()[j * size + i] = (below[i] - above[i]) / (2 * kStep);
    }
  });

  // Under this, a standard error would pass 30, or be lost in the error of the differences.
  const double least = std::max({1e-3, 2e-8 * rows, 10 * slope});
  Curvature curvature = by_eigenvectors(information, least);
  if (precisions.empty()) return curvature;
  for (std::size_t j = 0; j < size; ++j) information.data()[j * size + j] -= precisions[j];
  curvature.flat = by_eigenvectors(information, least).flat;
  return curvature;
}

}  // namespace hyperdo
