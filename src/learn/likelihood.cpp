#include "learn/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "hyperdo/core/parallel.hpp"
#include "learn/noisy_likelihood.hpp"

namespace hyperdo {
namespace {

double inner_product(const Tables& a, const Tables& b) {
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    total += std::inner_product(a[i].begin(), a[i].end(), b[i].begin(), 0.0);
  }
  return total;
}

/// The component's product of potentials as a Markov network, in its own numbering.
Model product_model(const FittedComponent& component) {
  std::vector<Variable> variables;
  for (const std::size_t size : component.sizes) {
    Variable& variable = variables.emplace_back(Variable{std::to_string(variables.size()), {}});
    while (variable.states.size() < size)
      variable.states.push_back(std::to_string(variable.states.size()));
  }
  std::vector<Potential> potentials;
  for (std::vector<double>& table : component.filled(1)) {
    Potential potential{{}, {}, std::move(table)};
    for (const std::size_t v : component.scopes[potentials.size()]) potential.head.emplace_back(v);
    potentials.push_back(std::move(potential));
  }
  return {std::move(variables), std::move(potentials)};
}

/// One full table: each row of it is normalised directly.
Objective table_objective(const FittedComponent& component, const Statistics& statistics) {
  const std::size_t width = component.member_settings();
  const auto evaluate = [&counts = statistics.margins[0], width](const Tables& logs,
                                                                 Tables& residuals) {
    residuals = {counts};
    double total = 0;
    for (std::size_t start = 0; start < counts.size(); start += width) {
      const auto row = std::span(logs[0]).subspan(start, width);
      const double peak = std::ranges::max(row);
      double normaliser = 0;
      for (const double entry : row) normaliser += std::exp(entry - peak);
      const double seen = std::reduce(&counts[start], &counts[start] + width);
      for (std::size_t i = 0; i < width; ++i) {
        const double log_probability = row[i] - peak - std::log(normaliser);
        if (counts[start + i] > 0) total += counts[start + i] * log_probability;
        residuals[0][start + i] -= seen * std::exp(log_probability);
      }
    }
    return total;
  };
  return {evaluate, 100 * static_cast<double>(statistics.margins[0].size())};
}

Objective exact_objective(const FittedComponent& component, const Statistics& statistics,
                          const Progress& progress) {
  Rows settings = count(statistics.settings);
  std::vector<std::size_t> columns;
  for (std::size_t v = 0; v < settings.columns.size(); ++v) {
    if (std::ranges::any_of(settings.columns[v], [](Code code) { return code != kMissingCode; })) {
      columns.push_back(v);
    }
  }
  const Margins expected(product_model(component), Normalisers::kOmitted,
                         as_evidence(settings, columns), settings.weights, {},
                         {.progress = progress});
  const auto evaluate = [&statistics, expected, total = statistics.total()](const Tables& logs,
                                                                            Tables& residuals) {
    Tables tables;
    const double log_scale = exponentiate(logs, tables);
    residuals.resize(logs.size());
    for (std::size_t i = 0; i < logs.size(); ++i) residuals[i].assign(logs[i].size(), 0);
    const double log_normalisers = expected.add_to(residuals, tables) + total * log_scale;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      std::ranges::transform(statistics.margins[i], residuals[i], residuals[i].begin(),
                             std::minus());
    }
    return inner_product(statistics.margins, logs) - log_normalisers;
  };
  return {evaluate, expected.cycles()};
}

/// Besag's product of each member's conditional given all the rest, which needs no normaliser.
class PseudoLikelihood {
 public:
  PseudoLikelihood(const FittedComponent& component, const Statistics& statistics)
      : component_(component), statistics_(statistics), uses_(component.sizes.size()) {
    for (std::size_t edge = 0; edge < component.scopes.size(); ++edge) {
      for (std::size_t axis = 0; axis < component.scopes[edge].size(); ++axis) {
        const std::size_t variable = component.scopes[edge][axis];
        uses_[variable].push_back({edge, component.strides[edge][axis]});
        row_cycles_ += 4 + 4 * static_cast<double>(component.sizes[variable]);
      }
    }
  }

  double cycles() const { return row_cycles_ * static_cast<double>(statistics_.rows.size); }

  /// The parts depend only on the rows, so the sum is the same on any threads.
  double operator()(const Tables& logs, Tables& residuals) const {
    const std::size_t rows = statistics_.rows.size;
    const std::size_t parts = std::clamp<std::size_t>(rows / 128, 1, 8);
    std::vector<Tables> part_residuals(parts, component_.filled(0));
    std::vector<double> totals(parts);
    parallel_for(parts, [&](std::size_t first, std::size_t last) {
      for (std::size_t part = first; part < last; ++part) {
        totals[part] =
            add_rows(rows * part / parts, rows * (part + 1) / parts, logs, part_residuals[part]);
      }
    });
    residuals = std::move(part_residuals[0]);
    for (const Tables& part : std::span(part_residuals).subspan(1)) {
      for (std::size_t i = 0; i < part.size(); ++i) {
        std::ranges::transform(residuals[i], part[i], residuals[i].begin(), std::plus());
      }
    }
    return std::accumulate(totals.begin(), totals.end(), 0.0);
  }

 private:
  struct Use {
    std::size_t edge;
    std::size_t stride;
  };

  double add_rows(std::size_t first, std::size_t last, const Tables& logs,
                  Tables& residuals) const {
    const Rows& rows = statistics_.rows;
    std::vector<std::size_t> cells(logs.size());
    std::vector<double> line;
    double total = 0;
    for (std::size_t row = first; row < last; ++row) {
      for (std::size_t edge = 0; edge < cells.size(); ++edge)
        cells[edge] = component_.cell(edge, rows, row);
      for (std::size_t v = component_.first_member; v < uses_.size(); ++v) {
        if (!component_.responds[statistics_.regimes[row]][v]) continue;
        const std::size_t seen = rows.columns[v][row];
        line.assign(component_.sizes[v], 0);
        for (const auto& [edge, stride] : uses_[v]) {
          const double* entries = logs[edge].data() + cells[edge] - seen * stride;
          for (std::size_t s = 0; s < line.size(); ++s) line[s] += entries[s * stride];
        }
        total += rows.weights[row] * to_residuals(line, seen, rows.weights[row]);
        for (const auto& [edge, stride] : uses_[v]) {
          double* entries = residuals[edge].data() + cells[edge] - seen * stride;
          for (std::size_t s = 0; s < line.size(); ++s) entries[s * stride] += line[s];
        }
      }
    }
    return total;
  }

  /// Replaces log weights by observed less expected counts, and returns the log probability.
  static double to_residuals(std::vector<double>& line, std::size_t seen, double weight) {
    const double peak = std::ranges::max(line);
    const double log_seen = line[seen] - peak;
    double normaliser = 0;
    for (double& entry : line) normaliser += entry = std::exp(entry - peak);
    for (double& entry : line) entry *= -weight / normaliser;
    line[seen] += weight;
    return log_seen - std::log(normaliser);
  }

  const FittedComponent& component_;
  const Statistics& statistics_;
  std::vector<std::vector<Use>> uses_;
  double row_cycles_ = 0;
};

}  // namespace

Statistics::Statistics(const FittedComponent& component) : margins(component.filled(0)) {
  if (component.method == FitMethod::kClosedForm) return;
  settings.columns.resize(component.sizes.size());
  settings.state_counts = component.sizes;
  rows = settings;
  if (component.noisy) leak_entries = component.noisy->width;
}

void Statistics::add_setting(const FittedComponent& component, const Rows& from, std::size_t row,
                             std::size_t regime, double weight) {
  for (std::size_t v = 0; v < settings.columns.size(); ++v) {
    settings.columns[v].push_back(component.responds[regime][v] ? kMissingCode
                                                                : from.columns[v][row]);
  }
  settings.weights.push_back(weight);
  ++settings.size;
}

void Statistics::add(const Design& design, const FittedComponent& component, const Rows& family) {
  for (std::size_t row = 0; row < family.size; ++row) {
    const std::size_t regime = design.regime_of(family, row);
    if (!component.any_responds(regime)) continue;
    const double weight = family.weights[row];
    for (std::size_t edge = 0; edge < component.strides.size(); ++edge) {
      margins[edge][component.cell(edge, family, row)] += weight;
    }
    if (component.method == FitMethod::kLikelihood)
      add_setting(component, family, row, regime, weight);
    if (component.method != FitMethod::kPseudoLikelihood && !component.noisy) continue;
    for (std::size_t v = 0; v < rows.columns.size(); ++v)
      rows.columns[v].push_back(family.columns[v][row]);
    rows.weights.push_back(weight);
    regimes.push_back(regime);
    ++rows.size;
  }
}

double Statistics::total() const {
  if (leak_entries == 0) return std::accumulate(margins[0].begin(), margins[0].end(), 0.0);
  const auto leak = std::span(margins[0]).last(leak_entries);
  return std::reduce(leak.begin(), leak.end()) +
         std::reduce(rows.weights.begin(), rows.weights.end());
}

Objective objective_of(const FittedComponent& component, const Statistics& statistics,
                       const Progress& progress) {
  if (component.noisy) return noisy_objective(component, statistics);
  if (component.method == FitMethod::kClosedForm) return table_objective(component, statistics);
  if (component.method == FitMethod::kLikelihood)
    return exact_objective(component, statistics, progress);
  const PseudoLikelihood pseudo(component, statistics);
  return {pseudo, pseudo.cycles()};
}

double exponentiate(const Tables& logs, Tables& tables) {
  constexpr double kLeastLog =
      -700;  // Keeps every normaliser positive when a line search overshoots.
  tables = logs;
  double log_scale = 0;
  for (std::vector<double>& table : tables) {
    const double peak = std::ranges::max(table);
    for (double& entry : table) entry = std::exp(std::max(entry - peak, kLeastLog));
    log_scale += peak;
  }
  return log_scale;
}

EvidenceRows as_evidence(const Rows& rows, std::span<const std::size_t> columns) {
  EvidenceRows evidence{{}, rows.size, std::vector<std::int32_t>(rows.size * columns.size())};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    evidence.columns.emplace_back(columns[i]);
    for (std::size_t row = 0; row < rows.size; ++row) {
      const Code code = rows.columns[columns[i]][row];
      evidence.states[row * columns.size() + i] =
          code == kMissingCode ? EvidenceRows::kMissing : code;
    }
  }
  return evidence;
}

}  // namespace hyperdo
