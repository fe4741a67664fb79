#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "hyperdo/model/fit_record.hpp"
#include "view/report_parts.hpp"
#include "view/words.hpp"

/// Each function words one assumption for this model, and is empty if that does not apply.
namespace hyperdo::view {
namespace {

constexpr std::size_t kMostAssumedNames = 6;

std::string some_names(const Model& model, std::span<const VertexId> variables) {
  return symbols(model.graph(), variables, kMostAssumedNames);
}

std::string names_where(const Model& model, const std::function<bool(VertexId)>& holds) {
  std::vector<VertexId> variables = all_variables(model);
  std::erase_if(variables, std::not_fn(holds));
  return some_names(model, variables);
}

/// `pattern` about `subject`, unless that is empty.
std::string said_of(const std::string& subject, fmt::format_string<const std::string&> pattern) {
  return subject.empty() ? "" : fmt::format(pattern, subject);
}

std::string assumed_causes(const Report& report) {
  const Hypergraph& graph = report.model.graph();
  const std::vector<VertexId> treated = treated_variables(report.experiment);
  std::string text =
      "Setting a variable replaces what acts on it, and leaves every other mechanism as it was. "
      "Observation alone cannot confirm that the edges are causal, or that none is missing.";
  if (treated.empty()) return text;
  std::vector<VertexId> parents;
  for (const VertexId variable : treated) {
    std::ranges::copy(graph.parents(graph.component_of(variable)), std::back_inserter(parents));
  }
  std::ranges::sort(parents);
  parents.erase(std::unique(parents.begin(), parents.end()), parents.end());
  const std::string names = some_names(report.model, treated);
  const FitRecord* record = report.model.fit_record();
  if (record != nullptr && !record->undecided.empty()) return text;
  if (parents.empty()) {
    return text + fmt::format(
                      " Here no arrow leads to {}, so seeing it and setting it agree by "
                      "assumption, and that is no finding.",
                      names);
  }
  return text + fmt::format(" Here seeing {} can differ from setting it only by way of {}.", names,
                            some_names(report.model, parents));
}

std::string assumed_confounding(const Report& report) {
  const Model& model = report.model;
  const FitRecord* record = model.fit_record();
  std::string text = "Whatever acts on two of these variables is itself in the model.";
  if (record != nullptr) {
    text += said_of(some_names(model, record->hidden), " Nothing is hidden but {}.");
  }
  const std::vector<VertexId> treated = treated_variables(report.experiment);
  if (treated.empty()) return text;
  return text + fmt::format(
                    " A common cause of {} and {} that is not drawn would bias the effect, "
                    "and no interval allows for that.",
                    some_names(model, treated),
                    some_names(model, outcome_variables(report.experiment.outcome)));
}

std::string assumed_feedback(const Report& report) {
  const Hypergraph& graph = report.model.graph();
  std::vector<ComponentId> shared;
  for (ComponentId component; component < graph.component_count(); ++component) {
    if (graph.members(component).size() > 1) shared.push_back(component);
  }
  const auto group = [&](std::size_t i) {
    return fmt::format("{{{}}}", some_names(report.model, graph.members(shared[i])));
  };
  return said_of(joined(first_words(shared.size(), kMostAssumedNames, group)),
                 "Within {}, the variables influence one another and have settled into a balance. "
                 "When one is set, the others respond as if they had seen it. If they go together "
                 "because of a common cause, or influence runs one way only, the effects differ.");
}

std::string assumed_mechanisms(const Report& report) {
  const Model& model = report.model;
  const Hypergraph& graph = model.graph();
  const auto is_noisy = [&](VertexId v) {
    return !graph.incoming(v).empty() && model.noisy(graph.incoming(v)[0]) != nullptr;
  };
  const auto has_parts = [&](VertexId v) {
    const auto is_shared = [&](HyperedgeId edge) { return graph.scope(edge).size() > 1; };
    return !model.is_measurement(v) && std::ranges::count_if(graph.incoming(v), is_shared) > 1;
  };
  std::vector parts{
      said_of(names_where(model, has_parts),
              "Separate hyperedges into {} multiply the odds, and do not interact."),
      said_of(names_where(model, is_noisy),
              "The causes of {} act independently, and the strongest prevails (noisy-OR or "
              "noisy-MAX)."),
      said_of(names_where(model, [&](VertexId v) { return model.is_measurement(v); }),
              "Each measurement ({}) responds linearly, with normal noise of constant variance, "
              "also beyond the values that were seen.")};
  std::erase(parts, "");
  return joined(parts, " ");
}

std::string assumed_numbers(const Report& report) {
  const FitRecord* record = report.model.fit_record();
  if (record == nullptr) {
    return "The model has no record of a fit, so its numbers are taken as given. The answers "
           "follow from them exactly, and have no intervals.";
  }
  std::string text = fmt::format(
      "The model was fitted to {} rows, taken as independent draws from the population in "
      "question.",
      format_count(record->rows));
  if (record->missing_cells > 0) {
    text +=
        fmt::format(" Whether a cell is missing, as {} are, does not depend on what was not seen.",
                    format_count(record->missing_cells));
  }
  if (record->interventional_rows > 0) {
    text += fmt::format(" The interventions in {} rows changed nothing but their targets.",
                        format_count(record->interventional_rows));
  }
  if (!record->converged) text += " The fit did not converge, so the numbers may be off.";
  text += said_of(some_names(report.model, record->set_since),
                  " Everything here is after an intervention on {}, made since the fit.");
  return text + (record->resamples.empty()
                     ? " The fit has no resamples, so effects carry no intervals."
                     : " Intervals cover the chance in drawing those rows, and nothing else.");
}

std::string assumed_gaps(const Report& report) {
  const FitRecord* record = report.model.fit_record();
  if (record == nullptr) return "";
  std::vector<VertexId> members;
  for (const ComponentFit& fit : record->components) {
    if (fit.unseen_count == 0 && fit.coverage.empty()) continue;
    members.insert(members.end(), fit.members.begin(), fit.members.end());
  }
  const std::size_t affected = std::ranges::count_if(report.interventions, [](const auto& each) {
    return each.done.gaps && !each.done.gaps->empty();
  });
  if (members.empty()) return "";
  return fmt::format(
      "No row shows how {} would respond to some states of the other variables. There the model "
      "rests on the prior or on extrapolation. That bears on the numbers for {} of the {} on "
      "offer, and is noted wherever it does.",
      some_names(report.model, members), affected,
      counted(report.interventions.size(), "intervention"));
}

std::string assumed_directions(const Report& report) {
  const Model& model = report.model;
  if (model.fit_record() == nullptr) return "";
  const std::vector<Edge>& edges = model.fit_record()->undecided;
  const auto pair = [&](std::size_t i) {
    return symbol(model.name(edges[i].first)) + " and " + symbol(model.name(edges[i].second));
  };
  return said_of(joined(first_words(edges.size(), kMostAssumedNames, pair), "; "),
                 "The structure was learned, and the data give no direction between {}. An effect "
                 "that depends on one of these has a range, or no number.");
}

std::string assumed_identified(const Report& report) {
  if (!report.ranked.result) return "";
  std::vector<Setting> open;
  for (const CandidateOutcome& row : report.ranked.result->ranking.rows) {
    if (!row.expected) open.push_back(row.candidate);
  }
  return said_of(describe(report.model, open),
                 "The model and its data do not determine what setting {} does to the outcome. The "
                 "ranking gives the reasons, and no numbers.");
}

}  // namespace

std::vector<Assumption> assumptions_of(const Report& report) {
  std::vector<Assumption> all{
      {"causes", "The edges are causal", assumed_causes(report)},
      {"confounding", "No hidden confounding beyond what is drawn", assumed_confounding(report)},
      {"feedback", "Mutual influence is feedback at equilibrium", assumed_feedback(report)},
      {"mechanisms", "The form of the mechanisms", assumed_mechanisms(report)},
      {"numbers", "Where the numbers come from", assumed_numbers(report)},
      {"gaps", "Gaps in the data", assumed_gaps(report)},
      {"undecided", "Undecided edges", assumed_directions(report)},
      {"unidentified", "What is not identified", assumed_identified(report)}};
  std::erase_if(all, [](const Assumption& assumption) { return assumption.text.empty(); });
  return all;
}

}  // namespace hyperdo::view
