#include "learn/noisy_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/noisy.hpp"

namespace hyperdo {
namespace {

bool spells_number(const std::string& label) {
  double value = 0;
  const char* end = label.data() + label.size();
  return std::from_chars(label.data(), end, value).ptr == end;
}

bool means_off(const std::string& label) {
  constexpr std::array<std::string_view, 9> kWords{"0",   "no",     "n",        "false", "none",
                                                   "off", "absent", "negative", "never"};
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::any_of(
      kWords, [&](std::string_view word) { return std::ranges::equal(label, word, {}, lower); });
}

/// The labels of a column that is not declared come in an order that means nothing.
bool has_known_order(const Structure& structure, const Model& named, VertexId variable) {
  return named.state_count(variable) == 1 || !structure.statements().states[variable].empty() ||
         std::ranges::all_of(named.states(variable), spells_number);
}

StateId off_state_of(const Structure& structure, const NoisyVertex& noisy, const Model& named,
                     VertexId variable) {
  for (const auto& [vertex, label] : noisy.off) {
    if (vertex == variable) return named.state(variable, label);
  }
  const auto states = named.states(variable);
  if (std::ranges::count_if(states, means_off) == 1) {
    return StateId(std::ranges::find_if(states, means_off) - states.begin());
  }
  if (has_known_order(structure, named, variable)) return StateId(0);
  throw InputError(fmt::format(
      "it is not plain which state of '{}' is off, among {}; say so, as in 'noisy {} off {}={}'",
      named.name(variable), listed(states), format_name(named.name(noisy.effect)),
      format_name(named.name(variable)), format_name(states[0])));
}

Noisy uniform_noisy(const Structure& structure, const NoisyVertex& vertex, const Model& named) {
  const VertexId effect = vertex.effect;
  const std::size_t width = named.state_count(effect);
  if (width > 2 && !has_known_order(structure, named, effect)) {
    throw InputError(fmt::format(
        "the noisy vertex '{0}' has the states {1}, in no known order; declare them from off to "
        "the strongest, as in '{0}: none, mild, severe'",
        named.name(effect), listed(named.states(effect))));
  }
  const StateId off = off_state_of(structure, vertex, named, effect);
  Noisy noisy{{}, is_off_last(named, effect, named.states(effect)[off])};
  const auto add_row = [&](bool is_free) {
    noisy.links.insert(noisy.links.end(), width, is_free ? 1 / static_cast<double>(width) : 0);
    if (!is_free) noisy.links[noisy.links.size() - width + off] = 1;
  };
  const Hypergraph& graph = structure.outline();
  for (const VertexId cause : graph.parents(graph.component_of(effect))) {
    const StateId inert = off_state_of(structure, vertex, named, cause);
    for (StateId state; state < named.state_count(cause); ++state) add_row(state != inert);
  }
  add_row(true);
  return noisy;
}

}  // namespace

NoisyLayout::NoisyLayout(const Model& model, HyperedgeId edge)
    : width(model.state_count(model.graph().head(edge)[0])),
      last_is_off(model.noisy(edge)->last_is_off),
      uniform(model.noisy(edge)->links) {
  const std::vector<NoisyLink> links = links_of(model, edge);
  for (std::size_t row = 0; row < links.size(); ++row) {
    if (!links[row].is_off || !links[row].cause) free_rows.push_back(row);
  }
}

std::map<VertexId, Noisy> uniform_links(const Structure& structure,
                                        const std::vector<Variable>& variables) {
  std::map<VertexId, Noisy> links;
  if (structure.statements().noisy.empty()) return links;
  const Model named(variables, {});
  for (const NoisyVertex& vertex : structure.statements().noisy) {
    links[vertex.effect] = uniform_noisy(structure, vertex, named);
  }
  return links;
}

}  // namespace hyperdo
