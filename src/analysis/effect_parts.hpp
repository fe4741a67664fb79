#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hyperdo/analysis/effect_report.hpp"

/// What the reports on a model, on a pattern and on data share.
namespace hyperdo {

/// A report without numbers. It has the resamples if they are enough for the level. Throws
/// InputError for a bad experiment, and for too few resamples at a level that was asked for.
EffectReport start_report(const Model& labels, const Experiment& experiment,
                          const EffectOptions& options, std::size_t resamples);

ContrastRange percentile_range(std::span<const Contrast> resampled, double level);

/// Adds a note if the treatment can change who is in the subgroup.
void note_affected_subgroup(EffectReport& report, const Hypergraph& graph);

/// Gives the model to intervene on, from a fitted one or one of its resamples.
using CausalReading = std::function<Engine(const Engine&, const QueryOptions&)>;

/// `report_effect` for a model.
EffectReport report_on_model(const Engine& engine, const Experiment& experiment,
                             const EffectOptions& options, const CausalReading& reading = {});

/// The engine's distribution, factorised by the part of `dag` that is anterior to `asked`. Parents
/// that never occur give a category a row of zeros, so an intervention that leads there has no
/// answer.
Engine factorised_by(const Hypergraph& dag, std::span<const VertexId> asked, const Engine& engine,
                     const QueryOptions& options);

/// A measurement's least-squares mechanism in the engine's distribution. Throws NoAnswerError if
/// some setting of the categories among `causes` never occurs, or the others are collinear.
Potential regression_on(const Engine& engine, VertexId effect, std::vector<VertexId> causes,
                        const QueryOptions& options);

/// For a study with measurements whose structure cannot be fitted. The arms only set variables.
/// Throws NoAnswerError if no set of observed variables is known to adjust for confounding.
EffectReport report_by_regression(const Study& study, const Structure& structure,
                                  const Experiment& experiment, const FitOptions& fitting,
                                  const EffectOptions& options);

/// Joins the reports on one DAG for each local orientation.
EffectReport report_on_pattern(const Pattern& pattern, const Model& labels,
                               const Experiment& experiment, const Progress& progress,
                               const std::function<EffectReport(const Structure& dag)>& report_on);

/// The same for a member with lines: one report for each of its `local_members`. Throws
/// NoAnswerError if the effect rests on undecided lines that cannot be arrows.
EffectReport report_on_lines(const ClassMember& member, const Model& labels,
                             const Experiment& experiment, const Progress& progress,
                             const std::function<EffectReport(const Structure&)>& report_on);

/// Throws NoAnswerError if an undecided edge joins a treated variable to its copy in the data of
/// the fit, and either may affect the outcome.
void require_no_treated_copy(const Model& fitted, std::span<const Edge> undecided,
                             const Experiment& experiment);

/// Adds the gaps that are not there yet.
void merge_gaps(Gaps& gaps, const Gaps& more);

/// Throws InputError if the options ask for sampling.
void require_exact_for_pattern(const EffectOptions& options);

}  // namespace hyperdo
