#include "hyperdo/model/noisy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "model/noisy_chain.hpp"

namespace hyperdo {
namespace {

/// Appends the distribution of the stronger of two independent draws. It only adds and multiplies,
/// so a tiny probability keeps its digits, as it would not in a difference of cumulative ones.
void append_stronger(std::vector<double>& table, std::span<const double> a,
                     std::span<const double> b, bool last_is_off) {
  const std::size_t start = table.size();
  table.resize(start + a.size());
  double a_weaker = 0;
  double b_no_stronger = 0;
  double total = 0;
  for (std::size_t level = 0; level < a.size(); ++level) {
    const std::size_t state = last_is_off ? a.size() - 1 - level : level;
    b_no_stronger += b[state];
    total += table[start + state] = a[state] * b_no_stronger + a_weaker * b[state];
    a_weaker += a[state];
  }
  for (double& entry : std::span(table).subspan(start)) entry /= total;
}

/// Adds the entries of a noisy hyperedge's full table to `total`, within the limit.
void add_tabulated_entries(const Model& model, HyperedgeId edge, double& total) {
  double entries = 1;
  for (const VertexId variable : model.graph().scope(edge)) {
    entries *= static_cast<double>(model.state_count(variable));
  }
  total += entries;
  if (total <= kMaxTabulatedEntries) return;
  throw LimitError(fmt::format(
      "this needs the noisy mechanism of '{}' as a full table, and its {} causes take such tables "
      "past the limit of {:.3g} entries",
      model.name(model.graph().head(edge)[0]), model.graph().tail(edge).size(),
      kMaxTabulatedEntries));
}

}  // namespace

std::vector<double> NoisyChain::table(std::size_t step, std::span<const double> links) const {
  std::vector<double> entries;
  for (std::size_t before = 0; before < (step == 0 ? 1 : width); ++before) {
    std::vector<double> certain(width);
    certain[step == 0 ? state_at(0) : before] = 1;
    for (std::size_t row = 0; row < steps[step].row_count; ++row) {
      const auto link = links.subspan((steps[step].first_row + row) * width, width);
      append_stronger(entries, certain, link, last_is_off);
    }
  }
  return entries;
}

std::vector<NoisyChain> noisy_chains(const Model& model) {
  const Hypergraph& graph = model.graph();
  std::vector<NoisyChain> chains;
  if (!model.has_noisy()) return chains;
  std::size_t added = 0;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (model.noisy(edge) == nullptr) continue;
    const VertexId effect = graph.head(edge)[0];
    NoisyChain chain{{}, model.state_count(effect), model.noisy(edge)->last_is_off};
    std::vector<std::pair<VertexId, std::size_t>> causes;
    std::size_t rows = 0;
    for (const VertexId cause : graph.tail(edge)) {
      causes.emplace_back(cause, std::exchange(rows, rows + model.state_count(cause)));
    }
    // Effects that share causes meet them in one order, so their chains run side by side.
    std::sort(causes.begin(), causes.end());
    chain.steps.push_back({edge, effect, rows, 1});
    for (const auto& [cause, first_row] : causes) {
      chain.steps.back().edge = HyperedgeId(graph.hyperedge_count() + added);
      chain.steps.back().head = VertexId(graph.vertex_count() + added++);
      chain.steps.push_back({edge, effect, first_row, model.state_count(cause)});
    }
    chains.push_back(std::move(chain));
  }
  return chains;
}

Model expanded(const Model& model) {
  if (!model.has_noisy()) return model;
  std::vector<Variable> variables = variables_of(model);
  std::vector<Potential> potentials = potentials_of(model);
  // No variable's name has this many marks at its end.
  std::string marks = "'";
  for (const Variable& variable : variables) {
    while (variable.name.ends_with(marks)) marks += '\'';
  }
  for (const NoisyChain& chain : noisy_chains(model)) {
    const HyperedgeId edge = chain.steps.back().edge;
    const std::vector<VertexId> causes =
        model.graph().parents(model.graph().component_of(chain.steps.back().head));
    const Variable effect = variables[chain.steps.back().head];
    potentials.resize(potentials.size() + causes.size());
    for (std::size_t i = 0; i < chain.steps.size(); ++i) {
      Potential step{{}, {chain.steps[i].head}, chain.table(i, model.numbers(edge))};
      if (i > 0) step.tail = {chain.steps[i - 1].head, causes[i - 1]};
      potentials[chain.steps[i].edge] = std::move(step);
      if (i == causes.size()) continue;
      variables.push_back({fmt::format("{} {}{}", effect.name, i, marks), effect.states});
    }
  }
  return {std::move(variables), std::move(potentials)};
}

std::vector<double> full_table(const Model& model, HyperedgeId edge) {
  const auto numbers = model.numbers(edge);
  if (model.noisy(edge) == nullptr) return {numbers.begin(), numbers.end()};
  double entries = 0;
  add_tabulated_entries(model, edge, entries);
  const std::size_t width = model.state_count(model.graph().head(edge)[0]);
  std::vector<double> table(numbers.end() - static_cast<std::ptrdiff_t>(width), numbers.end());
  const double leak_total = std::reduce(table.begin(), table.end());
  for (double& entry : table) entry /= leak_total;
  std::size_t first_row = 0;
  for (const VertexId cause : model.graph().tail(edge)) {
    const std::vector<double> before = std::exchange(table, {});
    table.reserve(before.size() * model.state_count(cause));
    for (std::size_t start = 0; start < before.size(); start += width) {
      for (std::size_t state = 0; state < model.state_count(cause); ++state) {
        append_stronger(table, std::span(before).subspan(start, width),
                        numbers.subspan((first_row + state) * width, width),
                        model.noisy(edge)->last_is_off);
      }
    }
    first_row += model.state_count(cause);
  }
  return table;
}

Model tabulated(const Model& model) {
  if (!model.has_noisy()) return model;
  std::vector<Potential> potentials = potentials_of(model);
  double entries = 0;
  for (HyperedgeId edge; edge < potentials.size(); ++edge) {
    if (!potentials[edge].noisy) continue;
    add_tabulated_entries(model, edge, entries);
    potentials[edge].table = full_table(model, edge);
    potentials[edge].noisy.reset();
  }
  return {variables_of(model), std::move(potentials)};
}

std::optional<HyperedgeId> noisy_edge(const Model& model, VertexId effect) {
  const auto edges = model.graph().incoming(effect);
  if (edges.empty() || model.noisy(edges[0]) == nullptr) return std::nullopt;
  return edges[0];
}

std::vector<NoisyLink> links_of(const Model& model, HyperedgeId edge) {
  const std::size_t width = model.state_count(model.graph().head(edge)[0]);
  std::vector<NoisyLink> links;
  const auto add = [&](std::optional<Setting> cause) {
    const auto row = model.numbers(edge).subspan(links.size() * width, width);
    const auto zeros = static_cast<std::size_t>(std::ranges::count(row, 0.0));
    links.push_back({cause, row, zeros + 1 == width && row[off_state(model, edge)] > 0});
  };
  for (const VertexId cause : model.graph().tail(edge)) {
    for (StateId state; state < model.state_count(cause); ++state) add(Setting{cause, state});
  }
  add(std::nullopt);
  return links;
}

StateId off_state(const Model& model, HyperedgeId edge) {
  const std::size_t width = model.state_count(model.graph().head(edge)[0]);
  return StateId(model.noisy(edge)->last_is_off ? width - 1 : 0);
}

}  // namespace hyperdo
