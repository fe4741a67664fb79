#include "learn/gaussian_errors.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "learn/curvature.hpp"
#include "learn/interactions.hpp"

namespace hyperdo::measured {
namespace {

/// The entries, with the constants apart if no other entry's estimate moves with theirs. That is so
/// when all columns have a mean of zero, and then halves the work.
std::vector<Indices> independent_blocks(const Component& component, std::span<const Entry> entries,
                                        const Matrix& information) {
  std::vector<Indices> blocks(2);
  for (std::size_t a = 0; a < entries.size(); ++a) {
    blocks[entries[a].column == component.constant() ? 0 : 1].push_back(a);
  }
  const auto is_apart = [&](std::size_t a) {
    return std::ranges::all_of(blocks[1], [&](std::size_t b) {
      const double shared = information(std::max(a, b), std::min(a, b));
      return shared * shared <= 1e-26 * information(a, a) * information(b, b);
    });
  };
  if (component.size > 1 && std::ranges::all_of(blocks[0], is_apart)) return blocks;
  return {};
}

/// As if the expected sums were those of complete rows.
Errors complete_errors(const Component& component, std::span<const Arm> arms, const Maximum& fit) {
  if (!is_curvature_affordable(static_cast<double>(fit.entries.size()), 0)) return {};
  Matrix information =
      likelihood_at(component, arms, fit.numbers, fit.entries, Derivatives::kSecond)
          .value()
          .information;
  const std::vector<Indices> blocks = independent_blocks(component, fit.entries, information);
  if (blocks.empty()) return {inverse_root(information).value_or(Matrix())};
  // Each block's root takes its place.
  for (const Indices& block : blocks) {
    const std::optional<Matrix> root = inverse_root(information.part(block, block));
    if (!root) return {};
    for (std::size_t i = 0; i < block.size(); ++i) {
      std::ranges::fill(information.row(block[i]), 0);
      for (std::size_t j = i; j < block.size(); ++j)
        information(block[i], block[j]) = (*root)(i, j);
    }
  }
  return {std::move(information)};
}

/// Each direction as a column over the entries, whose steps along `basis` start at `first`.
Matrix in_entries(const Matrix& basis, const std::vector<std::vector<double>>& directions,
                  std::size_t first) {
  Matrix steps(directions.size(), basis.columns);
  for (std::size_t i = 0; i < steps.rows; ++i) {
    std::copy_n(directions[i].begin() + first, steps.columns, steps.row(i).begin());
  }
  return times_transposed(basis, steps);
}

/// The score of the observed data is the expected score of the complete data. It is differenced
/// along directions in which a complete row has unit information, so that neither units nor
/// correlations decide what counts as flat.
MixedErrors errors_by_em(const MixedFitter& fitter, const Expected& complete,
                         const MixedSolution& solution, const Design* design,
                         std::vector<Errors> bases) {
  const MixedData& data = fitter.data();
  const FitOptions& options = fitter.options();
  MixedErrors found{std::vector<Errors>(bases.size())};
  double cycles = fitter.expectation_cycles();
  std::optional<TableScore> tables;
  if (design != nullptr) {
    found.of_tables.resize(design->components.size());
    const Tally tally = tally_of(*design, data.cells, solution.expected.cell_weights);
    const std::optional<double> own = TableScore::cycles(
        Fitter(*design, tally, options, options.progress), solution.tables, options.progress);
    if (!own) return found;
    cycles += 2 * *own + 1e3 * static_cast<double>(data.cells.size * data.keys.size());
    tables.emplace(*design, solution.tables);
  }
  std::vector<double> origin = tables ? tables->parameters() : std::vector<double>();
  Indices firsts;
  for (std::size_t c = 0; c < bases.size(); ++c) {
    if (bases[c].root.rows != solution.fits[c].entries.size()) return found;
    for (double& entry : bases[c].root.cells) entry *= std::sqrt(data.weight);
    firsts.push_back(origin.size());
    origin.resize(origin.size() + bases[c].root.columns);
  }
  if (!is_curvature_affordable(static_cast<double>(origin.size()), cycles)) return found;

  const auto score = [&](std::span<const double> parameters, std::span<double> gradient) {
    std::vector<Maximum> fits = solution.fits;
    for (std::size_t c = 0; c < fits.size(); ++c) {
      const Matrix& basis = bases[c].root;
      std::vector<double> steps(basis.rows);
      for (std::size_t a = 0; a < basis.rows; ++a) {
        steps[a] = dot(basis.row(a), parameters.subspan(firsts[c]));
      }
      move_along(fits[c].numbers, fits[c].entries, steps, 1);
    }
    const auto estimates = tables ? tables->estimates_at(parameters) : std::vector<Estimate>();
    const Expected expected =
        fitter.expected_sums(complete, data.rows->weights, fits, design, estimates, {});
    std::ranges::fill(gradient, 0);
    for (std::size_t c = 0; c < fits.size(); ++c) {
      const auto at = likelihood_at(fitter.layout().components[c], expected.sums[c],
                                    fits[c].numbers, fits[c].entries);
      for (std::size_t a = 0; a < fits[c].entries.size(); ++a) {
        add_multiple(gradient.subspan(firsts[c]), at.value().slopes[a], bases[c].root.row(a));
      }
    }
    if (!tables) return;
    const Fitter of_cells(*design, tally_of(*design, data.cells, expected.cell_weights), options,
                          {});
    tables->score(of_cells.statistics(estimates), options.prior, parameters, gradient);
  };
  const Curvature curvature = curvature_at(score, origin, data.weight, {}, options.progress,
                                           std::min(options.tolerance, 1e-6) * data.weight);
  for (std::size_t c = 0; c < bases.size(); ++c) {
    found.components[c] = {in_entries(bases[c].root, curvature.whitening, firsts[c]),
                           in_entries(bases[c].root, curvature.flat, firsts[c])};
  }
  if (tables) found.of_tables = tables->variances(curvature);
  return found;
}

}  // namespace

MixedErrors errors_of(const MixedFitter& fitter, const Expected& complete,
                      const MixedSolution& solution, const Design* tables) {
  std::vector<Errors> errors(solution.fits.size());
  if (!solution.tables.em_converged) {
    return {errors, Tables(tables != nullptr ? tables->components.size() : 0)};
  }
  Reporter reporter(fitter.options().progress, "standard errors");
  for (std::size_t c = 0; c < errors.size(); ++c) {
    reporter.report(static_cast<double>(c) / static_cast<double>(errors.size()));
    errors[c] =
        complete_errors(fitter.layout().components[c], solution.expected.sums[c], solution.fits[c]);
  }
  if (fitter.is_complete()) return {std::move(errors)};
  return errors_by_em(fitter, complete, solution, tables, std::move(errors));
}

}  // namespace hyperdo::measured
