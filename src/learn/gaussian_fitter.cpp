#include "learn/gaussian_fitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/engine.hpp"

namespace hyperdo::measured {
namespace {

/// The categories that act on a measurement which the regime leaves to respond.
std::vector<VertexId> acting_categories(const Layout& layout, const MixedData& data,
                                        std::size_t regime) {
  const Hypergraph& graph = layout.graph;
  const auto responds = [&](VertexId v) {
    return data.is_measurement(v) && !data.is_set(v, regime);
  };
  const auto acts = [&](HyperedgeId edge) {
    return std::ranges::any_of(graph.head(edge), responds);
  };
  std::vector<VertexId> found;
  for (VertexId v; v < graph.vertex_count(); ++v) {
    if (!data.is_measurement(v) && std::ranges::any_of(graph.outgoing(v), acts)) found.push_back(v);
  }
  return found;
}

std::vector<std::uint8_t> rows_lacking_measurements(const MixedData& data) {
  std::vector<std::uint8_t> flags(data.rows->size);
  for (const std::size_t v : data.measurements) {
    if (!data.may_lack(VertexId(v))) continue;
    std::ranges::transform(data.rows->values[v], flags, flags.begin(), [](double x, auto flag) {
      return flag | static_cast<std::uint8_t>(std::isnan(x));
    });
  }
  return flags;
}

/// With fewer rows than `fewest`, an equation fits exactly and the likelihood has no maximum.
void require_seen_together(const MixedData& data, VertexId member, VertexId other, bool is_line,
                           std::size_t fewest) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < data.rows->size && count < fewest; ++row) {
    const std::size_t regime = data.regime_of(data.cell_of_row[row]);
    const bool responds = !data.is_set(member, regime) || (is_line && !data.is_set(other, regime));
    if (responds && data.rows->weight(row) > 0 && !data.lacks(row, member) &&
        !data.lacks(row, other))
      ++count;
  }
  if (count == fewest) return;
  const std::string& name = data.variables[member].name;
  if (member == other) {
    throw InputError(fmt::format(
        "there are too few rows to fit '{}': it needs {} with a value that was not set, and has "
        "{}. Add rows, or remove some of its edges",
        name, fewest, count));
  }
  throw InputError(fmt::format(
      "fewer than {} rows have both '{}' and '{}', so the edge between them cannot be fitted; add "
      "such rows, or remove it",
      fewest, data.variables[other].name, name));
}

void require_edges_seen(const MixedData& data, const Component& component) {
  for (std::size_t j = 0; j < component.size; ++j) {
    const VertexId member = component.measured[j];
    bool responds = false;
    for (std::size_t cell = 0; !responds && cell < data.cells.size; ++cell) {
      responds = data.cells.weights[cell] > 0 && !data.is_set(member, data.regime_of(cell));
    }
    if (!responds) continue;
    const auto is_measured = [&](std::size_t k) { return k < component.constant(); };
    require_seen_together(data, member, member, false,
                          2 + std::ranges::count_if(component.predictors[j], is_measured));
    for (const Indices* columns : {&component.predictors[j], &component.neighbours[j]}) {
      for (const std::size_t k : *columns) {
        if (!is_measured(k)) continue;
        require_seen_together(data, member, component.measured[k], k < component.size, 3);
      }
    }
  }
}

/// Each cell's log probability under its own intervention.
std::vector<double> cell_logs_of(const MixedData& data, const Design& design,
                                 std::span<const Estimate> estimates, const Progress& progress) {
  Tables tables = tables_of(design, estimates);
  // The engine refuses impossible evidence, and with no prior some completions are so.
  for (std::vector<double>& table : tables) {
    for (double& entry : table) entry = std::max(entry, 1e-100);
  }
  const Engine engine(design.uniform.with_tables(std::move(tables)));
  std::vector<double> logs(data.cells.size);
  for (const RowsUnder& arm : rows_by_setting(design, data.cells)) {
    Indices columns;
    for (VertexId v; v < data.variables.size(); ++v) {
      if (!data.is_measurement(v) && !data.is_set(v, arm.regime)) columns.push_back(v);
    }
    const RowMarginals answer = engine.marginals_by_row({}, as_evidence(arm.rows, columns),
                                                        {arm.intervention}, {.progress = progress});
    for (std::size_t i = 0; i < arm.sources.size(); ++i)
      logs[arm.sources[i]] = answer.log_evidence[i];
  }
  return logs;
}

/// Of a slope, in standard deviations, or of a variance, as a share of it.
double largest_change(const Matrix& before, const Matrix& after) {
  double change = 0;
  for (std::size_t j = 0; j < after.rows; ++j) {
    for (std::size_t k = 0; k < after.columns; ++k) {
      change = std::max(change, std::abs(after(j, k) - before(j, k)) / after(j, j));
    }
  }
  return change;
}

}  // namespace

MixedFitter::MixedFitter(const Layout& layout, MixedData& data, const FitOptions& options)
    : layout_(layout), data_(data), options_(options) {
  std::vector<std::vector<VertexId>> parents;
  parents.reserve(data.regimes.size());
  for (std::size_t regime = 0; regime < data.regimes.size(); ++regime) {
    parents.push_back(acting_categories(layout, data, regime));
  }
  const std::vector<std::uint8_t> lacks_measurement = rows_lacking_measurements(data);
  std::vector<Indices> whole(parents.size());
  std::vector<Indices> cells(parents.size());
  std::vector<Indices> partial(parents.size());
  for (std::size_t row = 0; row < data.rows->size; ++row) {
    if (data.rows->weight(row) == 0) continue;
    const std::size_t regime = data.regime_of(data.cell_of_row[row]);
    if (lacks_measurement[row] != 0 ||
        std::ranges::any_of(parents[regime], [&](VertexId v) { return data.lacks(row, v); })) {
      partial[regime].push_back(row);
    } else {
      whole[regime].push_back(row);
      cells[regime].push_back(data.cell_of_row[row]);
    }
  }
  for (std::size_t regime = 0; regime < parents.size(); ++regime) {
    if (!whole[regime].empty())
      complete_.emplace_back(data, std::move(whole[regime]), cells[regime]);
    if (!partial[regime].empty()) incomplete_.emplace_back(data, partial[regime], parents[regime]);
  }
  if (is_complete()) return;
  for (const Component& component : layout.components) require_edges_seen(data, component);
}

bool MixedFitter::lacks_categories() const {
  return std::ranges::any_of(incomplete_, &IncompleteRows::lacks_categories);
}

double MixedFitter::expectation_cycles() const {
  double cycles = 0;
  for (const IncompleteRows& rows : incomplete_) cycles += rows.cycles(data_);
  return cycles;
}

Expected MixedFitter::complete_sums(std::span<const double> weights,
                                    std::optional<BatchSums::Saturated>* saturated) const {
  Expected complete{empty_sums(layout_), std::vector<double>(data_.cells.size)};
  const std::size_t count = data_.measurements.size();
  const bool needs_all = saturated != nullptr && is_complete() && count <= kMostForDeviance &&
                         (count <= kMostForAllProducts || all_at_once_is_quicker(layout_, count));
  if (needs_all) saturated->emplace();
  for (const Batch& batch : complete_) {
    std::vector<double> own;
    for (const std::size_t row : batch.sources) {
      if (!weights.empty()) own.push_back(weights[row]);
      complete.cell_weights[data_.cell_of_row[row]] += weights.empty() ? 1 : weights[row];
    }
    const BatchSums sums(layout_, data_, batch, *batch.rows, own, needs_all);
    sums.add_to(complete.sums);
    if (!needs_all || !*saturated) continue;
    if (const auto part = sums.saturated()) {
      (*saturated)->log_likelihood += part->log_likelihood;
      (*saturated)->parameters += part->parameters;
    } else {
      saturated->reset();
    }
  }
  return complete;
}

Expected MixedFitter::expected_sums(Expected complete, std::span<const double> weights,
                                    std::span<const Maximum> fits, const Design* design,
                                    std::span<const Estimate> estimates,
                                    const Progress& progress) const {
  std::vector<double> logs;
  if (lacks_categories()) logs = cell_logs_of(data_, *design, estimates, progress);
  for (const IncompleteRows& rows : incomplete_) {
    rows.add_to(complete, layout_, data_, fits, weights, logs, progress);
  }
  return complete;
}

double MixedFitter::maximise_all(const Sums& sums, std::vector<Maximum>& fits,
                                 const Progress& progress) const {
  Reporter reporter(progress, "fitting");
  double change = 0;
  for (std::size_t c = 0; c < fits.size(); ++c) {
    reporter.report(static_cast<double>(c) / static_cast<double>(fits.size()));
    Maximum next = maximise(data_, layout_.components[c], sums[c], fits[c], progress);
    change = std::max(change, largest_change(fits[c].numbers, next.numbers));
    fits[c] = std::move(next);
  }
  return change;
}

MixedSolution MixedFitter::solve(const Expected& complete, std::span<const double> weights,
                                 std::vector<Maximum> start,
                                 const std::optional<TablesToFit>& tables,
                                 const Progress& progress) const {
  MixedSolution solution{std::move(start)};
  if (is_complete()) {
    solution.expected = complete;
    maximise_all(complete.sums, solution.fits, progress);
    return solution;
  }
  Reporter reporter(progress, "fitting by EM");
  double done = 0;
  const Progress inner = [&](std::string_view, double) { reporter.report(done); };
  Solution& state = solution.tables;
  if (tables) state.estimates = tables->start;
  const auto expect = [&] {
    return expected_sums(complete, weights, solution.fits, tables ? &tables->design : nullptr,
                         state.estimates, inner);
  };
  solution.expected = expect();
  for (state.em_converged = false;
       !state.em_converged && state.em_iterations < options_.max_iterations;
       ++state.em_iterations) {
    reporter.report(done);
    double change = maximise_all(solution.expected.sums, solution.fits, inner);
    bool tables_converged = true;
    if (tables) {
      const Tally tally = tally_of(tables->design, data_.cells, solution.expected.cell_weights);
      Solution next = Fitter(tables->design, tally, options_, inner)
                          .solve(tables->prior, std::move(state.estimates), inner);
      state.estimates = std::move(next.estimates);
      tables_converged = next.em_converged;
    }
    const std::vector<double> before = std::exchange(solution.expected, expect()).cell_weights;
    for (std::size_t i = 0; i < before.size(); ++i) {
      change =
          std::max(change, std::abs(solution.expected.cell_weights[i] - before[i]) / data_.weight);
    }
    state.em_converged = tables_converged && change <= options_.tolerance;
    done = std::clamp(std::log(change) / std::log(options_.tolerance), done, 1.0);
  }
  return solution;
}

double MixedFitter::log_likelihood(const Expected& complete, const MixedSolution& solution) const {
  double total = solution.expected.log_likelihood;
  for (std::size_t c = 0; c < solution.fits.size(); ++c) {
    total += likelihood_at(layout_.components[c], complete.sums[c], solution.fits[c].numbers, {})
                 .value()
                 .value;
  }
  return total;
}

}  // namespace hyperdo::measured
