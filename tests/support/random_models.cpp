#include "support/random_models.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace hyperdo::test {

std::vector<VertexId> Generator::some_of(std::vector<VertexId> vertices, std::size_t count) {
  for (std::size_t i = vertices.size(); i > 1; --i) std::swap(vertices[i - 1], vertices[below(i)]);
  vertices.resize(std::min(count, vertices.size()));
  return vertices;
}

std::vector<double> Generator::table(const Recipe& recipe, std::size_t rows, std::size_t row_size) {
  std::vector<double> values(rows * row_size);
  for (double& value : values) {
    value = chance(recipe.zeros) ? 0 : std::pow(10, recipe.decades * (2 * uniform() - 1));
  }
  if (!chance(recipe.normalised)) return values;
  for (std::size_t start = 0; start < values.size(); start += row_size) {
    const auto row = std::span(values).subspan(start, row_size);
    row[below(row_size)] += 1;
    const double sum = std::reduce(row.begin(), row.end());
    for (double& value : row) value /= sum;
  }
  return values;
}

Model Generator::model(const Recipe& recipe) {
  std::vector<Variable> variables(recipe.variables);
  std::vector<VertexId> order;
  for (Variable& variable : variables) {
    variable.name = "v" + std::to_string(order.emplace_back(order.size()));
    const std::size_t count =
        recipe.fewest_states + below(recipe.most_states - recipe.fewest_states + 1);
    for (std::size_t s = 0; s < count; ++s) variable.states.push_back("s" + std::to_string(s));
  }
  order = some_of(order, order.size());
  const auto size_of = [&](const std::vector<VertexId>& scope) {
    std::size_t size = 1;
    for (const VertexId v : scope) size *= variables[v].states.size();
    return size;
  };

  // Heads lie within one block, and tails in earlier ones.
  std::vector<Potential> potentials;
  for (auto start = order.begin(); start != order.end();) {
    const auto size = static_cast<std::ptrdiff_t>(recipe.largest_block >= recipe.variables
                                                      ? recipe.variables
                                                      : 1 + below(recipe.largest_block));
    const std::vector<VertexId> earlier(order.begin(), start);
    const std::vector<VertexId> block(start, start + std::min(size, order.end() - start));
    start += std::ssize(block);
    for (std::size_t count = block.size() + below(recipe.extra_hyperedges + 1); count > 0;
         --count) {
      if (chance(0.1)) continue;
      Potential& potential = potentials.emplace_back();
      potential.tail = some_of(earlier, below(recipe.largest_tail + 1));
      potential.head = some_of(block, 1 + below(recipe.largest_head));
      potential.table = table(recipe, size_of(potential.tail), size_of(potential.head));
    }
  }
  return {variables, potentials};
}

Conditions Generator::conditions(const Model& model) {
  Conditions conditions;
  const auto few = [&] { return some_of(all_variables(model), below(3)); };
  for (const VertexId v : few()) conditions.intervention.push_back({v, {}});
  for (const VertexId v : few()) conditions.given.push_back({v, {}});
  for (const VertexId v : few()) conditions.likelihoods.push_back({v, {}});
  return redrawn(model, conditions);
}

Conditions Generator::redrawn(const Model& model, Conditions conditions) {
  for (auto* settings : {&conditions.intervention, &conditions.given}) {
    for (auto& [variable, state, value] : *settings)
      state = StateId(below(model.state_count(variable)));
  }
  for (auto& [variable, weights] : conditions.likelihoods) {
    weights = table({.zeros = 0.1}, 1, model.state_count(variable));
  }
  return conditions;
}

}  // namespace hyperdo::test
