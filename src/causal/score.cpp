#include "hyperdo/causal/score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>

#include "causal/polynomials.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"
#include "infer/guard.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// The score's generating function, up to a constant: equation 8 with a factor t for each event.
template <class Number>
class ScorePolynomial {
 public:
  /// `model` has only tables, and the shifts and the policy are in it already.
  ScorePolynomial(const Model& model, const Conditions& conditions, const QueryOptions& options)
      : model_(model), conditions_(conditions), options_(options), fixed_(model.variable_count()) {
    for (const auto& [variable, state, value] : conditions.given) fixed_[variable] = state;
    for (const auto& [variable, state, value] : conditions.intervention) fixed_[variable] = state;
  }

  std::vector<Wide> coefficients(const Outcome& outcome) && {
    std::vector<VertexId> seeds = outcome_variables(outcome);
    for (const Setting& setting : conditions_.given) seeds.push_back(setting.variable);
    for (const auto& [variable, weights] : conditions_.likelihoods) {
      seeds.push_back(variable);
      tables_.push_back(sliced({&variable, 1}, weights));
    }
    const Hypergraph& graph = model_.graph();
    const std::vector<bool> is_set = flags_of(graph, outcome_variables(conditions_.intervention));
    const Components components = anterior_components(graph, seeds, is_set);
    for (std::size_t i = 0; i < components.size(); ++i) {
      add_component(components.members[i], components.hyperedges[i]);
    }
    add_events(outcome);
    const auto total = sum_of_products(model_, std::move(tables_), {}, options_);
    return {total[0].values.begin(), total[0].values.end()};
  }

 private:
  using Table = PolynomialTable<Number>;

  /// Without the axes of fixed variables.
  Table sliced(std::span<const VertexId> scope, std::span<const double> values,
               std::size_t width = 1) const {
    const auto strides =
        row_major_strides(scope, [&](VertexId v) { return model_.state_count(v); });
    Table table{{}, width};
    std::size_t start = 0;
    std::vector<std::size_t> offsets{0};
    for (std::size_t i = 0; i < scope.size(); ++i) {
      if (const std::optional<StateId> state = fixed_[scope[i]]) {
        start += *state * strides[i] * width;
      } else {
        table.scope.push_back(scope[i]);
        append_axis(offsets, 0, model_.state_count(scope[i]), strides[i] * width);
      }
    }
    append_axis(offsets, 0, width, 1);
    table.values.reserve(offsets.size());
    for (const std::size_t offset : offsets) table.values.emplace_back(values[start + offset]);
    return table;
  }

  Table potential(HyperedgeId edge) const {
    return sliced(model_.graph().scope(edge), model_.table(edge));
  }

  void add_component(std::span<const VertexId> members, std::span<const HyperedgeId> edges) {
    std::vector<VertexId> parents;
    for (const HyperedgeId edge : edges) {
      tables_.push_back(potential(edge));
      for (const VertexId parent : model_.graph().tail(edge)) {
        if (!fixed_[parent]) parents.push_back(parent);
      }
    }
    if (parents.empty()) return;  // The normaliser is then a constant.

    // Evidence inside the component leaves its normaliser as it is.
    std::vector<std::optional<StateId>> seen;
    for (const VertexId member : members) seen.push_back(std::exchange(fixed_[member], {}));
    std::vector<Table> whole;
    for (const HyperedgeId edge : edges) whole.push_back(potential(edge));
    for (std::size_t i = 0; i < members.size(); ++i) fixed_[members[i]] = seen[i];
    for (Table& part : sum_of_products(model_, std::move(whole), parents, options_)) {
      if (part.scope.empty()) continue;
      for (Number& value : part.values) value = reciprocal(value);
      tables_.push_back(std::move(part));
    }
  }

  /// 0/0 counts as 0.
  static Number reciprocal(Number value) {
    if (!(Number(0) < value)) return value;
    if constexpr (std::is_same_v<Number, double>) {
      if (!std::isnormal(value) || !std::isnormal(1 / value)) throw OutOfDoubleRange();
    }
    return Number(1) / value;
  }

  /// Each variable's table holds t in the states that are events, and 1 in the others.
  void add_events(const Outcome& outcome) {
    std::map<VertexId, std::vector<double>> indicators;
    for (const auto& [variable, state, value] : outcome) {
      std::vector<double>& table = indicators[variable];
      while (table.size() < 2 * model_.state_count(variable)) table.insert(table.end(), {1, 0});
      std::swap(table[2 * state], table[2 * state + 1]);
    }
    for (const auto& [variable, table] : indicators) {
      tables_.push_back(sliced({&variable, 1}, table, 2));
    }
  }

  const Model& model_;
  const Conditions& conditions_;
  const QueryOptions& options_;
  std::vector<std::optional<StateId>> fixed_;
  std::vector<Table> tables_;
};

}  // namespace

std::vector<double> score_distribution(const Engine& engine, const Outcome& outcome,
                                       const Conditions& conditions, const QueryOptions& options) {
  require_categories(engine.model(), "the distribution of a count");
  check_outcome(engine.model(), outcome);
  // The engine checks the conditions, that a distribution exists and that the evidence is possible.
  const std::vector<VertexId> variables = outcome_variables(outcome);
  engine.marginals(variables, conditions, options);
  guard_query(engine.model(), variables, conditions, /*is_joint=*/true);
  const Model model =
      expanded(changes_mechanisms(conditions) ? intervened_model(engine.model(), conditions)
                                              : engine.model());
  std::vector<Wide> weights;
  try {
    weights = ScorePolynomial<double>(model, conditions, options).coefficients(outcome);
  } catch (const OutOfDoubleRange&) {
    weights = ScorePolynomial<Wide>(model, conditions, options).coefficients(outcome);
  }
  Wide total;
  for (const Wide weight : weights) total = total + weight;
  std::vector<double> probabilities;
  probabilities.reserve(weights.size());
  for (const Wide weight : weights) {
    const double least = weight.is_zero() ? 0 : std::numeric_limits<double>::denorm_min();
    probabilities.push_back(std::max(least, static_cast<double>(weight / total)));
  }
  return probabilities;
}

}  // namespace hyperdo
