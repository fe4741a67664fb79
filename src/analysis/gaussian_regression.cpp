#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <cmath>
#include <utility>

#include "analysis/effect_parts.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/gaussian.hpp"

namespace hyperdo {
namespace {

/// Steps through the settings in row-major order. Returns false after the last.
bool next_cell(const Model& model, std::vector<Setting>& cell) {
  for (std::size_t i = cell.size(); i-- > 0;) {
    if (++cell[i].state < model.state_count(cell[i].variable)) return true;
    cell[i].state = {};
  }
  return false;
}

}  // namespace

Potential regression_on(const Engine& engine, VertexId effect, std::vector<VertexId> causes,
                        const QueryOptions& options) {
  constexpr double kLeastPivot = 1e-12;
  const Model& model = engine.model();
  std::vector<VertexId> measured = measurements_among(model, causes);
  const Eigen::Index count = std::ssize(measured);
  measured.push_back(effect);
  const std::vector<VertexId> categories = categories_among(model, causes);
  const std::vector<double> chances =
      categories.empty() ? std::vector{1.0} : engine.joint(categories, {}, options).probabilities;

  Conditions cell;
  for (const VertexId category : categories) cell.given.push_back({category, {}});
  Eigen::MatrixXd means(count + 1, std::ssize(chances));
  Eigen::MatrixXd pooled = Eigen::MatrixXd::Zero(count + 1, count + 1);
  for (Eigen::Index i = 0; i < means.cols(); ++i, next_cell(model, cell.given)) {
    const Mixture found = engine.mixture(measured, cell, options);
    means.col(i) = Eigen::VectorXd::Map(found.means.data(), count + 1);
    pooled += chances[i] * Eigen::MatrixXd::Map(found.covariances.data(), count + 1, count + 1);
  }

  const Eigen::LDLT<Eigen::MatrixXd> factor(pooled.topLeftCorner(count, count));
  const Eigen::VectorXd variances = factor.transpositionsP() * pooled.diagonal().head(count);
  if (!(factor.vectorD().array() > kLeastPivot * variances.array()).all()) {
    throw NoAnswerError(
        fmt::format("the effects of {} on '{}' cannot be told apart, as they are collinear",
                    listed(model.graph().names(), causes), model.name(effect)));
  }
  const Eigen::VectorXd slopes = factor.solve(pooled.col(count).head(count));
  const Eigen::VectorXd intercepts =
      means.row(count).transpose() - means.topRows(count).transpose().lazyProduct(slopes);
  const double variance = pooled(count, count) - slopes.dot(pooled.col(count).head(count));
  return linear_mechanism(effect, std::move(causes), {slopes.data(), measured.size() - 1},
                          {intercepts.data(), chances.size()}, std::max(0.0, variance));
}

}  // namespace hyperdo
