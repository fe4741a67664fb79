#include "model/copied_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/class_member.hpp"
#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {
namespace {

/// Reads a potential on two variables as the distribution of one, given the other. The record has
/// only margins, so each state must share its total with the likeliest state of the other variable,
/// and leave the rest no more rows than the prior explains.
bool pairs_states_off(const Model& model, HyperedgeId edge, bool is_first_given) {
  const FitRecord& record = *model.fit_record();
  const auto scope = model.graph().scope(edge);
  const auto table = model.table(edge);
  const std::vector<double>& given = record.state_totals[scope[is_first_given ? 0 : 1]];
  const std::vector<double>& other = record.state_totals[scope[is_first_given ? 1 : 0]];
  // A full table spreads the prior's rows; a ridge leaves about that many in each empty cell.
  const bool is_full = model.graph().head(edge).size() == 1;
  const double most_rows =
      0.5 + record.prior * (is_full ? 1 / static_cast<double>(table.size()) : 2);
  std::size_t states_seen = 0;
  std::vector<double> row(other.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i] == 0) continue;
    ++states_seen;
    double sum = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
      sum += row[j] = table[is_first_given ? i * other.size() + j : j * given.size() + i];
    }
    const auto likeliest = std::ranges::max_element(row);
    if (std::abs(other[likeliest - row.begin()] - given[i]) > 1e-9 * given[i]) return false;
    *likeliest = 0;
    if (given[i] * std::ranges::max(row) >= most_rows * sum) return false;
  }
  return states_seen > 1;
}

bool are_copies_in_fit(const Model& model, Edge pair) {
  const Hypergraph& graph = model.graph();
  const std::array ends{pair.first, pair.second};
  for (const VertexId end : ends) {
    for (const HyperedgeId edge : graph.incoming(end)) {
      if (model.noisy(edge) == nullptr && !model.is_gaussian(edge) &&
          std::ranges::is_permutation(graph.scope(edge), ends) &&
          (pairs_states_off(model, edge, true) || pairs_states_off(model, edge, false))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::optional<Edge> deciding_copy(const Model& model, std::span<const Edge> undecided,
                                  std::span<const VertexId> asked,
                                  std::span<const VertexId> treated) {
  if (model.fit_record() == nullptr) return std::nullopt;
  const auto is_treated = [&](VertexId v) { return std::ranges::count(treated, v) > 0; };
  for (const Edge edge : undecided) {
    if ((is_treated(edge.first) || is_treated(edge.second)) && are_copies_in_fit(model, edge) &&
        deciding_edge(model.graph(), undecided, asked, {}, {&edge.first, 1})) {
      return edge;
    }
  }
  return std::nullopt;
}

void refuse_copy(const Model& model, std::optional<Edge> edge) {
  if (!edge) return;
  throw NoAnswerError(fmt::format(
      "the effect is undetermined: '{}' and '{}' copy each other, so the data cannot tell which "
      "has it. If they are one thing, learn with one of them under 'ignore'",
      model.name(edge->first), model.name(edge->second)));
}

}  // namespace hyperdo
