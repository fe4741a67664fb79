#include "learn/gaussian_rare_states.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "learn/gaussian_equations.hpp"
#include "learn/gaussian_report.hpp"

namespace hyperdo::measured {

RareStates::RareStates(const MixedData& data, const Component& component, const Matrix& numbers) {
  constexpr double kLeastLeverage = 0.051;  // That of a state with under 20 rows.
  if (component.contrasts.size() <= 1) return;
  std::map<Indices, std::vector<Response>> by_setting;
  for (std::size_t member = 0; member < component.size; ++member) {
    const ShownSettings shown = shown_settings(data, component, member);
    if (shown.empty()) continue;
    const Matrix products = contrast_products(component, shown);
    Regression regression(products);
    add_contrasts(component, member, regression);
    const Indices& columns = regression.columns();
    const std::optional<Matrix> root = inverse_root(products.part(columns, columns));
    if (!root) continue;
    const Matrix inverse = times_transposed(*root, *root);
    Indices places(component.width, columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) places[columns[i]] = i;
    for (const auto& [ones, weight] : shown) {
      std::vector<double> steps(columns.size() +
                                1);  // The last is for columns that are not fitted.
      for (const std::size_t k : ones) {
        if (places[k] < columns.size()) add_multiple(steps, 1, inverse.row(places[k]));
      }
      double leverage = 0;
      for (const std::size_t k : ones) leverage += steps[places[k]];
      if (leverage < kLeastLeverage) continue;
      for (double& step : steps) step *= std::sqrt(weight * std::min(1.0, leverage));
      by_setting[ones].push_back({member, columns, std::move(steps)});
    }
  }
  if (by_setting.empty()) return;
  Indices members(component.size);
  std::iota(members.begin(), members.end(), 0);
  const Matrix precision = numbers.part(members, members);
  const std::optional<Matrix> root = inverse_root(precision);
  if (!root) return;
  root_ = times_transposed(precision, transposed(*root));
  for (auto& [ones, responses] : by_setting) responses_.push_back(std::move(responses));
}

void RareStates::add_noise(Matrix& numbers, Random& random) const {
  boost::random::normal_distribution<> normal;
  std::vector<double> draws(root_.columns);
  for (const std::vector<Response>& responses : responses_) {
    for (double& draw : draws) draw = normal(random);
    for (const auto& [member, columns, steps] : responses) {
      const double noise = dot(root_.row(member), draws);
      for (std::size_t i = 0; i < columns.size(); ++i)
        numbers(member, columns[i]) += noise * steps[i];
    }
  }
}

}  // namespace hyperdo::measured
