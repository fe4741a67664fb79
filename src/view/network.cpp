#include "hyperdo/view/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/view/text.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// Four decimals, unless a small number with a small error would be lost in them.
std::string network_figure(std::optional<double> value, double error = 1) {
  if (!value) return "none";
  const int decimals = error > 0 ? std::clamp(1 - static_cast<int>(std::log10(error)), 4, 12) : 4;
  return fmt::format("{:.{}f}", *value, decimals);
}

void add_interval_columns(view::Grid& grid, std::size_t resamples, double level) {
  if (resamples == 0) return;
  grid.columns.insert(grid.columns.end() - 1, {{"lower", true}, {"upper", true}});
  grid.notes.insert(grid.notes.begin() + 1,
                    fmt::format("{:g}% intervals, from {} simulated and fitted again.", 100 * level,
                                view::counted(resamples, "network")));
}

view::Grid network_grid(const NetworkSummary& summary) {
  std::string size = view::counted(summary.units, "unit");
  if (summary.ties > 0 || summary.groups == 0) size += ", " + view::counted(summary.ties, "tie");
  if (summary.groups > 0) size += ", " + view::counted(summary.groups, "group");
  size += summary.estimator == "given"    ? ". The template gives every parameter."
          : summary.estimator == "coding" ? ". Fitted by coding."
                                          : ". Fitted by pseudo-likelihood.";
  view::Grid grid{{{"log odds", true}, {"term"}}, summary.parameters.size(), {}, summary.notes};
  grid.notes.insert(grid.notes.begin(), size);
  add_interval_columns(grid, summary.resamples, summary.level);
  grid.row = [&summary](std::size_t i) {
    const NetworkParameter& parameter = summary.parameters[i];
    view::Cells cells{parameter.estimate ? network_figure(parameter.estimate) : "undetermined"};
    for (const auto& bound : {parameter.lower, parameter.upper}) {
      if (summary.resamples > 0) cells.push_back(parameter.is_given ? "" : network_figure(bound));
    }
    const bool stands_out = parameter.is_given && summary.estimator != "given";
    cells.push_back(parameter.term + (stands_out ? " (given)" : ""));
    return cells;
  };
  return grid;
}

view::Grid network_grid(const NetworkEffects& effects) {
  view::Grid grid{{{"quantity"}, {"estimate", true}, {"MC error", true}, {"meaning"}},
                  effects.estimates.size(),
                  {},
                  effects.notes};
  grid.notes.insert(grid.notes.begin(),
                    fmt::format("{}; {}.", effects.question, view::counted(effects.draws, "draw")));
  add_interval_columns(grid, effects.resamples, effects.level);
  grid.row = [&effects](std::size_t i) {
    const NetworkEstimate& estimate = effects.estimates[i];
    view::Cells cells{estimate.name, network_figure(estimate.value, estimate.error),
                      network_figure(estimate.error, estimate.error)};
    for (const auto& bound : {estimate.lower, estimate.upper}) {
      if (effects.resamples > 0) cells.push_back(network_figure(bound, estimate.error));
    }
    cells.push_back(estimate.meaning);
    return cells;
  };
  return grid;
}

}  // namespace

std::string to_text(const NetworkSummary& summary) {
  return render_text(network_grid(summary), kAllRows);
}

std::string to_html(const NetworkSummary& summary) {
  return render_html(network_grid(summary), kAllRows);
}

std::string to_text(const NetworkEffects& effects) {
  return render_text(network_grid(effects), kAllRows);
}

std::string to_html(const NetworkEffects& effects) {
  return render_html(network_grid(effects), kAllRows);
}

std::string to_json(const NetworkEffects& effects) {
  namespace json = view::json;
  const auto member = [&](std::size_t i) {
    const NetworkEstimate& estimate = effects.estimates[i];
    return json::Member{estimate.name, json::object({{"estimate", json::number(estimate.value)},
                                                     {"error", json::number(estimate.error)},
                                                     {"lower", json::number(estimate.lower)},
                                                     {"upper", json::number(estimate.upper)}})};
  };
  return json::object({{"question", json::string(effects.question)},
                       {"estimates", json::object(effects.estimates.size(), member)},
                       {"draws", std::to_string(effects.draws)},
                       {"precise", effects.is_precise ? "true" : "false"},
                       {"notes", json::strings(effects.notes)}});
}

std::string to_json(const NetworkSummary& summary, const std::optional<NetworkEffects>& effects) {
  namespace json = view::json;
  const auto item = [&](std::size_t i) {
    const NetworkParameter& parameter = summary.parameters[i];
    return json::object({{"term", json::string(parameter.term)},
                         {"estimate", json::number(parameter.estimate)},
                         {"lower", json::number(parameter.lower)},
                         {"upper", json::number(parameter.upper)},
                         {"given", parameter.is_given ? "true" : "false"}});
  };
  std::vector<json::Member> members{{"units", std::to_string(summary.units)},
                                    {"ties", std::to_string(summary.ties)},
                                    {"groups", std::to_string(summary.groups)},
                                    {"estimator", json::string(summary.estimator)},
                                    {"resamples", std::to_string(summary.resamples)},
                                    {"level", json::number(summary.level)},
                                    {"parameters", json::array(summary.parameters.size(), item)},
                                    {"notes", json::strings(summary.notes)}};
  if (effects) members.emplace_back("effects", to_json(*effects));
  return json::object(members);
}

}  // namespace hyperdo
