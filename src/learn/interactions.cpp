#include "learn/interactions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "learn/curvature.hpp"

namespace hyperdo {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr double kMostCurvatureCycles = 1e10;
constexpr double kMostCurvatureParameters = 1000;

bool is_affordable(double parameters, double cycles) {
  return parameters <= kMostCurvatureParameters && 2 * parameters * cycles <= kMostCurvatureCycles;
}

/// A hidden variable's states are arbitrary, and so are the terms that are measured against them.
bool is_reported(const FittedComponent& component, std::span<const VertexId> hidden) {
  return component.parameter_count <= kMostReportedParameters &&
         std::ranges::find_first_of(component.variables, hidden) == component.variables.end();
}

/// Each term's variance, when the component's parameters start at `first` in the curvature's.
/// Infinite for a term that a flat direction moves.
std::vector<double> variances_from(const Curvature& curvature, const Terms& terms,
                                   std::size_t first) {
  Tables logs;
  const auto change_along = [&](const std::vector<double>& direction) {
    terms.log_tables(std::span(direction).subspan(first, terms.size()), logs);
    return terms.log_odds_ratios(logs);
  };
  std::vector<double> variances(terms.size());
  for (const std::vector<double>& direction : curvature.whitening) {
    std::ranges::transform(variances, change_along(direction), variances.begin(),
                           [](double sum, double change) { return sum + change * change; });
  }
  for (const std::vector<double>& direction : curvature.flat) {
    std::ranges::transform(
        variances, change_along(direction), variances.begin(), [](double sum, double change) {
          return std::abs(change) > 1e-2 ? std::numeric_limits<double>::infinity() : sum;
        });
  }
  return variances;
}

/// The coefficients of an estimate. A closed form's zeros become very small instead.
std::vector<double> parameters_of(const FittedComponent& component, const Estimate& estimate) {
  if (component.method != FitMethod::kClosedForm) return estimate.parameters;
  Tables logs = estimate.tables;
  const auto cells = static_cast<double>(logs[0].size());
  for (double& entry : logs[0]) entry = std::log(std::max(entry, 1e-15)) / cells;
  std::vector<double> parameters(component.terms->size());
  component.terms->project(logs, parameters);
  return parameters;
}

void component_score(const FittedComponent& component, Statistics statistics, double prior,
                     std::span<const double> parameters, std::span<double> gradient) {
  if (component.method == FitMethod::kClosedForm) {
    const double extra = pseudo_count(std::exchange(prior, 0), statistics.margins[0]);
    for (double& count : statistics.margins[0]) count += extra;
  }
  log_posterior(component, objective_of(component, statistics, {}), prior, parameters, gradient);
}

/// With missing cells the components' estimates are correlated, so all are differenced together.
/// The score of the observed data is the expected score of the complete data.
Tables variances_by_em(const Fitter& fitter, const Solution& solution, const FitRecord& record,
                       const Progress& progress) {
  const std::vector<FittedComponent>& components = fitter.design().components;
  const std::vector<Statistics> expected = fitter.statistics(solution.estimates);
  Tables variances(components.size());
  double cycles = *fitter.expectation_cycles();
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (components[i].method == FitMethod::kPseudoLikelihood) return variances;
    cycles += objective_of(components[i], expected[i], progress).cycles;
  }
  if (!is_affordable(record.free_parameters, cycles)) return variances;

  std::vector<double> all;
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < components.size(); ++i) {
    firsts.push_back(all.size());
    std::ranges::copy(parameters_of(components[i], solution.estimates[i]), std::back_inserter(all));
  }
  const auto part = [&](auto values, std::size_t i) {
    return values.subspan(firsts[i], components[i].terms->size());
  };
  const auto score = [&](std::span<const double> parameters, std::span<double> gradient) {
    std::vector<Estimate> estimates;
    for (std::size_t i = 0; i < components.size(); ++i) {
      const auto own = part(parameters, i);
      estimates.push_back(estimate_at(components[i], {own.begin(), own.end()}));
    }
    std::vector<Statistics> statistics = fitter.statistics(estimates);
    for (std::size_t i = 0; i < components.size(); ++i) {
      component_score(components[i], std::move(statistics[i]), record.prior, part(parameters, i),
                      part(gradient, i));
    }
  };
  const Curvature curvature = curvature_at(score, all, record.rows, progress);
  for (std::size_t i = 0; i < components.size(); ++i) {
    variances[i] = variances_from(curvature, *components[i].terms, firsts[i]);
  }
  return variances;
}

/// With complete rows, each component stands alone.
std::vector<double> variances_alone(const FittedComponent& component, const Statistics& statistics,
                                    const Estimate& estimate, double prior, Whitening& whitening,
                                    const Progress& progress) {
  if (!component.terms || component.method == FitMethod::kPseudoLikelihood) return {};
  if (component.method == FitMethod::kClosedForm) {
    Tables of_logs = statistics.margins;
    const double extra = pseudo_count(prior, of_logs[0]);
    for (double& count : of_logs[0]) count = 1 / (count + extra);
    return component.terms->variances(std::move(of_logs));
  }
  const Objective objective = objective_of(component, statistics, progress);
  if (!is_affordable(component.parameter_count, objective.cycles)) return {};
  const auto score = [&](std::span<const double> parameters, std::span<double> gradient) {
    log_posterior(component, objective, prior, parameters, gradient);
  };
  const Curvature curvature =
      curvature_at(score, estimate.parameters, statistics.total(), progress);
  whitening = curvature.whitening;
  return variances_from(curvature, *component.terms, 0);
}

}  // namespace

Uncertainty uncertainty_of(const Fitter& fitter, const Solution& solution, const FitRecord& record,
                           const Progress& progress) {
  const std::vector<FittedComponent>& components = fitter.design().components;
  Uncertainty result{{}, std::vector<Whitening>(components.size())};
  Tables variances;
  if (fitter.expectation_cycles()) {
    variances = variances_by_em(fitter, solution, record, progress);
  } else {
    for (const Statistics& statistics : fitter.statistics(solution.estimates)) {
      const std::size_t i = variances.size();
      variances.push_back(variances_alone(components[i], statistics, solution.estimates[i],
                                          record.prior, result.whitenings[i], progress));
    }
  }

  for (std::size_t i = 0; i < components.size(); ++i) {
    if (!is_reported(components[i], record.hidden)) continue;
    const Terms& terms = *components[i].terms;
    const std::vector<double> values =
        terms.log_odds_ratios(logs_of(components[i], solution.estimates[i]));
    // On the boundary, only the curvature tells the finite terms from those that run off.
    const bool may_be_infinite = record.components[i].on_boundary;
    variances[i].resize(terms.size(),
                        may_be_infinite ? std::numeric_limits<double>::infinity() : kUnknown);
    for (const Terms::Block& block : terms.blocks()) {
      Interaction& interaction = result.interactions.emplace_back();
      for (const std::size_t v : block.variables)
        interaction.variables.push_back(components[i].variables[v]);
      for (std::size_t j = block.first; j < block.first + block.size; ++j) {
        const bool determined = std::isfinite(values[j]) && !std::isinf(variances[i][j]);
        interaction.estimates.push_back(determined ? values[j] : kUnknown);
        interaction.standard_errors.push_back(determined ? std::sqrt(variances[i][j]) : kUnknown);
      }
    }
  }
  return result;
}

void add_bootstrap_errors(const Design& design, FitRecord& record) {
  const auto count = static_cast<double>(record.resamples.size());
  auto next = record.interactions.begin();
  for (const FittedComponent& component : design.components) {
    if (!is_reported(component, record.hidden)) continue;
    const auto blocks = component.terms->blocks();
    const std::span interactions(std::exchange(next, next + std::ssize(blocks)), blocks.size());
    const auto lacks_errors = [](const Interaction& term) {
      return std::isnan(term.standard_errors[0]);
    };
    if (count < 2 || !std::ranges::all_of(interactions, lacks_errors)) continue;

    std::vector<double> means(component.terms->size());
    std::vector<double> squares(means.size());
    double seen = 0;
    for (const Tables& resample : record.resamples) {
      Tables logs;
      for (const HyperedgeId edge : component.edges) {
        for (double& entry : logs.emplace_back(resample[edge])) entry = std::log(entry);
      }
      const std::vector<double> values = component.terms->log_odds_ratios(std::move(logs));
      ++seen;
      for (std::size_t j = 0; j < means.size(); ++j) {
        const double step = values[j] - means[j];
        means[j] += step / seen;
        squares[j] += step * (values[j] - means[j]);
      }
    }
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      for (std::size_t j = 0; j < blocks[b].size; ++j) {
        const double error = std::sqrt(squares[blocks[b].first + j] / (count - 1));
        if (std::isfinite(error + interactions[b].estimates[j]))
          interactions[b].standard_errors[j] = error;
      }
    }
  }
}

}  // namespace hyperdo
