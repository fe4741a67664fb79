#include "search/term_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "search/count_score.hpp"

namespace hyperdo::search {
namespace {

constexpr double kDefaultGamma = 0.5;

double parameter_price(double rows) { return std::log(std::max(rows, 2.0)) / 2; }

std::size_t count_seen(const std::vector<Code>& codes, std::size_t states) {
  std::vector<char> is_seen(states + 1);
  for (const Code code : codes) is_seen[std::min<std::size_t>(code, states)] = 1;
  return std::count(is_seen.begin(), is_seen.end() - 1, 1);
}

}  // namespace

std::optional<Hypergraph> known_blocks(const Problem& problem) {
  const Knowledge& knowledge = problem.knowledge;
  const std::size_t count = problem.names.size();
  Statements said{problem.names};
  DisjointSets blocks(count);
  for (VertexId a; a < count; ++a) {
    for (VertexId b; b < a; ++b) {
      if (!knowledge.allows(a, b) || !knowledge.allows(b, a)) continue;
      if (blocks.first(a) != blocks.first(b)) said.lines.push_back({b, a});
      blocks.join(a, b);
    }
  }
  std::vector<bool> is_ordered(count * count);
  for (VertexId from; from < count; ++from) {
    for (VertexId to; to < count; ++to) {
      if (!knowledge.allows(from, to) || knowledge.allows(to, from)) continue;
      const std::size_t pair = blocks.first(from) * count + blocks.first(to);
      if (!is_ordered[pair]) said.arrows.push_back({from, to});
      is_ordered[pair] = true;
    }
  }
  try {
    return Structure(std::move(said)).outline();
  } catch (const InputError&) {
    return std::nullopt;  // An arrow lies on a cycle.
  }
}

TermSet maximal_terms(const TermSet& terms) {
  TermSet maximal = terms;
  for (const Term& term : terms) {
    for (const VertexId v : term) maximal.erase(sets::without(term, {v}));
  }
  return maximal;
}

TermRules::TermRules(const Rows& rows, const Problem& problem, const LearnOptions& options)
    : problem_(problem),
      order_(problem.refine ? problem.refine->outline() : known_blocks(problem).value()),
      max_order_(options.max_order.value_or(problem.names.size())),
      gamma_(options.gamma.value_or(kDefaultGamma)),
      states_(rows.state_counts) {
  if (problem.refine) candidates_ = problem.refine->hypergraph(options.progress);
  for (VertexId v; v < problem.names.size(); ++v) {
    states_seen_.push_back(count_seen(rows.columns[v], states_[v]));
    for (const VertexId other : problem.knowledge.required(v)) {
      if (admits(sets::sorted({v, other}))) continue;
      throw InputError(
          fmt::format("the edge between '{}' and '{}' is required, but {}; do not require it",
                      problem.names[v], problem.names[other],
                      states_[v] * states_[other] > kMostFamilyCells
                          ? "its table would be too large"
                          : "the structure to refine does not have it in an allowed form"));
    }
  }
}

Hyperedge TermRules::hyperedge(const Term& term) const {
  std::size_t last = 0;
  for (const VertexId v : term) last = std::max<std::size_t>(last, order_.component_of(v));
  Hyperedge edge;
  for (const VertexId v : term)
    (order_.component_of(v) < last ? edge.tail : edge.head).push_back(v);
  return edge;
}

bool TermRules::may_read(VertexId child, VertexId other) const {
  return other != child && order_.component_of(other) <= order_.component_of(child) &&
         admits(sets::sorted({child, other}));
}

bool TermRules::admits(const Term& term) const {
  double cells = 1;
  for (const VertexId v : term) cells *= static_cast<double>(states_[v]);
  if (term.size() > max_order_ || cells > kMostFamilyCells) return false;
  const sets::Set head = hyperedge(term).head;
  for (const VertexId to : head) {
    const auto is_barred = [&](VertexId v) { return v != to && !problem_.knowledge.allows(v, to); };
    if (std::ranges::any_of(term, is_barred)) return false;
  }
  return !candidates_ || std::ranges::any_of(candidates_->incoming(head[0]), [&](HyperedgeId edge) {
    const auto is_in_edge = [&](VertexId v) {
      return std::ranges::count(candidates_->scope(edge), v) > 0;
    };
    return std::ranges::all_of(term, is_in_edge);
  });
}

bool TermRules::is_required(const Term& term) const {
  return term.size() == 2 && problem_.knowledge.requires_adjacency(term[0], term[1]);
}

double TermRules::price(const Term& term, double rows) const {
  double parameters = 1;
  for (const VertexId v : term) parameters *= static_cast<double>(states_seen_[v]) - 1;
  return least_price(term.size(), rows) + std::max(parameters - 1, 0.0) * parameter_price(rows);
}

double TermRules::least_price(std::size_t size, double rows) const {
  return parameter_price(rows) + rivalry(size);
}

double TermRules::rivalry(std::size_t size) const {
  // How many terms of this size one variable's conditional could have.
  double rivals = 1;
  for (std::size_t i = 1; i < std::min(size, variable_count()); ++i) {
    rivals *= static_cast<double>(variable_count() - i) / static_cast<double>(i);
  }
  return gamma_ * std::log(rivals);
}

}  // namespace hyperdo::search
