#include "analysis/network_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "learn/curvature.hpp"
#include "learn/minimise.hpp"

namespace hyperdo::networks {
namespace {

constexpr std::size_t kUnitsPerSlice = 4096;

/// A greedy set of units of which no two share one of the stage's lines.
std::vector<bool> coding_set(const Layout& layout, const Stage& stage) {
  std::vector<bool> is_kept(layout.units(), true);
  for (Unit i = 0; i < layout.units(); ++i) {
    if (!is_kept[i]) continue;
    for (const std::size_t t : stage.terms) {
      const Term& term = layout.unit.terms[t];
      if (!term.is_line || !term.others) continue;
      for (const Unit j : layout.relation(*term.others, &layout.ties())[i]) is_kept[j] = false;
    }
  }
  return is_kept;
}

/// A stage's pseudo-likelihood, as a function of its free parameters.
class StageLikelihood {
 public:
  StageLikelihood(const Layout& layout, const Stage& stage, std::span<const Code> cells,
                  const std::vector<bool>& is_kept, std::span<const std::size_t> free,
                  std::span<const double> parameters, const Progress& progress)
      : free_(free), parameters_(parameters) {
    const std::size_t each = (layout.units() + kUnitsPerSlice - 1) / kUnitsPerSlice;
    slices_.resize(each * stage.members.size());
    run_jobs(slices_.size(), "fitting", progress, [&](std::size_t s, const Progress&) {
      const VertexId variable = stage.members[s / each];
      Slice& slice = slices_[s];
      slice.state_count = layout.size(variable);
      FeatureReader reader(layout, layout.ties(), {cells});
      std::vector<Feature> features;
      const std::size_t first = s % each * kUnitsPerSlice;
      for (auto i = static_cast<Unit>(first); i < std::min(first + kUnitsPerSlice, layout.units());
           ++i) {
        const Code state = cells[layout.vertex(variable, i)];
        features.clear();
        if (!is_kept[i] || state == kMissingCode || !reader.append(variable, i, features)) continue;
        slice.states.push_back(state);
        slice.features.push_back(features);
      }
    });
    for (const Slice& slice : slices_) rows_ += slice.states.size();
  }

  std::size_t rows() const { return rows_; }

  /// The log of the pseudo-likelihood. Slices are added in order, whatever the threads.
  double operator()(std::span<const double> x, std::span<double> gradient) const {
    std::vector<double> parameters(parameters_.begin(), parameters_.end());
    for (std::size_t k = 0; k < x.size(); ++k) parameters[free_[k]] = x[k];
    std::vector<std::vector<double>> sums(slices_.size());
    parallel_for(slices_.size(), [&](std::size_t first, std::size_t last) {
      for (std::size_t s = first; s < last; ++s) sums[s] = sum_slice(slices_[s], parameters);
    });
    double value = 0;
    std::ranges::fill(gradient, 0);
    for (const std::vector<double>& sum : sums) {
      value += sum.back();
      for (std::size_t k = 0; k < x.size(); ++k) gradient[k] += sum[free_[k]];
    }
    return value;
  }

 private:
  struct Slice {
    std::size_t state_count = 0;
    std::vector<Code> states;
    Lists<Feature> features;
  };

  /// The gradient over all parameters, and then the value.
  static std::vector<double> sum_slice(const Slice& slice, std::span<const double> parameters) {
    std::vector<double> sums(parameters.size() + 1);
    std::vector<double> excess(slice.state_count);
    for (std::size_t row = 0; row < slice.states.size(); ++row) {
      sums.back() += conditional(slice.features[row], parameters, excess, slice.states[row]);
      excess[slice.states[row]] -= 1;
      for (const Feature& feature : slice.features[row]) {
        sums[feature.parameter] -= feature.value * excess[feature.state];
      }
    }
    return sums;
  }

  std::span<const std::size_t> free_;
  std::span<const double> parameters_;
  std::vector<Slice> slices_;
  std::size_t rows_ = 0;
};

double dot_product(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Goes on along `axes`, in which the standard errors are about one. Returns the slope that is
/// left.
double descend_along(const Differentiable& loss, const Whitening& axes, std::vector<double>& x) {
  const std::vector<double> origin = x;
  const auto move = [&](std::span<const double> steps) {
    x = origin;
    for (std::size_t j = 0; j < axes.size(); ++j) {
      for (std::size_t k = 0; k < x.size(); ++k) x[k] += steps[j] * axes[j][k];
    }
  };
  std::vector<double> steps(axes.size());
  std::vector<double> gradient(x.size());
  const double slope = minimise(
      [&](std::span<const double> tried, std::span<double> slopes) {
        move(tried);
        const double value = loss(x, gradient);
        for (std::size_t j = 0; j < axes.size(); ++j) slopes[j] = dot_product(axes[j], gradient);
        return value;
      },
      steps, 1e-4);
  move(steps);
  return slope;
}

/// Moves `x` to the maximum, and returns the directions in which the data say next to nothing:
/// where features are absent or collinear, or the maximum is at infinity.
std::vector<std::vector<double>> maximise_stage(const StageLikelihood& likelihood,
                                                std::vector<double>& x, const Progress& progress) {
  Reporter reporter(progress, "fitting");
  const Differentiable loss = [&](std::span<const double> at, std::span<double> gradient) {
    reporter.report(1);
    const double value = likelihood(at, gradient);
    for (double& slope : gradient) slope = -slope;
    return -value;
  };
  const auto rows = static_cast<double>(likelihood.rows());
  minimise(loss, x, 1e-5 * std::sqrt(rows));
  Curvature curvature = curvature_at(std::cref(likelihood), x, rows, {}, progress);
  const bool is_weak = std::ranges::any_of(
      curvature.whitening, [](const auto& axis) { return dot_product(axis, axis) > 1; });
  if (descend_along(loss, curvature.whitening, x) > 0.01) {
    throw NoAnswerError("the fit did not converge; remove terms that say nearly the same thing");
  }
  // On the way to infinity the curvature vanishes, so it must be measured at the end.
  if (is_weak) curvature = curvature_at(std::cref(likelihood), x, rows, {}, progress);
  return curvature.flat;
}

}  // namespace

Estimates estimate_parameters(const Layout& layout, std::span<const Code> cells, bool uses_coding,
                              std::span<const double> start, const Progress& progress) {
  Estimates found{{start.begin(), start.end()}, std::vector<bool>(layout.names.size(), true)};
  for (std::size_t p = start.size(); p < layout.names.size(); ++p) {
    found.values.push_back(layout.given[p].value_or(0));
  }
  for (const Stage& stage : layout.unit.stages) {
    std::vector<std::size_t> free;
    std::vector<double> x;
    for (const std::size_t t : stage.terms) {
      for (std::size_t p = layout.starts[t]; p < layout.starts[t + 1]; ++p) {
        if (layout.given[p]) continue;
        free.push_back(p);
        x.push_back(found.values[p]);
      }
    }
    if (free.empty()) continue;
    const std::vector<bool> is_kept =
        uses_coding ? coding_set(layout, stage) : std::vector<bool>(layout.units(), true);
    const StageLikelihood likelihood(layout, stage, cells, is_kept, free, found.values, progress);
    found.cells += stage.members.size() * std::ranges::count(is_kept, true);
    found.complete_cells += likelihood.rows();
    const auto flat = maximise_stage(likelihood, x, progress);
    for (std::size_t k = 0; k < free.size(); ++k) {
      found.values[free[k]] = x[k];
      found.is_determined[free[k]] = std::ranges::all_of(
          flat, [&](const auto& direction) { return std::abs(direction[k]) < 2e-3; });
    }
  }
  return found;
}

}  // namespace hyperdo::networks
