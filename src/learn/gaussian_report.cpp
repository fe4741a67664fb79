#include "learn/gaussian_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo::measured {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
constexpr double kMostOpenSettings = 100'000;

/// By cell, the weight of the rows that show the member respond.
std::vector<double> responding_weights(const MixedData& data, VertexId member) {
  std::vector<double> weights = data.cells.weights;
  if (!data.keys.empty() && data.may_lack(member)) {
    std::ranges::fill(weights, 0);
    for (std::size_t row = 0; row < data.rows->size; ++row) {
      if (!data.lacks(row, member)) weights[data.cell_of_row[row]] += data.rows->weight(row);
    }
  }
  for (std::size_t cell = 0; cell < weights.size(); ++cell) {
    if (data.is_set(member, data.regime_of(cell))) weights[cell] = 0;
  }
  return weights;
}

/// The categories in some of the contrasts' columns, in increasing order.
std::vector<VertexId> categories_of(const MixedData& data, const Component& component,
                                    const Indices& columns) {
  std::set<VertexId> found;
  for (const std::size_t k : columns) {
    if (k < component.constant()) continue;
    for (const Setting& setting : component.settings_of(k, data.variables)) {
      found.insert(setting.variable);
    }
  }
  return {found.begin(), found.end()};
}

/// The data determine the member's mean in a setting that keeps the relation of every alias.
bool keeps_aliases(const Indices& ones, std::span<const Alias> aliases) {
  const auto value = [&](std::size_t k) { return std::ranges::binary_search(ones, k) ? 1.0 : 0.0; };
  return std::ranges::all_of(aliases, [&](const Alias& alias) {
    double left = value(alias.column);
    for (std::size_t i = 0; i < alias.others.size(); ++i) {
      left -= alias.multiples[i] * value(alias.others[i]);
    }
    return std::abs(left) < 1e-5;
  });
}

/// A function of a component's numbers, with its derivatives.
struct Quantity {
  double value = 0;
  std::vector<std::pair<Entry, double>> slopes = {};
};

/// The reported quantities at one maximum, in the data's units.
class Quantities {
 public:
  Quantities(const MixedData& data, const Component& component, const Maximum& maximum,
             const Errors& errors)
      : data_(data),
        component_(component),
        numbers_(maximum.numbers),
        errors_(errors),
        positions_(errors.root.rows > 0 ? numbers_.cells.size() : 0, kHeld) {
    for (std::size_t a = 0; a < errors.root.rows; ++a) {
      const auto [j, k] = maximum.entries[a];
      positions_[j * numbers_.columns + k] = a;
      if (k < component.size) positions_[k * numbers_.columns + j] = a;
    }
  }

  /// The coefficient of a column in the member's mean, given its parents and neighbours.
  Quantity effect(std::size_t j, std::size_t k) const {
    const double scale = spread(j).standard_deviation / numbers_(j, j);
    Quantity found{0, {{{j, k}, -scale}}};
    if (k < component_.constant()) found.slopes[0].second /= spread(k).standard_deviation;
    for (std::size_t l = 0; k == component_.constant() && l < k; ++l) {
      found.slopes.push_back({{j, l}, scale * spread(l).mean / spread(l).standard_deviation});
    }
    for (const auto& [entry, factor] : found.slopes)
      found.value += factor * numbers_(j, entry.column);
    found.slopes.push_back({{j, j}, -found.value / numbers_(j, j)});
    return found;
  }

  Quantity variance(std::size_t j) const {
    const double value = std::pow(spread(j).standard_deviation, 2) / numbers_(j, j);
    return {value, {{{j, j}, -value / numbers_(j, j)}}};
  }

  Quantity partial_correlation(std::size_t j, std::size_t k) const {
    const double scale = -1 / std::sqrt(numbers_(j, j) * numbers_(k, k));
    const double value = scale * numbers_(j, k);
    return {value,
            {{{j, k}, scale},
             {{j, j}, -value / (2 * numbers_(j, j))},
             {{k, k}, -value / (2 * numbers_(k, k))}}};
  }

  double standard_error(const Quantity& quantity) const {
    return errors_.root.rows > 0 ? length_along(errors_.root, quantity) : kNoValue;
  }

  /// A flat direction is as long as a complete row's error, so this compares the two.
  bool is_flat(const Quantity& quantity) const {
    return errors_.flat.columns > 0 &&
           length_along(errors_.flat, quantity) >
               1e-2 * std::sqrt(data_.weight) * length_along(errors_.root, quantity);
  }

 private:
  static constexpr std::size_t kHeld = std::numeric_limits<std::size_t>::max();

  const MeasuredCells& spread(std::size_t k) const {
    return data_.spreads[data_.places[component_.measured[k]]];
  }

  double length_along(const Matrix& directions, const Quantity& quantity) const {
    std::vector<double> changes(directions.columns);
    for (const auto& [entry, slope] : quantity.slopes) {
      const std::size_t a = positions_[entry.member * numbers_.columns + entry.column];
      if (a != kHeld) add_multiple(changes, slope, directions.row(a));
    }
    // Squares of a variance's changes could leave the range of doubles.
    double most = std::numeric_limits<double>::min();
    for (const double change : changes) most = std::max(most, std::abs(change));
    for (double& change : changes) change /= most;
    return most * std::sqrt(dot(changes, changes));
  }

  const MixedData& data_;
  const Component& component_;
  const Matrix& numbers_;
  const Errors& errors_;
  /// Laid out as the numbers: each one's row in the errors.
  Indices positions_;
};

}  // namespace

ShownSettings shown_settings(const MixedData& data, const Component& component,
                             std::size_t member) {
  const std::vector<double> weights = responding_weights(data, component.measured[member]);
  const auto parents = categories_of(data, component, component.predictors[member]);
  ShownSettings shown;
  Indices ones;
  for (std::size_t cell = 0; cell < weights.size(); ++cell) {
    const auto is_missing = [&](VertexId v) { return data.cells.columns[v][cell] == kMissingCode; };
    if (weights[cell] == 0 || std::ranges::any_of(parents, is_missing)) continue;
    component.ones_in(data.cells, cell, ones);
    shown[ones] += weights[cell];
  }
  return shown;
}

Matrix contrast_products(const Component& component, const ShownSettings& shown) {
  Matrix products(component.width, component.width);
  for (const auto& [ones, weight] : shown) {
    for (const std::size_t a : ones) {
      for (const std::size_t b : ones) products(a, b) += weight;
    }
  }
  return products;
}

ComponentReport::ComponentReport(const Layout& layout, const MixedData& data,
                                 const Component& component)
    : data_(data),
      component_(component),
      fit_{{component.measured.begin(), component.measured.begin() + component.size},
           layout.graph.parents(component.id),
           FitMethod::kGaussian},
      open_(component.size) {
  for (std::size_t j = 0; j < component.size; ++j) {
    responds_.push_back(std::ranges::max(responding_weights(data, fit_.members[j])) > 0);
    if (!responds_.back()) {
      fit_.coverage.push_back({fit_.members[j], {}});
    } else if (component.contrasts.size() > 1) {
      find_gaps(j);
    }
  }
}

void ComponentReport::find_gaps(std::size_t member) {
  ShownSettings shown = shown_settings(data_, component_, member);
  for (auto& [ones, weight] : shown) weight = 1;  // Or a rare setting would pass for rounding.
  const Matrix products = contrast_products(component_, shown);
  Regression regression(products);
  const std::vector<Alias> aliases = add_contrasts(component_, member, regression);
  if (aliases.empty()) return;
  Indices& open = open_[member];
  for (const Alias& alias : aliases) {
    open.push_back(alias.column);
    open.insert(open.end(), alias.others.begin(), alias.others.end());
  }
  std::ranges::sort(open);
  open.erase(std::unique(open.begin(), open.end()), open.end());

  Coverage coverage{fit_.members[member], categories_of(data_, component_, open)};
  double count = 1;
  for (const VertexId v : coverage.given) count *= static_cast<double>(data_.cells.state_counts[v]);
  if (count > kMostOpenSettings) {
    throw LimitError(fmt::format(
        "the rows do not tell apart the effects on '{}' of {} categories, such as '{}'; remove "
        "some of those edges, or the states that no row has",
        data_.variables[coverage.member].name, coverage.given.size(),
        data_.variables[coverage.given[0]].name));
  }
  const Rows settings = all_settings(data_, coverage.given);
  Indices ones;
  for (std::size_t setting = 0; setting < settings.size; ++setting) {
    component_.ones_in(settings, setting, ones);
    if (keeps_aliases(ones, aliases)) coverage.seen.push_back(setting);
  }
  fit_.coverage.push_back(std::move(coverage));
}

double ComponentReport::parameter_count() const {
  double count = 0;
  for (std::size_t j = 0; j < component_.size; ++j) {
    count += static_cast<double>(1 + component_.predictors[j].size()) +
             static_cast<double>(component_.neighbours[j].size()) / 2;
  }
  return count;
}

void ComponentReport::add_coefficients(const Maximum& maximum, const Errors& errors,
                                       std::vector<Coefficient>& coefficients) const {
  using enum Coefficient::Kind;
  const Quantities quantities(data_, component_, maximum, errors);
  const auto add = [&](Coefficient::Kind kind, std::size_t j, std::size_t k, bool is_known,
                       const Quantity& quantity) {
    const std::string& name = data_.variables[fit_.members[j]].name;
    if (is_known && quantities.is_flat(quantity)) {
      throw InputError(fmt::format(
          "with these missing cells the data do not determine how '{0}' depends on the others; add "
          "rows that have '{0}' with all its parents and neighbours, or remove some of its edges",
          name));
    }
    coefficients.push_back({kind, fit_.members[j], component_.settings_of(k, data_.variables),
                            is_known ? quantity.value : kNoValue,
                            is_known ? quantities.standard_error(quantity) : kNoValue});
  };
  for (std::size_t j = 0; j < component_.size; ++j) {
    for (const std::size_t k : component_.predictors[j]) {
      add(k < component_.constant() ? kSlope : kIntercept, j, k,
          responds_[j] && !std::ranges::binary_search(open_[j], k), quantities.effect(j, k));
    }
    // A neighbour that every row sets is known only as a parent is.
    for (const std::size_t k : component_.neighbours[j]) {
      if (responds_[j] && !responds_[k]) add(kSlope, j, k, true, quantities.effect(j, k));
    }
    add(kVariance, j, component_.constant(), responds_[j], quantities.variance(j));
  }
  for (std::size_t j = 0; j < component_.size; ++j) {
    for (const std::size_t k : component_.neighbours[j]) {
      if (k < j) continue;
      add(kPartialCorrelation, j, k, responds_[j] && responds_[k],
          quantities.partial_correlation(j, k));
    }
  }
}

}  // namespace hyperdo::measured
