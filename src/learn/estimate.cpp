#include "learn/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/minimise.hpp"
#include "learn/noisy_likelihood.hpp"

namespace hyperdo {
namespace {

/// Each row of counts in proportion, and uniform where there are none.
Estimate closed_form(const FittedComponent& component, Tables counts, double prior) {
  const std::size_t width = component.member_settings();
  const double extra = pseudo_count(prior, counts[0]);
  for (std::size_t start = 0; start < counts[0].size(); start += width) {
    const auto row = std::span(counts[0]).subspan(start, width);
    for (double& entry : row) entry += extra;
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& entry : row) entry = total > 0 ? entry / total : 1 / static_cast<double>(width);
  }
  return {std::move(counts)};
}

/// Minimises along the whitened directions alone. Returns the slope left, in their units.
double minimise_whitened(const Differentiable& function,
                         std::span<const std::vector<double>> whitening,
                         std::vector<double>& parameters) {
  const std::vector<double> origin = parameters;
  std::vector<double> gradient(origin.size());
  const auto move_to = [&](std::span<const double> steps) {
    parameters = origin;
    for (std::size_t j = 0; j < steps.size(); ++j) {
      for (std::size_t i = 0; i < origin.size(); ++i) parameters[i] += steps[j] * whitening[j][i];
    }
  };
  const auto whitened = [&](std::span<const double> steps, std::span<double> slopes) {
    move_to(steps);
    const double value = function(parameters, gradient);
    for (std::size_t j = 0; j < steps.size(); ++j) {
      slopes[j] = std::inner_product(gradient.begin(), gradient.end(), whitening[j].begin(), 0.0);
    }
    return value;
  };
  std::vector<double> steps(whitening.size());
  const double slope = minimise(whitened, steps, 1e-4);  // In standard errors.
  move_to(steps);
  return slope;
}

}  // namespace

Estimate estimate_at(const FittedComponent& component, std::vector<double> parameters) {
  if (component.noisy) return noisy_estimate_at(*component.noisy, std::move(parameters));
  Tables logs;
  Tables tables;
  component.terms->log_tables(parameters, logs);
  exponentiate(logs, tables);
  if (component.method == FitMethod::kClosedForm)
    return closed_form(component, std::move(tables), 0);
  return {std::move(tables), std::move(parameters)};
}

Estimate uniform_estimate(const FittedComponent& component) {
  if (component.noisy) {
    return {{component.noisy->uniform},
            std::vector<double>(static_cast<std::size_t>(component.parameter_count))};
  }
  if (component.method == FitMethod::kClosedForm)
    return closed_form(component, component.filled(0), 0);
  return {component.filled(1), std::vector<double>(component.terms->size())};
}

Tables logs_of(Tables tables) {
  for (std::vector<double>& table : tables) {
    for (double& entry : table) entry = std::log(entry);
  }
  return tables;
}

double log_posterior(const FittedComponent& component, const Objective& objective, double prior,
                     std::span<const double> parameters, std::span<double> gradient) {
  Tables logs;
  Tables residuals;
  component.terms->log_tables(parameters, logs);
  double value = objective.evaluate(logs, residuals);
  component.terms->project(residuals, gradient);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const double pull = prior * component.terms->precisions()[i] * parameters[i];
    value -= pull * parameters[i] / 2;
    gradient[i] -= pull;
  }
  return value;
}

Estimate maximise(const FittedComponent& component, const Statistics& statistics, double prior,
                  const Estimate& start, const Shortcuts& shortcuts, const Progress& progress) {
  if (component.noisy) {
    return maximise_noisy(component, statistics, prior, start, shortcuts.slack, progress);
  }
  if (component.method == FitMethod::kClosedForm)
    return closed_form(component, statistics.margins, prior);
  const double rows = statistics.total();
  if (rows == 0) return uniform_estimate(component);
  if (component.is_decomposed(prior)) {
    const Tables tables = component.decomposition->proportions(statistics.margins);
    return {tables, component.terms->coefficients(logs_of(tables))};
  }

  // Slopes are in rows. Rounding puts a floor of about 1e-8 of all rows under them.
  const double enough = 1e-6 * (rows + prior);
  const double finest = 1e-10 * rows;
  const Objective objective = objective_of(component, statistics, progress);
  Reporter reporter(progress, "fitting");
  const Differentiable loss = [&](std::span<const double> x, std::span<double> gradient) {
    const double value = log_posterior(component, objective, prior, x, gradient);
    double steepest = finest;
    for (double& slope : gradient) steepest = std::max(steepest, std::abs(slope = -slope));
    reporter.report(std::clamp(std::log(steepest / rows) / std::log(finest / rows), 0.0, 1.0));
    return -value;
  };

  std::vector<double> parameters = start.parameters;
  if (!shortcuts.whitening.empty() &&
      minimise_whitened(loss, shortcuts.whitening, parameters) < 1e-2) {
    return estimate_at(component, std::move(parameters));
  }
  std::vector<double> rough = parameters;
  if (prior == 0) {
    // A maximum in the interior is all but reached when the slope is a hundredth of a row.
    minimise(loss, rough, std::min(1e-4 * rows, 1e-2));
    parameters = rough;
  }
  const double slope = minimise(loss, parameters, std::max(finest, shortcuts.slack));
  Estimate estimate = estimate_at(component, std::move(parameters));
  estimate.converged =
      slope <= std::max(shortcuts.slack, enough * std::sqrt(static_cast<double>(rough.size())));
  for (std::size_t i = 0; prior == 0 && i < rough.size(); ++i) {
    estimate.diverges |= std::abs(estimate.parameters[i] - rough[i]) > 0.2;
  }
  return estimate;
}

}  // namespace hyperdo
