#include "learn/interactions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "learn/noisy_errors.hpp"
#include "learn/noisy_likelihood.hpp"

namespace hyperdo {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr double kUndetermined = std::numeric_limits<double>::infinity();
constexpr double kMostCurvatureCycles = 1e10;
constexpr double kMostCurvatureParameters = 1000;

/// A hidden variable's states are arbitrary, and so are the terms that are measured against them.
bool has_hidden(const FittedComponent& component, std::span<const VertexId> hidden) {
  return std::ranges::find_first_of(component.variables, hidden) != component.variables.end();
}

bool is_reported(const FittedComponent& component, std::span<const VertexId> hidden) {
  return !component.noisy && component.parameter_count <= kMostReportedParameters &&
         !has_hidden(component, hidden);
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
        variances, change_along(direction), variances.begin(),
        [](double sum, double change) { return std::abs(change) > 1e-2 ? kUndetermined : sum; });
  }
  return variances;
}

/// The coefficients of an estimate. A closed form's zeros become very small instead.
std::vector<double> parameters_of(const FittedComponent& component, const Estimate& estimate) {
  if (component.method != FitMethod::kClosedForm) return estimate.parameters;
  Tables logs = estimate.tables;
  for (double& entry : logs[0]) entry = std::log(std::max(entry, 1e-15));
  return component.terms->coefficients(std::move(logs));
}

bool has_gaps(const ComponentFit& fit) { return fit.unseen_count > 0 || !fit.coverage.empty(); }

void component_score(const FittedComponent& component, Statistics statistics, double prior,
                     std::span<const double> parameters, std::span<double> gradient) {
  if (component.noisy) {
    return noisy_score(*component.noisy, noisy_objective(component, statistics), prior, parameters,
                       gradient);
  }
  if (component.method == FitMethod::kClosedForm) {
    const double extra = pseudo_count(std::exchange(prior, 0), statistics.margins[0]);
    for (double& count : statistics.margins[0]) count += extra;
  }
  log_posterior(component, objective_of(component, statistics, {}), prior, parameters, gradient);
}

/// With missing cells the components' estimates are correlated, so all are differenced together.
/// The score of the observed data is the expected score of the complete data.
Tables variances_by_em(const Fitter& fitter, const Solution& solution, double prior,
                       const FitRecord& record, const Progress& progress, double slope = 0) {
  const std::optional<double> cycles = TableScore::cycles(fitter, solution, progress);
  if (!cycles || !is_curvature_affordable(record.free_parameters, *cycles)) {
    return Tables(solution.estimates.size());
  }
  const TableScore tables(fitter.design(), solution);
  const auto score = [&](std::span<const double> parameters, std::span<double> gradient) {
    tables.score(fitter.statistics(tables.estimates_at(parameters)), prior, parameters, gradient);
  };
  return tables.variances(
      curvature_at(score, tables.parameters(), record.rows, {}, progress, slope));
}

/// With missing cells, equally likely parameters lie on a curve, which looks flat only from the
/// likelihood's own maximum.
void mark_open_terms(const Fitter& fitter, const Solution& likeliest, const FitRecord& record,
                     Tables& variances, const Progress& progress) {
  Tables without_prior;
  for (std::size_t i = 0; i < variances.size(); ++i) {
    const FittedComponent& component = fitter.design().components[i];
    if (component.method == FitMethod::kClosedForm || !has_gaps(record.components[i]) ||
        variances[i].empty() || !is_reported(component, record.hidden)) {
      continue;
    }
    if (without_prior.empty())
      without_prior =
          variances_by_em(fitter, likeliest, 0, record, progress, fitter.tolerance() * record.rows);
    for (std::size_t j = 0; j < without_prior[i].size(); ++j) {
      if (std::isinf(without_prior[i][j])) variances[i][j] = kUndetermined;
    }
  }
}

/// With complete rows, each component stands alone. Unless it `may_be_open`, the data determine
/// every term that is finite.
std::vector<double> variances_alone(const FittedComponent& component, const Statistics& statistics,
                                    const Estimate& estimate, double prior, bool may_be_open,
                                    Whitening& whitening, const Progress& progress) {
  const bool is_pseudo = component.method == FitMethod::kPseudoLikelihood;
  if (!component.terms || (is_pseudo && !may_be_open)) return {};
  const Terms& terms = *component.terms;
  if (component.method == FitMethod::kClosedForm) {
    Tables of_logs = statistics.margins;
    const double extra = pseudo_count(prior, of_logs[0]);
    for (double& count : of_logs[0]) count = 1 / (count + extra);
    return terms.variances(std::move(of_logs));
  }
  const auto is_infinite = [](double x) { return std::isinf(x); };
  if (component.is_decomposed(prior)) {
    auto variances =
        terms.variances(component.decomposition->variances_of_logs(statistics.margins));
    std::ranges::replace_if(
        variances, [](double x) { return std::isnan(x); }, kUndetermined);
    return variances;
  }
  if (statistics.total() == 0) return std::vector(terms.size(), kUndetermined);
  const Objective objective = objective_of(component, statistics, progress);
  if (!is_curvature_affordable(component.parameter_count, objective.cycles)) return {};
  const auto score = [&](std::span<const double> parameters, std::span<double> gradient) {
    log_posterior(component, objective, prior, parameters, gradient);
  };
  std::vector<double> precisions;
  if (may_be_open && prior > 0) {
    for (const double precision : terms.precisions()) precisions.push_back(prior * precision);
  }
  const Curvature curvature =
      curvature_at(score, estimate.parameters, statistics.total(), precisions, progress);
  std::vector<double> variances = variances_from(curvature, terms, 0);
  if (is_pseudo) {  // Its curvature is no measure of error.
    std::ranges::replace_if(variances, std::not_fn(is_infinite), kUnknown);
  } else {
    whitening = curvature.whitening;
  }
  return variances;
}

std::vector<double> link_variances_alone(const FittedComponent& component,
                                         const Statistics& statistics, const Estimate& estimate,
                                         const Progress& progress) {
  const Objective objective = noisy_objective(component, statistics);
  if (!is_curvature_affordable(component.parameter_count, objective.cycles)) return {};
  const Estimate likeliest = maximise(component, statistics, 0, estimate, {}, progress);
  const auto score = [&](std::span<const double> parameters, std::span<double> gradient) {
    noisy_score(*component.noisy, objective, 0, parameters, gradient);
  };
  return link_variances(curvature_at(score, likeliest.parameters, statistics.total(), {}, progress),
                        *component.noisy, likeliest.tables[0], 0);
}

}  // namespace

bool is_curvature_affordable(double parameters, double cycles) {
  return parameters <= kMostCurvatureParameters && 2 * parameters * cycles <= kMostCurvatureCycles;
}

std::optional<double> TableScore::cycles(const Fitter& fitter, const Solution& solution,
                                         const Progress& progress) {
  const std::vector<FittedComponent>& components = fitter.design().components;
  const std::vector<Statistics> expected = fitter.statistics(solution.estimates);
  double total = fitter.expectation_cycles().value_or(0);
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (components[i].method == FitMethod::kPseudoLikelihood ||
        components[i].parameter_count > kMostCurvatureParameters) {
      return std::nullopt;
    }
    total += objective_of(components[i], expected[i], progress).cycles;
  }
  return total;
}

TableScore::TableScore(const Design& design, const Solution& solution)
    : components_(design.components), solution_(solution), firsts_(1) {
  for (std::size_t i = 0; i < components_.size(); ++i) {
    std::ranges::copy(parameters_of(components_[i], solution.estimates[i]),
                      std::back_inserter(parameters_));
    firsts_.push_back(parameters_.size());
  }
}

std::vector<Estimate> TableScore::estimates_at(std::span<const double> parameters) const {
  std::vector<Estimate> estimates;
  estimates.reserve(components_.size());
  for (std::size_t i = 0; i < components_.size(); ++i) {
    estimates.push_back(estimate_at(
        components_[i], {parameters.begin() + firsts_[i], parameters.begin() + firsts_[i + 1]}));
  }
  return estimates;
}

void TableScore::score(std::vector<Statistics> statistics, double prior,
                       std::span<const double> parameters, std::span<double> gradient) const {
  for (std::size_t i = 0; i < components_.size(); ++i) {
    const std::size_t count = firsts_[i + 1] - firsts_[i];
    component_score(components_[i], std::move(statistics[i]), prior,
                    parameters.subspan(firsts_[i], count), gradient.subspan(firsts_[i], count));
  }
}

Tables TableScore::variances(const Curvature& curvature) const {
  Tables all(components_.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const FittedComponent& component = components_[i];
    all[i] = component.noisy ? link_variances(curvature, *component.noisy,
                                              solution_.estimates[i].tables[0], firsts_[i])
                             : variances_from(curvature, *component.terms, firsts_[i]);
  }
  return all;
}

void add_links(const Fitter& fitter, const Solution& solution,
               const std::optional<Solution>& likeliest, const std::optional<Tables>& known,
               FitRecord& record, const Progress& progress) {
  const std::vector<FittedComponent>& components = fitter.design().components;
  const auto has_links = [&](const FittedComponent& component) {
    return component.noisy && !has_hidden(component, record.hidden);
  };
  if (std::ranges::none_of(components, has_links)) return;
  Tables variances(components.size());
  std::vector<Statistics> complete;
  if (known) {
    variances = *known;
  } else if (!fitter.expectation_cycles()) {
    complete = fitter.statistics(solution.estimates);
  } else if (likeliest) {
    variances = variances_by_em(fitter, *likeliest, 0, record, progress);
  }
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (!has_links(components[i])) continue;
    const Estimate& estimate = solution.estimates[i];
    if (!complete.empty()) {
      variances[i] = link_variances_alone(components[i], complete[i], estimate, progress);
    }
    record_links(components[i], estimate.tables[0], std::move(variances[i]), record.components[i]);
  }
}

Uncertainty uncertainty_of(const Fitter& fitter, const Solution& solution,
                           const std::optional<Solution>& likeliest,
                           const std::optional<Tables>& known, const FitRecord& record,
                           const Progress& progress) {
  const std::vector<FittedComponent>& components = fitter.design().components;
  Uncertainty result{{}, std::vector<Whitening>(components.size())};
  Tables variances;
  if (known) {
    variances = *known;
  } else if (fitter.expectation_cycles()) {
    variances = variances_by_em(fitter, solution, record.prior, record, progress);
    if (likeliest) mark_open_terms(fitter, *likeliest, record, variances, progress);
  } else {
    for (const Statistics& statistics : fitter.statistics(solution.estimates)) {
      const std::size_t i = variances.size();
      const bool may_be_open = has_gaps(record.components[i]) || !record.regimes.empty();
      variances.push_back(variances_alone(components[i], statistics, solution.estimates[i],
                                          record.prior, may_be_open, result.whitenings[i],
                                          progress));
    }
  }

  for (std::size_t i = 0; i < components.size(); ++i) {
    if (!is_reported(components[i], record.hidden)) continue;
    const Terms& terms = *components[i].terms;
    const std::vector<double> values = terms.log_odds_ratios(logs_of(solution.estimates[i].tables));
    // On the boundary, only the curvature tells the finite terms from those that run off.
    const bool may_be_infinite = record.components[i].on_boundary;
    variances[i].resize(terms.size(), may_be_infinite ? kUndetermined : kUnknown);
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
  for (std::size_t i = 0; i < design.components.size(); ++i) {
    add_link_spreads(record.resamples, design.components[i].edges[0], record.components[i]);
  }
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
      Tables own;
      for (const HyperedgeId edge : component.edges) own.push_back(resample[edge]);
      const std::vector<double> values = component.terms->log_odds_ratios(logs_of(std::move(own)));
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
