#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/noisy.hpp"

namespace hyperdo {
namespace {

/// Turns links as they are written into rows, and back.
struct LinkRows {
  std::span<const std::string> states;
  std::size_t off;

  std::vector<double> inert() const {
    std::vector<double> row(states.size());
    row[off] = 1;
    return row;
  }

  std::vector<double> row_of(const std::vector<double>& link, std::string_view what) const {
    if (link.size() == states.size()) return link;
    const bool is_binary = states.size() == 2;
    if (!is_binary || link.size() != 1 || !(link[0] >= 0 && link[0] <= 1)) {
      throw InputError(fmt::format("{} must be {}a list with a probability for each of {}", what,
                                   is_binary ? "a probability from 0 to 1, or " : "",
                                   listed(states)));
    }
    std::vector<double> row(2, link[0]);
    row[off] = 1 - link[0];
    return row;
  }

  std::vector<double> link_of(std::span<const double> row) const {
    if (row.size() == 2 && row[off] == 1 - row[1 - off]) return {row[1 - off]};
    return {row.begin(), row.end()};
  }
};

void append_cause(std::vector<double>& links, const Model& named, VertexId variable,
                  const NamedLinks::Cause& cause, const LinkRows& rows) {
  std::vector<std::vector<double>> by_state(named.state_count(variable));
  Names states;  // The model's own search would take quadratic time.
  for (const std::string& state : named.states(variable)) states.insert(state);
  for (const auto& [label, link] : cause.links) {
    const auto exact = states.find(label);
    const StateId state = exact ? StateId(*exact) : named.state(variable, label);
    const std::string what = fmt::format("the link of {}={}", cause.name, label);
    if (std::exchange(by_state[state], rows.row_of(link, what)).empty()) {
      continue;
    }
    throw InputError(what + " is given twice; keep one");
  }
  for (std::vector<double>& row : by_state) {
    if (row.empty()) row = rows.inert();
    links.insert(links.end(), row.begin(), row.end());
  }
}

}  // namespace

bool is_off_last(const Model& named, VertexId effect, std::string_view off) {
  const StateId state = named.state(effect, off);
  if (state == 0 || state + 1 == named.state_count(effect)) return state != 0;
  throw InputError(fmt::format(
      "the off state of '{}' is '{}', in the middle of {}; list its states in order of strength",
      named.name(effect), off, listed(named.states(effect))));
}

Potential noisy_potential(const Model& named, Hyperedge edge, const NamedLinks& written) {
  if (edge.head.size() != 1) {
    throw InputError("a noisy mechanism has one effect; put one variable in its head");
  }
  const VertexId effect = edge.head[0];
  Noisy noisy{{}, is_off_last(named, effect, written.off)};
  const LinkRows rows{named.states(effect), named.state(effect, written.off)};
  std::map<VertexId, const NamedLinks::Cause*> causes;
  for (const VertexId cause : edge.tail) causes[cause] = nullptr;
  for (const NamedLinks::Cause& cause : written.causes) {
    const auto found = causes.find(named.id(cause.name));
    if (found != causes.end() && std::exchange(found->second, &cause) == nullptr) continue;
    throw InputError(fmt::format(
        "the links into '{}' name '{}'; name each variable of the tail once, and no other",
        named.name(effect), cause.name));
  }
  for (const VertexId cause : edge.tail) {
    if (causes[cause] == nullptr) {
      throw InputError(
          fmt::format("'{}' has no link into '{}'; give it one, or take it out of the tail",
                      named.name(cause), named.name(effect)));
    }
    append_cause(noisy.links, named, cause, *causes[cause], rows);
  }
  const auto leak = written.leak ? rows.row_of(*written.leak, "the leak") : rows.inert();
  noisy.links.insert(noisy.links.end(), leak.begin(), leak.end());
  return {std::move(edge.tail), std::move(edge.head), {}, std::move(noisy)};
}

NamedLinks named_links(const Model& model, HyperedgeId edge) {
  const LinkRows rows{model.states(model.graph().head(edge)[0]), off_state(model, edge)};
  NamedLinks written{rows.states[rows.off]};
  for (const auto& [cause, row, is_off] : links_of(model, edge)) {
    if (!cause) {
      written.leak = rows.link_of(row);
      continue;
    }
    if (cause->state == 0) written.causes.push_back({model.name(cause->variable)});
    if (is_off && row[rows.off] == 1) continue;
    written.causes.back().links.emplace_back(model.states(cause->variable)[cause->state],
                                             rows.link_of(row));
  }
  return written;
}

}  // namespace hyperdo
