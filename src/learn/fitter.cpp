#include "learn/fitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// The most for one evaluation of an exact likelihood, of which a fit takes some hundreds.
constexpr double kMostExactCycles = 3e8;
/// The iterations of EM over which the log-likelihood must be level.
constexpr std::size_t kDriftSpan = 100;

double largest_change(std::span<const Statistics> before, std::span<const Statistics> after) {
  double change = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    for (std::size_t edge = 0; edge < before[i].margins.size(); ++edge) {
      for (std::size_t cell = 0; cell < before[i].margins[edge].size(); ++cell) {
        change = std::max(change,
                          std::abs(after[i].margins[edge][cell] - before[i].margins[edge][cell]));
      }
    }
  }
  return change;
}

bool exact_is_affordable(const Design& design, ComponentId id, const Tally& tally,
                         const Progress& progress) {
  const FittedComponent& component = design.components[id];
  Statistics statistics(component);
  const auto columns = family_columns(design.uniform.graph(), id, design.regimes.size() > 1);
  for (const Rows& rows : {tally.families[id], count(tally.incomplete, columns)}) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      statistics.add_setting(component, rows, row, design.regime_of(rows, row), 1);
    }
  }
  // An exact likelihood that is slow only because rows are many is hardly slower than the other.
  const auto cells = static_cast<double>(statistics.settings.size * component.edges.size());
  try {
    return objective_of(component, statistics, progress).cycles <=
           std::max(kMostExactCycles, 200 * cells);
  } catch (const LimitError&) {
    return false;
  }
}

}  // namespace

bool Solution::converged() const {
  return em_converged && std::ranges::all_of(estimates, &Estimate::converged);
}

Tables tables_of(const Design& design, std::span<const Estimate> estimates) {
  Tables tables(design.uniform.graph().hyperedge_count());
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    for (std::size_t edge = 0; edge < estimates[i].tables.size(); ++edge) {
      tables[design.components[i].edges[edge]] = estimates[i].tables[edge];
    }
  }
  for (HyperedgeId edge; edge < tables.size(); ++edge) {
    if (tables[edge].empty()) tables[edge].assign(design.uniform.table(edge).size(), 1);
  }
  return tables;
}

Fitter::Fitter(const Design& design, const Tally& tally, const FitOptions& options,
               const Progress& progress)
    : design_(design), tolerance_(options.tolerance), max_iterations_(options.max_iterations) {
  complete_.reserve(design.components.size());
  for (const FittedComponent& component : design.components) {
    const Rows& family = tally.families[complete_.size()];
    complete_.emplace_back(component).add(design, component, family);
  }
  if (tally.incomplete.size == 0) return;
  expectation_ = expectation_of(design, tally.incomplete, progress);
  vanishing_ = 1e-12 * std::ranges::min(tally.incomplete.weights);
}

std::optional<double> Fitter::expectation_cycles() const {
  return expectation_ ? std::optional(expectation_->cycles) : std::nullopt;
}

std::vector<Statistics> Fitter::statistics(std::span<const Estimate> estimates) const {
  std::vector<Statistics> all = complete_;
  if (!expectation_) return all;
  expectation_->add_to(tables_of(design_, estimates), all);
  // With no prior such counts would sink below the range of doubles, where the engine is slower.
  for (std::size_t i = 0; i < all.size(); ++i) {
    const FittedComponent& component = design_.components[i];
    if (component.method != FitMethod::kClosedForm && !component.noisy) continue;
    std::vector<double>& counts = all[i].margins[0];
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      if (counts[cell] < vanishing_) counts[cell] = complete_[i].margins[0][cell];
    }
  }
  return all;
}

double Fitter::log_likelihood(std::span<const Estimate> estimates) const {
  double total = 0;
  Tables residuals;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const FittedComponent& component = design_.components[i];
    if (complete_[i].total() == 0) continue;
    total +=
        objective_of(component, complete_[i], {}).evaluate(logs_of(estimates[i].tables), residuals);
  }
  if (!expectation_) return total;
  std::vector<Statistics> unused = complete_;
  return total + expectation_->add_to(tables_of(design_, estimates), unused);
}

Solution Fitter::solve(double prior, std::vector<Estimate> start, const Progress& progress,
                       std::span<const Whitening> whitenings) const {
  Solution solution{std::move(start)};
  Reporter reporter(progress, expectation_ ? "fitting by EM" : "fitting");
  double done = 0;
  // Within EM, or among many components, the work is reported as a whole.
  const bool is_one_fit = !expectation_ && complete_.size() == 1;
  const Progress inner =
      is_one_fit ? progress : [&](std::string_view, double) { reporter.report(done); };
  const auto maximise_all = [&](std::span<const Statistics> statistics, double slack) {
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      if (!expectation_) done = static_cast<double>(i) / static_cast<double>(statistics.size());
      reporter.report(done);
      Shortcuts shortcuts{.slack = slack};
      if (!whitenings.empty()) shortcuts.whitening = whitenings[i];
      solution.estimates[i] = maximise(design_.components[i], statistics[i], prior,
                                       solution.estimates[i], shortcuts, inner);
    }
  };
  if (!expectation_) {
    maximise_all(complete_, 0);
    return solution;
  }

  std::vector<Statistics> expected = statistics(solution.estimates);
  double rows = 0;
  for (const Statistics& component : expected) rows = std::max(rows, component.total());
  // An M-step need be no more exact than the counts that it is given.
  const bool is_closed = std::ranges::all_of(
      design_.components,
      [](const FittedComponent& component) { return component.method == FitMethod::kClosedForm; });
  double slack = is_closed ? 0 : 1e-3 * rows;
  // Where the likelihood is flat, the prior alone moves the counts, for as many iterations as
  // there are rows. That changes nothing that the data determine.
  const bool has_likelihood = std::ranges::count(design_.components, FitMethod::kPseudoLikelihood,
                                                 &FittedComponent::method) == 0;
  double level = -HUGE_VAL;
  const auto only_drifts = [&](double change) {
    if (!has_likelihood || change > prior || solution.em_iterations % kDriftSpan != 0) return false;
    const double earlier = std::exchange(level, log_likelihood(solution.estimates));
    return std::abs(level - earlier) <= tolerance_ * rows;
  };
  for (solution.em_converged = false;
       !solution.em_converged && solution.em_iterations < max_iterations_;) {
    maximise_all(expected, slack);
    const std::vector<Statistics> before = std::exchange(expected, statistics(solution.estimates));
    const double change = largest_change(before, expected);
    ++solution.em_iterations;
    solution.em_converged = std::max(change, slack) <= tolerance_ * rows || only_drifts(change);
    slack = std::min(slack, change / 2);
    done = std::max(
        done, static_cast<double>(solution.em_iterations) / static_cast<double>(max_iterations_));
    if (change > tolerance_ * rows)
      done = std::max(done, std::log(change / rows) / std::log(tolerance_));
  }
  return solution;
}

void choose_methods(Design& design, const Tally& tally, Estimator estimator,
                    const Progress& progress) {
  for (ComponentId id; id < design.components.size(); ++id) {
    FitMethod& method = design.components[id].method;
    if (method != FitMethod::kLikelihood || estimator == Estimator::kExact) continue;
    if (estimator == Estimator::kPseudo || !exact_is_affordable(design, id, tally, progress)) {
      method = FitMethod::kPseudoLikelihood;
    }
  }
}

}  // namespace hyperdo
