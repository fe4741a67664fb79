#include "hyperdo/learn/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "core/jobs.hpp"
#include "core/random.hpp"
#include "hyperdo/core/error.hpp"
#include "learn/coverage.hpp"
#include "learn/diagnostics.hpp"
#include "learn/fit_tables.hpp"
#include "learn/gaussian_fit.hpp"
#include "learn/interactions.hpp"
#include "learn/resampling.hpp"
#include "learn/unseen_terms.hpp"

namespace hyperdo {
namespace {

void check_fit_arguments(const Structure& structure, const FitOptions& options) {
  if (const auto& pairs = structure.statements().confounded; !pairs.empty()) {
    throw InputError(fmt::format(
        "'{0} <-> {1}' says nothing of the hidden cause's states, so it cannot be fitted. For an "
        "effect that holds whatever that cause is, use 'hyperdo effect'. To fit a model of the "
        "cause, name it: 'hidden u; u: a, b; u -> {0}; u -> {1}'",
        structure.names()[pairs[0].first], structure.names()[pairs[0].second]));
  }
  if (!(options.prior >= 0) || std::isinf(options.prior)) {
    throw InputError(
        fmt::format("the prior is {}; give a number of rows, 0 or more", options.prior));
  }
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    throw InputError(
        fmt::format("the tolerance is {}; give one between 0 and 1", options.tolerance));
  }
  for (const auto& [value, name] : {std::pair(options.max_order.value_or(1), "largest order"),
                                    {options.max_iterations, "most iterations"},
                                    {options.restarts, "number of restarts"}}) {
    if (value == 0) throw InputError(fmt::format("the {} is 0; give 1 or more", name));
  }
}

std::vector<Estimate> uniform_start(const Design& design) {
  std::vector<Estimate> start;
  start.reserve(design.components.size());
  for (const FittedComponent& component : design.components)
    start.push_back(uniform_estimate(component));
  return start;
}

/// EM cannot tell a hidden variable's states apart from a start that treats them alike.
std::vector<Estimate> random_start(const Design& design, std::span<const VertexId> hidden,
                                   Random random) {
  std::vector<Estimate> start = uniform_start(design);
  for (std::size_t i = 0; i < start.size(); ++i) {
    const FittedComponent& component = design.components[i];
    if (std::ranges::find_first_of(component.variables, hidden) == component.variables.end())
      continue;
    if (component.method == FitMethod::kClosedForm) {
      Statistics noise(component);
      for (double& count : noise.margins[0]) count = 0.2 + random.uniform();
      start[i] = maximise(component, noise, 0, start[i], {}, {});
    } else {
      for (double& parameter : start[i].parameters) parameter = random.uniform() - 0.5;
      start[i] = estimate_at(component, start[i].parameters);
    }
  }
  return start;
}

Solution best_of_restarts(const Fitter& fitter, std::span<const VertexId> hidden,
                          const FitOptions& options) {
  std::vector<Solution> solutions(options.restarts);
  std::vector<double> scores(options.restarts);
  run_jobs(options.restarts, "restarting EM", options.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             auto start =
                 random_start(fitter.design(), hidden, Random(options.seed, Purpose::kRestart, i));
             solutions[i] = fitter.solve(options.prior, std::move(start), heartbeat);
             scores[i] = fitter.log_likelihood(solutions[i].estimates);
           });
  // Relabelled copies of one maximum tie, up to rounding; the first is taken.
  const double best = std::ranges::max(scores);
  const auto first =
      std::ranges::find_if(scores, [&](double s) { return s >= best - 1e-9 * std::abs(best); });
  return std::move(solutions[first - scores.begin()]);
}

/// Objectives keep their Progress, and are also evaluated on other threads than the caller's.
FitOptions reporting_on_this_thread(FitOptions options) {
  if (!options.progress) return options;
  options.progress = [progress = options.progress, caller = std::this_thread::get_id()](
                         std::string_view stage, double fraction) {
    if (std::this_thread::get_id() == caller) progress(stage, fraction);
  };
  return options;
}

}  // namespace

Model fit_tables(const Structure& structure, const Hypergraph& graph, const FitData& read,
                 const FitOptions& options, const FitPartner& partner) {
  const std::vector<VertexId>& hidden = structure.statements().hidden;
  Design design(graph, read.variables, read.regimes, uniform_links(structure, read.variables));
  choose_methods(design, read.tally, options.estimator, options.progress);
  const auto pseudo =
      std::ranges::find(design.components, FitMethod::kPseudoLikelihood, &FittedComponent::method);
  if (pseudo != design.components.end() && !hidden.empty()) {
    throw LimitError(fmt::format(
        "hidden variables need the exact likelihood, and the component {{{}}} would have a "
        "pseudo-likelihood; make it sparser, or ask for the exact estimator",
        listed(graph.names(), pseudo->members())));
  }

  const Fitter fitter(design, read.tally, options, options.progress);
  const auto solve = [&](double prior, std::vector<Estimate> start) {
    return partner.solve ? partner.solve(design, prior, std::move(start))
                         : fitter.solve(prior, std::move(start), options.progress);
  };
  const Solution solution = hidden.empty() ? solve(options.prior, uniform_start(design))
                                           : best_of_restarts(fitter, hidden, options);
  FitRecord record = describe_data(design, read, hidden);
  record.prior = options.prior;
  record.seed = options.seed;
  record.em_iterations = solution.em_iterations;
  record.converged = solution.converged();
  for (std::size_t i = 0; i < design.components.size(); ++i) {
    record.components[i].converged = solution.estimates[i].converged;
  }
  if (options.prior == 0) {
    mark_boundaries(fitter, solution,
                    solution.em_iterations > 0 ? 10 * options.tolerance * read.rows : 0, record);
  }
  const std::vector<Coverage> of_cells = add_coverage(design, read.tally, record);
  std::optional<Solution> likeliest;
  if (pseudo == design.components.end()) {
    likeliest = options.prior == 0 ? solution : solve(0, solution.estimates);
    record.converged = record.converged && likeliest->converged();
    record.log_likelihood = fitter.log_likelihood(likeliest->estimates);
    add_deviance(design, read, record);
  }
  const auto known = partner.variances ? std::optional(partner.variances(design)) : std::nullopt;
  Uncertainty uncertainty =
      uncertainty_of(fitter, solution, likeliest, known, record, options.progress);
  record.interactions = std::move(uncertainty.interactions);
  add_links(fitter, solution, likeliest, known, record, options.progress);
  if (options.bootstrap > 0) {
    record.resamples = partner.resample
                           ? partner.resample(design, solution, uncertainty.whitenings)
                           : fit_resamples(design, read, solution, uncertainty.whitenings, options);
    add_bootstrap_errors(design, record);
  }
  blank_unseen_terms(design.uniform, of_cells, record);
  add_coverage_of_open_terms(design, read.tally, record);
  return design.uniform.with_tables(tables_of(design, solution.estimates))
      .with_record(std::move(record));
}

Model fit(const Structure& structure, const DataSource& data, const FitOptions& options) {
  check_fit_arguments(structure, options);
  const FitOptions own = reporting_on_this_thread(options);
  if (own.family == Family::kGaussian) return fit_with_measurements(structure, data, own);
  const Hypergraph graph = hypergraph_to_fit(structure, own.max_order, own.progress);
  return fit_tables(structure, graph, read_fit_data(structure, graph, data, own), own);
}

}  // namespace hyperdo
