#include "learn/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "learn/noisy_likelihood.hpp"
#include "learn/pseudo_likelihood.hpp"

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
  return pseudo_likelihood(component, statistics);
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
