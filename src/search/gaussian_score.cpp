#include "search/gaussian_score.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "data/row_parts.hpp"
#include "learn/gaussian_products.hpp"
#include "learn/gaussian_tests.hpp"
#include "search/count_score.hpp"

namespace hyperdo::search {
namespace {

double intercept_count(const Rows& rows, const RegressionColumns& family) {
  double settings = 1;
  for (const std::size_t column : family.categories)
    settings *= static_cast<double>(rows.state_counts[column]);
  return settings;
}

double coefficient_count(const Rows& rows, const RegressionColumns& family) {
  return intercept_count(rows, family) + static_cast<double>(family.measurements.size()) - 1;
}

bool has_rows_for(double coefficients, double rows) {
  return coefficients * kLeastRowsPerCoefficient <= rows && coefficients <= kMostFamilyCells;
}

/// The maximal log-likelihood of the last measurement, given the others.
double regression_likelihood(Scatter scatter) {
  if (scatter.rows == 0) return 0;
  const std::size_t child = scatter.size() - 1;
  scatter.regress_out(child);
  const double variance =
      std::max(scatter.at(child, child), scatter.floors[child]) / scatter.weight;
  return -scatter.weight / 2 * (std::log(2 * std::numbers::pi * variance) + 1);
}

/// The same family with one parent more or fewer.
RegressionColumns with_toggled(RegressionColumns family, const Rows& rows, VertexId parent) {
  auto& list = rows.is_measurement(parent) ? family.measurements : family.categories;
  if (std::erase(list, std::size_t{parent}) == 0) list.insert(list.begin(), parent);
  return family;
}

class GaussianScore final : public Score {
 public:
  GaussianScore(const Rows& rows, const Regimes& regimes, Criterion criterion)
      : rows_(rows),
        regimes_(regimes),
        count_(rows.columns.size() - (regimes.size() > 1 ? 1 : 0)),
        price_(prices_of(criterion, total_weight(rows), count_).parameter),
        products_(rows) {
    std::vector<std::size_t> all(count_);
    std::iota(all.begin(), all.end(), 0);
    variables_ = regression_on(rows, all);
    if (variables_.categories.empty()) return;
    categorical_rows_ = categorical_part(rows);
    categorical_score_ = count_score(categorical_rows_, regimes, criterion, 0);
  }

  std::size_t variable_count() const override { return count_; }

  Neighbourhood around(VertexId child, std::span<const VertexId> parents) const override {
    if (!rows_.is_measurement(child)) return categorical_score_->around(child, parents);
    const RegressionColumns family = family_columns(rows_, regimes_, child, parents);
    const Products::Within products =
        products_.within({variables_.measurements, family.categories, family.skipped});
    Neighbourhood near{score_of(family), std::vector<double>(count_, -HUGE_VAL)};
    if (has_rows_for(coefficient_count(rows_, family) + 1, products.weight)) {
      weigh_measurements(family.measurements, products, near.gains);
    }
    for (const std::size_t category : variables_.categories) {
      const RegressionColumns grown = with_toggled(family, rows_, VertexId(category));
      if (grown.categories.size() > family.categories.size() && rows_.state_counts[category] > 1 &&
          has_rows_for(coefficient_count(rows_, grown), products.weight)) {
        near.gains[category] = score_of(grown) - near.score;
      }
    }
    for (const VertexId parent : parents) {
      near.gains[parent] = score_of(with_toggled(family, rows_, parent)) - near.score;
    }
    near.gains[child] = -HUGE_VAL;
    return near;
  }

 private:
  double score_of(const RegressionColumns& family) const {
    return regression_likelihood(products_.scatter(family)) -
           price_ * (coefficient_count(rows_, family) + 1);
  }

  /// Regresses the parents out of all measurements at once. Adding one then gains by its partial
  /// correlation with the child, which is the family's last.
  void weigh_measurements(std::span<const std::size_t> family, const Products::Within& products,
                          std::span<double> gains) const {
    const std::vector<std::size_t>& all = variables_.measurements;
    thread_local std::vector<double> buffer;
    buffer.assign((family.size() + 1) * count_, 0);
    const auto row = [&](std::size_t i) { return std::span(buffer).subspan(i * count_, count_); };
    const std::span<double> squares = row(family.size());
    for (std::size_t i = 0; i < family.size(); ++i) products.fill(family[i], all, row(i));
    products.fill_squares(all, squares);
    for (std::size_t i = 0; i + 1 < family.size(); ++i) {
      const std::span<const double> pivot = row(i);
      if (pivot[family[i]] <= products.floor(family[i])) continue;
      const double scale = 1 / pivot[family[i]];
      for (std::size_t v = 0; v < count_; ++v) squares[v] -= pivot[v] * scale * pivot[v];
      for (std::size_t later = i + 1; later < family.size(); ++later) {
        const std::span<double> target = row(later);
        const double slope = pivot[family[later]] * scale;
        for (std::size_t v = 0; v < count_; ++v) target[v] -= slope * pivot[v];
      }
    }
    const std::span<const double> with_child = row(family.size() - 1);
    const double unexplained = squares[family.back()];
    const double floor = products.floor(family.back());
    if (unexplained <= floor) return;
    for (const std::size_t v : all) {
      if (squares[v] <= products.floor(v)) continue;
      const double left = unexplained - with_child[v] / squares[v] * with_child[v];
      gains[v] = -products.weight / 2 * std::log(std::max(left, floor) / unexplained) - price_;
    }
  }

  const Rows& rows_;
  Regimes regimes_;
  std::size_t count_;
  double price_;
  Products products_;
  RegressionColumns variables_;
  Rows categorical_rows_;
  std::unique_ptr<Score> categorical_score_;
};

}  // namespace

RegressionColumns family_columns(const Rows& rows, const Regimes& regimes, VertexId child,
                                 std::span<const VertexId> parents) {
  RegressionColumns family =
      regression_on(rows, std::vector<std::size_t>(parents.begin(), parents.end()));
  family.measurements.push_back(child);
  for (std::size_t regime = 1; regime < regimes.size(); ++regime) {
    if (std::ranges::binary_search(regimes[regime], child)) family.skipped.push_back(regime);
  }
  return family;
}

std::unique_ptr<Score> gaussian_score(const Rows& rows, const Regimes& regimes,
                                      Criterion criterion) {
  return std::make_unique<GaussianScore>(rows, regimes, criterion);
}

double gain_in_complete_rows(const Rows& rows, const Regimes& regimes, VertexId child,
                             const Parents& parents, VertexId other) {
  RegressionColumns before = family_columns(rows, regimes, child, parents);
  before.present = {other};
  const RegressionColumns after = with_toggled(before, rows, other);
  const Scatter scatter = scatter_within(rows, before);
  const double more = coefficient_count(rows, after) - coefficient_count(rows, before);
  if (more > 0 && !has_rows_for(coefficient_count(rows, after), scatter.weight)) return -HUGE_VAL;
  return regression_likelihood(scatter_within(rows, after)) - regression_likelihood(scatter) -
         more * prices_of(Criterion::kBic, scatter.weight, 1).parameter;
}

}  // namespace hyperdo::search
