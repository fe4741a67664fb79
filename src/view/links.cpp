#include "view/links.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/noisy.hpp"
#include "hyperdo/view/text.hpp"
#include "view/fit_facts.hpp"
#include "view/json.hpp"

namespace hyperdo::view {
namespace {

/// The chance that one state of a cause, or the leak, draws one state of the effect but off.
struct LinkEntry {
  Setting effect;
  std::optional<Setting> cause;
  double probability;
  double standard_error = std::numeric_limits<double>::quiet_NaN();
};

void append_entries(std::vector<LinkEntry>& entries, const Model& model, HyperedgeId edge,
                    const ComponentFit* fit) {
  const VertexId effect = model.graph().head(edge)[0];
  std::size_t index = 0;
  for (const NoisyLink& link : links_of(model, edge)) {
    for (StateId state; state < link.probabilities.size(); ++state, ++index) {
      if (state == off_state(model, edge)) continue;
      if (fit == nullptr) {
        if (link.is_off && link.cause) continue;
        entries.push_back({{effect, state}, link.cause, link.probabilities[state]});
      } else if (fit->link_errors[index] != 0) {
        entries.push_back(
            {{effect, state}, link.cause, fit->links[index], fit->link_errors[index]});
      }
    }
  }
}

std::vector<LinkEntry> link_entries(const Model& model) {
  std::vector<LinkEntry> entries;
  if (!model.has_noisy()) return entries;
  std::map<VertexId, const ComponentFit*> fits;
  if (model.fit_record() != nullptr) {
    for (const ComponentFit& fit : model.fit_record()->components) {
      if (fit.method == FitMethod::kNoisy) fits[fit.members[0]] = &fit;
    }
  }
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    if (model.noisy(edge) == nullptr) continue;
    const ComponentFit* fit = fits[model.graph().head(edge)[0]];
    // With a hidden variable, links are no more determined than its states.
    if (fit == nullptr || fit->links.size() == model.numbers(edge).size()) {
      append_entries(entries, model, edge, fit);
    }
  }
  return entries;
}

}  // namespace

Grid links_grid(const Model& model) {
  std::vector<LinkEntry> entries = link_entries(model);
  if (entries.empty()) return {};
  const bool is_fitted = model.fit_record() != nullptr;
  Grid grid{{{"noisy effect"}, {"cause"}, {"link", true}}, entries.size()};
  grid.notes = {
      "A link is the probability that the cause, acting alone, brings the effect to that state. "
      "States that are not listed are off."};
  if (is_fitted) grid.columns.push_back({"std. error", true});
  const auto lacks_error = [](const LinkEntry& entry) { return std::isnan(entry.standard_error); };
  if (is_fitted && std::ranges::any_of(entries, lacks_error)) {
    grid.notes.emplace_back(
        "A link has no standard error if the data leave it undetermined or put it at 0 or 1, or if "
        "the error was too costly to compute; --bootstrap 200 then gives it.");
  }
  grid.row = [&model, is_fitted, entries = std::move(entries)](std::size_t i) {
    const auto& [effect, cause, probability, error] = entries[i];
    Cells cells{settings_text(model, {&effect, 1}),
                cause ? settings_text(model, {&*cause, 1}) : "(leak)",
                std::isnan(probability) ? "undetermined" : format_probability(probability)};
    if (is_fitted) cells.push_back(std::isnan(error) ? "" : format_probability(error));
    return cells;
  };
  return grid;
}

std::string links_json(const Model& model) {
  const std::vector<LinkEntry> entries = link_entries(model);
  const auto state_of = [&](Setting setting) {
    return json::string(model.states(setting.variable)[setting.state]);
  };
  return json::array(entries.size(), [&](std::size_t i) {
    const auto& [effect, cause, probability, error] = entries[i];
    return json::object({{"effect", json::string(model.name(effect.variable))},
                         {"effect_state", state_of(effect)},
                         {"cause", cause ? json::string(model.name(cause->variable)) : "null"},
                         {"cause_state", cause ? state_of(*cause) : "null"},
                         {"probability", json::number(probability)},
                         {"standard_error", json::number(error)}});
  });
}

}  // namespace hyperdo::view
