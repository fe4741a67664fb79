#include "search/regression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "learn/minimise.hpp"
#include "learn/terms.hpp"

namespace hyperdo::search {
namespace {

/// A tenth of the prior that `fit` uses. With it, this slope is within about 0.05 of the maximum.
constexpr double kRegressionRidge = 0.1;
constexpr double kRegressionSlope = 0.1;

/// The log-likelihood as a function of the terms' coefficients.
class LogitLikelihood {
 public:
  LogitLikelihood(const Strata& strata, const TermSet& terms)
      : strata_(strata), variables_(strata.given), probabilities_(strata.counts.size()) {
    variables_.push_back(strata.child);
    std::vector<sets::Set> inputs;
    for (const Term& term : maximal_terms(terms)) {
      inputs.push_back(sets::without(term, {strata.child}));
    }
    if (inputs.empty()) inputs.emplace_back();
    std::vector<std::vector<std::size_t>> scopes;
    for (const sets::Set& input : inputs) {
      std::vector<std::size_t>& scope = scopes.emplace_back();
      for (const VertexId v : input) {
        scope.push_back(std::ranges::find(variables_, v) - variables_.begin());
      }
      scope.push_back(strata.given.size());
      std::vector<std::uint32_t>& starts = starts_.emplace_back(strata.size());
      for (std::size_t s = 0; s < starts.size(); ++s) {
        starts[s] = strata.cell(s, input) * strata.child_states();
      }
    }
    std::vector<std::size_t> sizes;
    sizes.reserve(variables_.size());
    for (const VertexId v : variables_) sizes.push_back(strata.rows->state_counts[v]);
    terms_ = Terms(std::move(sizes), strata.given.size(), std::move(scopes));
  }

  const Terms& terms() const { return terms_; }
  /// At the last point that was evaluated.
  const std::vector<double>& probabilities() const { return probabilities_; }

  Term term_of(const Terms::Block& block) const {
    Term term;
    for (const std::size_t place : block.variables) term.push_back(variables_[place]);
    return sets::sorted(std::move(term));
  }

  /// The negative, with the ridge.
  double loss(std::span<const double> x, std::span<double> gradient) {
    terms_.log_tables(x, tables_);
    slopes_.assign(probabilities_.size(), 0);
    for_each_entry([](double& entry, double& sum) { sum += entry; });
    double value = 0;
    for (std::size_t s = 0; s < strata_.size(); ++s) value += normalise(s);
    for (auto& table : tables_) std::ranges::fill(table, 0);
    for_each_entry([](double& entry, double& slope) { entry += slope; });
    terms_.project(tables_, gradient);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double pull = kRegressionRidge * terms_.precisions()[i] * x[i];
      value += pull * x[i] / 2;
      gradient[i] += pull;
    }
    return value;
  }

 private:
  /// Loops this short are far quicker if the compiler knows their length.
  template <class Visit>
  void for_each_entry(const Visit& visit) {
    const std::size_t states = strata_.child_states();
    if (states == 2) return for_each_entry(std::integral_constant<std::size_t, 2>(), visit);
    if (states == 3) return for_each_entry(std::integral_constant<std::size_t, 3>(), visit);
    for_each_entry(states, visit);
  }

  template <class Size, class Visit>
  void for_each_entry(Size states, const Visit& visit) {
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      double* slope = slopes_.data();
      for (const std::uint32_t start : starts_[table]) {
        for (std::size_t k = 0; k < states; ++k) visit(tables_[table][start + k], *slope++);
      }
    }
  }

  /// Turns a stratum's logits into slopes, and returns its loss.
  double normalise(std::size_t stratum) {
    const std::size_t states = strata_.child_states();
    double* logits = &slopes_[stratum * states];
    double* shares = &probabilities_[stratum * states];
    const double* counts = &strata_.counts[stratum * states];
    const double top = *std::max_element(logits, logits + states);
    double sum = 0;
    double weight = 0;
    double value = 0;
    for (std::size_t k = 0; k < states; ++k) {
      sum += shares[k] = logits[k] == top ? 1 : std::exp(logits[k] - top);
      weight += counts[k];
      value += counts[k] * (top - logits[k]);
    }
    for (std::size_t k = 0; k < states; ++k) {
      shares[k] /= sum;
      logits[k] = weight * shares[k] - counts[k];
    }
    return value + weight * std::log(sum);
  }

  const Strata& strata_;
  /// The child is last.
  std::vector<VertexId> variables_;
  Terms terms_;
  /// By table and then by stratum: where the child's entries begin.
  std::vector<std::vector<std::uint32_t>> starts_;
  Tables tables_;
  std::vector<double> slopes_;
  std::vector<double> probabilities_;
};

}  // namespace

Strata::Strata(const Rows& table, const Regimes& regimes, VertexId variable)
    : rows(&table), child(variable) {
  for (std::uint32_t row = 0; row < table.size; ++row) {
    if (regimes.size() > 1 && sets::has(regimes[table.columns.back()[row]], child)) continue;
    if (table.columns[child][row] != kMissingCode) kept.push_back(row);
  }
  stratum_of.resize(kept.size());
  if (!kept.empty()) examples = {kept[0]};
  tally();
}

Strata Strata::split(const sets::Set& variables) const {
  Strata finer = *this;
  for (const VertexId v : sets::without(variables, sets::either(given, {child}))) finer.split_by(v);
  if (finer.given != given) finer.tally();
  return finer;
}

std::size_t Strata::cell(std::size_t stratum, const sets::Set& variables) const {
  std::size_t index = 0;
  for (const VertexId v : variables) {
    index = index * rows->state_counts[v] + rows->columns[v][examples[stratum]];
  }
  return index;
}

void Strata::split_by(VertexId variable) {
  constexpr auto kUnseen = std::numeric_limits<std::uint32_t>::max();
  const Code* codes = rows->columns[variable].data();
  const std::size_t states = rows->state_counts[variable];
  std::vector<std::uint32_t> parts(size() * states, kUnseen);
  examples.clear();
  std::size_t left = 0;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const std::uint32_t row = kept[i];
    if (codes[row] == kMissingCode) continue;
    std::uint32_t& part = parts[stratum_of[i] * states + codes[row]];
    if (part == kUnseen) {
      part = examples.size();
      examples.push_back(row);
    }
    stratum_of[left] = part;
    kept[left++] = row;
  }
  kept.resize(left);
  stratum_of.resize(left);
  given = sets::either(given, {variable});
}

void Strata::tally() {
  const Code* codes = rows->columns[child].data();
  const std::size_t states = child_states();
  counts.assign(size() * states, 0);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    counts[stratum_of[i] * states + codes[kept[i]]] += rows->weight(kept[i]);
  }
  total = 0;
  for (const double count : counts) total += count;
}

Regression regress(const Strata& strata, const TermSet& terms, const Regression& start,
                   const Progress& heartbeat) {
  LogitLikelihood likelihood(strata, terms);
  std::vector<double> x(likelihood.terms().size());
  for (const Terms::Block& block : likelihood.terms().blocks()) {
    const auto known = start.coefficients.find(likelihood.term_of(block));
    if (known != start.coefficients.end()) std::ranges::copy(known->second, &x[block.first]);
  }
  const auto loss = [&](std::span<const double> at, std::span<double> gradient) {
    if (heartbeat) heartbeat({}, 0);
    return likelihood.loss(at, gradient);
  };
  minimise(loss, x, kRegressionSlope);

  std::vector<double> gradient(x.size());
  Regression fitted{-loss(x, gradient)};
  fitted.probabilities = likelihood.probabilities();
  for (const Terms::Block& block : likelihood.terms().blocks()) {
    const auto first = x.begin() + block.first;
    fitted.coefficients[likelihood.term_of(block)].assign(first, first + block.size);
  }
  return fitted;
}

}  // namespace hyperdo::search
