#include "learn/expectation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/noisy.hpp"
#include "infer/plan_cache.hpp"
#include "infer/readout.hpp"
#include "infer/request.hpp"
#include "learn/noisy_likelihood.hpp"
#include "learn/regimes.hpp"
#include "learn/tally.hpp"

namespace hyperdo {
namespace {

constexpr double kMostCompletions = 1e6;

/// Appends each setting of `varied`, row-major, to `rows`; the other cells are those of `cells`.
void append_settings(Rows& rows, std::vector<Code> cells, std::span<const std::size_t> varied) {
  for (const std::size_t v : varied) cells[v] = 0;
  for (std::size_t carry = 1; carry > 0; ++rows.size) {
    for (std::size_t v = 0; v < cells.size(); ++v) rows.columns[v].push_back(cells[v]);
    for (carry = varied.size(); carry > 0; --carry) {
      const std::size_t v = varied[carry - 1];
      if (++cells[v] < rows.state_counts[v]) break;
      cells[v] = 0;
    }
  }
}

/// One arm's expected margins, by one pass of the engine over its rows.
class ArmMargins {
 public:
  ArmMargins(const Design& design, const RowsUnder& arm, const Progress& progress)
      : design_(design),
        regime_(arm.regime),
        parents_(design.components.size()),
        chains_(noisy_chains(design.uniform)) {
    const Model model = expanded(design.uniform);
    std::vector<Potential> potentials = potentials_of(model);
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      const FittedComponent& component = design.components[i];
      if (component.method == FitMethod::kLikelihood && component.any_responds(regime_)) {
        parents_[i] = parent_rows(component, arm, potentials);
      }
    }
    for (std::size_t edge = design.uniform.graph().hyperedge_count(); edge < potentials.size();
         ++edge) {
      probes_.push_back(potentials[edge].table);
    }
    std::vector<std::size_t> columns;
    for (VertexId v; v < design.uniform.variable_count(); ++v) {
      const auto missing =
          static_cast<std::size_t>(std::ranges::count(arm.rows.columns[v], kMissingCode));
      if (missing < arm.rows.size && !std::ranges::binary_search(design.regimes[regime_], v)) {
        columns.push_back(v);
      }
    }
    margins_.emplace(Model(variables_of(model), std::move(potentials)), Normalisers::kIncluded,
                     as_evidence(arm.rows, columns), arm.rows.weights, arm.intervention,
                     QueryOptions{.progress = progress});
  }

  double cycles() const { return margins_->cycles(); }

  double add_to(Tables tables, std::span<Statistics> statistics) const {
    tables.insert(tables.end(), probes_.begin(), probes_.end());
    Tables links;
    for (const NoisyChain& chain : chains_) {
      links.push_back(tables[chain.steps.back().edge]);
      for (std::size_t step = 0; step < chain.steps.size(); ++step) {
        tables[chain.steps[step].edge] = chain.table(step, links.back());
      }
    }
    Tables margins;
    for (const std::vector<double>& table : tables) margins.emplace_back(table.size());
    const double log_likelihood = margins_->add_to(margins, tables);
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      const ComponentId id = design_.uniform.graph().component_of(chains_[i].steps.back().head);
      if (!design_.components[id].any_responds(regime_)) continue;
      add_draws(chains_[i], margins, links[i], statistics[id].margins[0]);
    }
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      const FittedComponent& component = design_.components[i];
      if (component.noisy) continue;
      for (std::size_t edge = 0; edge < component.edges.size(); ++edge) {
        std::vector<double>& total = statistics[i].margins[edge];
        std::ranges::transform(total, margins[component.edges[edge]], total.begin(), std::plus());
      }
      add_settings(component, parents_[i], margins, statistics[i]);
    }
    return log_likelihood;
  }

 private:
  /// The settings that a component's normaliser is needed at, over the component's variables.
  struct ParentRows {
    Rows rows;
    /// If parents are missing, the rows are all their settings, and are weighed by the margin of
    /// this hyperedge: a table of ones from the parents to one member.
    std::optional<std::size_t> probe;
  };

  ParentRows parent_rows(const FittedComponent& component, const RowsUnder& arm,
                         std::vector<Potential>& potentials) const {
    Rows rows{arm.rows.size, {}, component.sizes, arm.rows.weights};
    std::optional<VertexId> responding;
    bool lacks_parents = false;
    for (std::size_t v = 0; v < component.variables.size(); ++v) {
      std::vector<Code>& codes =
          rows.columns.emplace_back(arm.rows.columns[component.variables[v]]);
      if (v < component.first_member) lacks_parents |= std::ranges::count(codes, kMissingCode) > 0;
      if (!component.responds[regime_][v]) continue;
      responding = component.variables[v];
      std::ranges::fill(codes, kMissingCode);
    }
    if (!lacks_parents) return {count(rows), {}};

    const auto parents = component.parents();
    double settings = 1;
    for (std::size_t v = 0; v < parents.size(); ++v)
      settings *= static_cast<double>(component.sizes[v]);
    if (settings > kMostCompletions) {
      const Names& names = design_.uniform.graph().names();
      throw LimitError(fmt::format(
          "the parents of {{{}}} have missing cells and {:.3g} settings, past the limit of {:.3g} "
          "for EM. Fill in or drop the rows that lack any of {}",
          listed(names, component.members()), settings, kMostCompletions, listed(names, parents)));
    }
    std::vector<Code> cells;
    cells.reserve(rows.columns.size());
    for (const std::vector<Code>& codes : rows.columns) cells.push_back(codes[0]);
    std::vector<std::size_t> varied(parents.size());
    std::iota(varied.begin(), varied.end(), 0);
    Rows all{0, std::vector<std::vector<Code>>(cells.size()), component.sizes};
    append_settings(all, cells, varied);
    potentials.push_back(
        {{parents.begin(), parents.end()},
         {*responding},
         std::vector<double>(all.size * design_.uniform.state_count(*responding), 1)});
    return {std::move(all), potentials.size() - 1};
  }

  void add_settings(const FittedComponent& component, const ParentRows& parents,
                    const Tables& margins, Statistics& statistics) const {
    // Redirection drops a hyperedge whose head is all intervened on. It cancels from the
    // likelihood, where it is part of the normaliser, so it is counted here too.
    std::vector<std::size_t> dropped;
    for (std::size_t edge = 0; edge < component.scopes.size(); ++edge) {
      const auto responds = [&](std::size_t v) { return component.responds[regime_][v]; };
      if (std::ranges::none_of(component.scopes[edge], responds)) dropped.push_back(edge);
    }
    for (std::size_t row = 0; row < parents.rows.size; ++row) {
      double weight = parents.rows.weight(row);
      if (parents.probe) {
        const std::size_t width = margins[*parents.probe].size() / parents.rows.size;
        const double* line = margins[*parents.probe].data() + row * width;
        weight = std::accumulate(line, line + width, 0.0);
      }
      statistics.add_setting(component, parents.rows, row, regime_, weight);
      for (const std::size_t edge : dropped) {
        statistics.margins[edge][component.cell(edge, parents.rows, row)] += weight;
      }
    }
  }

  const Design& design_;
  std::size_t regime_;
  std::vector<ParentRows> parents_;
  std::vector<NoisyChain> chains_;
  /// The tables past the model's own: the chains' steps, and the probes.
  Tables probes_;
  std::optional<Margins> margins_;
};

/// Lists every completion of each row, with its posterior weight. Unlike margins, that needs no
/// normaliser of a component whose parents are observed, and is what a pseudo-likelihood reads.
class Completions {
 public:
  Completions(const Design& design, std::vector<RowsUnder> arms, const Progress& progress)
      : design_(design), arms_(std::move(arms)), options_{.progress = progress} {
    const Model& model = design.uniform;
    for (VertexId v; v < model.variable_count(); ++v)
      rows_.state_counts.push_back(model.state_count(v));
    if (design.regimes.size() > 1) rows_.state_counts.push_back(design.regimes.size());
    rows_.columns.resize(rows_.state_counts.size());
    for (const RowsUnder& arm : arms_) {
      for (std::size_t row = 0; row < arm.rows.size; ++row) complete(arm, row);
    }
  }

  double cycles() const { return 1e3 * static_cast<double>(rows_.size * rows_.columns.size()); }

  double operator()(const Tables& tables, std::span<Statistics> statistics) const {
    PlanCache plans(expanded(design_.uniform.with_tables(tables)));
    Reporter reporter(options_.progress, "completing rows");
    std::vector<double> weights;
    for (const Gap& gap : gaps_) {
      reporter.report(static_cast<double>(weights.size()) / static_cast<double>(rows_.size));
      const auto plan = plans.get(gap.request.shape, options_);
      plan->run(gap.request.values, options_, [&](const auto& workspace) {
        for (const double p : Readout(plan->outputs(), gap.request.values, workspace).joint()) {
          weights.push_back(gap.weight * p);
        }
      });
    }
    const Tally tally = tally_of(design_, rows_, weights);
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      statistics[i].add(design_, design_.components[i], tally.families[i]);
    }
    return 0;
  }

 private:
  struct Gap {
    Request request;
    double weight;
  };

  void complete(const RowsUnder& arm, std::size_t row) {
    std::vector<Code> cells;
    std::vector<VertexId> missing;
    Conditions seen{arm.intervention};
    double settings = 1;
    for (VertexId v; v < arm.rows.columns.size(); ++v) {
      if (cells.emplace_back(arm.rows.columns[v][row]) != kMissingCode) {
        seen.given.push_back({v, StateId(cells.back())});
      } else {
        settings *= static_cast<double>(rows_.state_counts[missing.emplace_back(v)]);
      }
    }
    // A row with no cells says nothing, and has the most completions.
    if (seen.given.size() == arm.intervention.size()) return;
    if (static_cast<double>(rows_.size) + settings > kMostCompletions) {
      throw LimitError(fmt::format(
          "with pseudo-likelihood, EM lists every way to fill the missing cells, and there are "
          "over "
          "{:.3g}; one row lacks {}. Drop the rows with the most missing cells, or fit a sparser "
          "structure",
          kMostCompletions, listed(design_.uniform.graph().names(), missing)));
    }
    if (design_.regimes.size() > 1) cells.push_back(static_cast<Code>(arm.regime));
    append_settings(rows_, cells, std::vector<std::size_t>(missing.begin(), missing.end()));
    gaps_.push_back(
        {make_request(design_.uniform, Goal::kJoint, missing, seen), arm.rows.weights[row]});
    gaps_.back().request.shape.wants_evidence = false;
  }

  const Design& design_;
  std::vector<RowsUnder> arms_;
  QueryOptions options_;
  Rows rows_;
  std::vector<Gap> gaps_;
};

}  // namespace

std::vector<RowsUnder> rows_by_setting(const Design& design, const Rows& rows) {
  const std::size_t width = design.uniform.variable_count();
  std::vector<RowsUnder> arms;
  std::map<std::vector<std::size_t>, std::size_t> positions;
  for (std::size_t row = 0; row < rows.size; ++row) {
    std::vector<std::size_t> key{design.regime_of(rows, row)};
    std::vector<Setting> intervention;
    for (const VertexId v : design.regimes[key[0]]) {
      if (key.emplace_back(rows.columns[v][row]) == kMissingCode) {
        throw set_without_value(design.uniform.name(v));
      }
      intervention.push_back({v, StateId(key.back())});
    }
    const auto [position, is_new] = positions.try_emplace(key, arms.size());
    if (is_new) arms.push_back({key[0], intervention, {0, std::vector<std::vector<Code>>(width)}});
    Rows& own = arms[position->second].rows;
    for (std::size_t v = 0; v < width; ++v) own.columns[v].push_back(rows.columns[v][row]);
    own.weights.push_back(rows.weights[row]);
    ++own.size;
    arms[position->second].sources.push_back(row);
  }
  return arms;
}

EStep expectation_of(const Design& design, const Rows& incomplete, const Progress& progress) {
  std::vector<RowsUnder> arms = rows_by_setting(design, incomplete);
  if (std::ranges::count(design.components, FitMethod::kPseudoLikelihood,
                         &FittedComponent::method) > 0) {
    Completions completions(design, std::move(arms), progress);
    const double cycles = completions.cycles();
    return {std::move(completions), cycles};
  }
  std::vector<ArmMargins> margins;
  double cycles = 0;
  for (const RowsUnder& arm : arms) cycles += margins.emplace_back(design, arm, progress).cycles();
  const auto add_to = [margins = std::move(margins)](const Tables& tables,
                                                     std::span<Statistics> statistics) {
    double log_likelihood = 0;
    for (const ArmMargins& arm : margins) log_likelihood += arm.add_to(tables, statistics);
    return log_likelihood;
  };
  return {add_to, cycles};
}

}  // namespace hyperdo
