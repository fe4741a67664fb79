#include "learn/gaussian_maximum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo::measured {
namespace {

constexpr std::size_t kMostNewtonEntries = 3000;

bool includes_all(Indices some, Indices all) {
  std::ranges::sort(some);
  std::ranges::sort(all);
  return std::ranges::includes(all, some);
}

/// If the graph is decomposable once all given columns are joined, each member's predecessors in a
/// DAG with the same distributions. This is Tarjan and Yannakakis's maximum cardinality search.
std::optional<std::vector<Indices>> perfect_predecessors(std::span<const Equation> equations) {
  std::vector<Indices> earlier;
  Indices left;
  for (const Equation& equation : equations) {
    if (equation.responds) left.push_back(earlier.size());
    earlier.push_back(equation.given);
  }
  while (!left.empty()) {
    const auto next = std::ranges::max_element(left, {}, [&](auto j) { return earlier[j].size(); });
    const std::size_t j = *next;
    left.erase(next);
    if (const std::span all(earlier[j]); all.size() > equations[j].given.size()) {
      if (!includes_all({all.begin(), all.end() - 1}, earlier[all.back()])) return std::nullopt;
    }
    for (const std::size_t k : equations[j].neighbours) {
      if (std::ranges::binary_search(left, k)) earlier[k].push_back(j);
    }
  }
  return earlier;
}

/// Adds a multiple of the member's residual, from its regression, to one row of numbers.
void add_residual(std::span<double> row, double multiple, const Regression& regression) {
  const std::span<const double> slopes = regression.slopes();
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    row[regression.columns()[i]] -= multiple * slopes[i];
  }
  row[regression.columns().back()] += multiple;
}

/// The closed form: the exponent is a sum of squared residuals of least squares.
std::optional<Matrix> by_regressions(std::span<const Equation> equations, const Arm& arm) {
  const auto earlier = perfect_predecessors(equations);
  if (!earlier) return std::nullopt;
  Matrix numbers(equations.size(), arm.products.columns);
  Regression regression(arm.products);
  for (std::size_t j = 0; j < equations.size(); ++j) {
    if (!equations[j].responds) continue;
    if (!regression.fit((*earlier)[j], j)) return std::nullopt;
    const double precision = arm.weight / regression.residual_squares();
    add_residual(numbers.row(j), precision, regression);
    for (std::size_t i = equations[j].given.size(); i < regression.slopes().size(); ++i) {
      add_residual(numbers.row(regression.columns()[i]), -precision * regression.slopes()[i],
                   regression);
    }
  }
  return numbers;
}

/// Regresses each member on its neighbours in turn, and replaces its other products by those that
/// the regression implies: the algorithm of fitConGraph in R's ggm. It may stop
/// short, or fail with fewer rows than columns.
std::optional<Matrix> by_sweeps(std::span<const Equation> equations, const Arm& arm,
                                std::size_t most_sweeps, Reporter& reporter) {
  constexpr double kSettled = 1e-11;
  Matrix products = arm.products;
  Matrix numbers(equations.size(), products.columns);
  Regression regression(products);
  std::vector<double> implied(products.columns);
  double change = 1;
  for (std::size_t sweep = 0; sweep < most_sweeps && change > kSettled; ++sweep) {
    const double done = std::max(0.0, std::log(std::exchange(change, 0)) / std::log(kSettled));
    for (std::size_t j = 0; j < equations.size(); ++j) {
      if (!equations[j].responds) continue;
      if (j % 64 == 0) reporter.report(done);
      regression.clear();
      for (const std::size_t k : equations[j].given) regression.add(k);
      for (const std::size_t k : equations[j].neighbours) regression.add(k);
      if (!regression.add(j)) return std::nullopt;
      std::ranges::fill(implied, 0);
      for (std::size_t i = 0; i < regression.slopes().size(); ++i) {
        add_multiple(implied, regression.slopes()[i], products.row(regression.columns()[i]));
      }
      implied[j] = products(j, j);
      double moved = 0;
      for (std::size_t k = 0; k < implied.size(); ++k) {
        moved = std::max(moved, std::abs(implied[k] - products(j, k)));
        products(j, k) = products(k, j) = implied[k];
      }
      change = std::max(change, moved / regression.residual_squares());
      std::ranges::fill(numbers.row(j), 0);
      add_residual(numbers.row(j), arm.weight / regression.residual_squares(), regression);
    }
  }
  return numbers;
}

/// Copies each free entry of K to its mirror image.
void symmetrise(Maximum& fit) {
  move_along(fit.numbers, fit.entries, std::vector<double>(fit.entries.size()), 0);
}

/// Newton's method with halved steps. Returns false if the information is singular.
bool by_newton(const Component& component, std::span<const Arm> arms, Maximum& fit,
               Reporter& reporter) {
  constexpr int kMostSteps = 200;
  // The gain for each row that the last step promises. The next would promise about its square.
  constexpr double kLastGain = 1e-13;
  double weight = 0;
  for (const Arm& arm : arms) weight += arm.weight;
  fit.converged = false;
  for (int count = 0; count < kMostSteps && !fit.converged; ++count) {
    const auto here =
        likelihood_at(component, arms, fit.numbers, fit.entries, Derivatives::kSecond);
    const auto step = here ? solved(here->information, here->slopes) : std::nullopt;
    if (!step) return false;
    const double gain = dot(*step, here->slopes) / weight;
    reporter.report(std::clamp(std::log(gain + kLastGain) / std::log(kLastGain), 0.0, 1.0));
    fit.converged = gain <= kLastGain;
    for (int halvings = 0; halvings < 60; ++halvings) {
      const double length = std::ldexp(1, -halvings);
      Matrix moved = fit.numbers;
      move_along(moved, fit.entries, *step, length);
      const auto there = likelihood_at(component, arms, moved, {});
      // Near the top, rounding hides the gain.
      if (!there || (gain > 1e-7 && there->value < here->value + length * gain * weight / 4))
        continue;
      fit.numbers = std::move(moved);
      break;
    }
  }
  return true;
}

/// With one arm, tries the methods that are quicker than Newton's. Returns whether `fit` then has
/// numbers to go on from.
bool try_shortcuts(const Component& component, std::span<const Arm> arms,
                   std::span<const Equation> equations, Maximum& fit, Reporter& reporter) {
  const auto has_rows = [](const Arm& arm) { return arm.rows > 0; };
  if (std::ranges::count_if(arms, has_rows) != 1) return false;
  const Arm& arm = *std::ranges::find_if(arms, has_rows);
  std::optional<Matrix> numbers = by_regressions(equations, arm);
  const bool is_closed = numbers.has_value();
  if (!is_closed) {
    // Sweeps give way to Newton's method once they have cost about as much.
    const std::size_t most =
        fit.entries.size() > kMostNewtonEntries ? 10'000 : 100 + fit.entries.size() / 4;
    numbers = by_sweeps(equations, arm, most, reporter);
  }
  if (!numbers) return false;
  fit.numbers = std::move(*numbers);
  symmetrise(fit);
  if (is_closed) return true;
  const auto found = likelihood_at(component, arms, fit.numbers, fit.entries);
  fit.converged = found && std::ranges::all_of(found->slopes, [&](double slope) {
                    return std::abs(slope) <= 1e-9 * arm.weight;
                  });
  return found.has_value();
}

/// Moves each alias to its effect in `start`, which changes no row's mean.
void keep_open_effects(std::span<const Equation> equations, const Matrix& start, Matrix& numbers) {
  for (std::size_t j = 0; j < equations.size(); ++j) {
    for (const auto& [column, others, multiples] : equations[j].aliases) {
      const double step = start(j, column) / start(j, j) * numbers(j, j) - numbers(j, column);
      numbers(j, column) += step;
      for (std::size_t i = 0; i < others.size(); ++i) numbers(j, others[i]) -= step * multiples[i];
    }
  }
}

/// A member that every row sets has no known precision. Gives it one that keeps K positive
/// definite, and returns false if K is not so over the others.
bool complete_precision(std::span<const Equation> equations, Matrix& numbers) {
  Indices known;
  Indices open;
  for (std::size_t j = 0; j < equations.size(); ++j) {
    (equations[j].responds ? known : open).push_back(j);
  }
  const std::optional<Matrix> root = inverse_root(numbers.part(known, known));
  if (!root) return false;
  const Matrix half = times_transposed(numbers.part(open, known), transposed(*root));
  const Matrix passed_on = times_transposed(half, half);
  for (std::size_t i = 0; i < open.size(); ++i) {
    double& precision = numbers(open[i], open[i]) = 1;
    for (const double entry : passed_on.row(i)) precision += std::abs(entry);
  }
  return true;
}

std::string members_text(const MixedData& data, const Component& component) {
  std::vector<std::string> names;
  for (const VertexId v : std::span(component.measured).first(component.size)) {
    names.push_back(data.variables[v].name);
  }
  return fmt::format("{{{}}}", listed(names));
}

}  // namespace

Maximum independent_members(const Component& component) {
  Maximum start{Matrix(component.size, component.width)};
  for (std::size_t j = 0; j < component.size; ++j) start.numbers(j, j) = 1;
  return start;
}

Maximum maximise(const MixedData& data, const Component& component, std::span<const Arm> arms,
                 const Maximum& start, const Progress& progress) {
  const std::vector<Equation> equations = equations_of(data, component, arms);
  Maximum fit{{}, free_entries(equations)};
  Reporter reporter(progress, "fitting");
  const bool has_numbers = try_shortcuts(component, arms, equations, fit, reporter);
  if (!has_numbers) {
    if (fit.entries.size() > kMostNewtonEntries) {
      throw LimitError(fmt::format(
          "the component {} has {} parameters, and with rows that set only part of it, or very few "
          "rows, the limit is {}; remove edges",
          members_text(data, component), fit.entries.size(), kMostNewtonEntries));
    }
    fit.numbers = start.numbers;
    fit.converged = fit.entries.empty();
  }
  const bool is_unique = fit.converged || fit.entries.size() > kMostNewtonEntries ||
                         by_newton(component, arms, fit, reporter);
  const bool is_ever_set = arms.size() > 1;
  if (!is_unique || (is_ever_set && !complete_precision(equations, fit.numbers))) {
    throw InputError(fmt::format(
        "the rows do not determine a distribution for {}: {}", members_text(data, component),
        is_ever_set
            ? "add rows in which none of them is set, or leave out one that is all but collinear"
            : "they are all but collinear; leave one out"));
  }
  keep_open_effects(equations, start.numbers, fit.numbers);
  return fit;
}

}  // namespace hyperdo::measured
