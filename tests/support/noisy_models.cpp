#include "support/noisy_models.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace hyperdo::test {
namespace {

void append_random_link(Noisy& noisy, std::size_t width, Generator& random) {
  std::vector<double> row(width);
  if (random.chance(0.7)) {
    for (double& entry : row) entry = random.chance(0.15) ? 0 : random.uniform();
  }
  if (std::ranges::max(row) == 0) row[noisy.last_is_off ? width - 1 : 0] = 1;
  const double total = std::reduce(row.begin(), row.end());
  for (const double entry : row) noisy.links.push_back(entry / total);
}

/// The effect's distribution when these rows of the links draw.
std::vector<double> strongest_draw(const Noisy& noisy, std::span<const std::size_t> rows,
                                   std::size_t width) {
  std::size_t combinations = 1;
  for (std::size_t i = 0; i < rows.size(); ++i) combinations *= width;
  std::vector<double> distribution(width);
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    std::vector<std::size_t> draws;
    double chance = 1;
    for (std::size_t i = 0, rest = combination; i < rows.size(); ++i, rest /= width) {
      chance *= noisy.links[rows[i] * width + draws.emplace_back(rest % width)];
    }
    distribution[noisy.last_is_off ? std::ranges::min(draws) : std::ranges::max(draws)] += chance;
  }
  return distribution;
}

}  // namespace

Model random_noisy_model(Generator& random, const Recipe& recipe) {
  const Model base = random.model(recipe);
  std::vector<Variable> variables = variables_of(base);
  std::vector<Potential> potentials = potentials_of(base);
  std::vector<VertexId> earlier = all_variables(base);
  for (std::size_t left = 1 + random.below(3); left > 0; --left) {
    Variable effect{"noisy" + std::to_string(left), {}};
    const std::size_t width = recipe.fewest_states + random.below(4 - recipe.fewest_states);
    for (std::size_t s = 0; s < width; ++s) effect.states.push_back(std::to_string(s));
    const std::vector<VertexId> causes = random.some_of(earlier, 4);
    Noisy noisy{{}, random.chance(0.5)};
    std::size_t rows = 1;
    for (const VertexId cause : causes) rows += variables[cause].states.size();
    for (; rows > 0; --rows) append_random_link(noisy, width, random);
    potentials.push_back({causes, {earlier.emplace_back(variables.size())}, {}, std::move(noisy)});
    variables.push_back(std::move(effect));
  }
  std::vector<double> table(2 * variables.back().states.size());
  for (double& entry : table) entry = 0.1 + random.uniform();
  potentials.push_back({{earlier.back()}, {VertexId(variables.size())}, std::move(table)});
  variables.push_back({"below", {"0", "1"}});
  return {std::move(variables), std::move(potentials)};
}

Model by_definition(const Model& model) {
  std::vector<Potential> potentials = potentials_of(model);
  for (auto& [tail, head, table, noisy, is_exact] : potentials) {
    if (!noisy) continue;
    const std::size_t width = model.state_count(head[0]);
    std::vector<std::vector<std::size_t>> settings{{noisy->links.size() / width - 1}};
    std::size_t first_row = 0;
    for (const VertexId cause : tail) {
      for (const auto& rows : std::exchange(settings, {})) {
        for (std::size_t state = 0; state < model.state_count(cause); ++state) {
          settings.emplace_back(rows).push_back(first_row + state);
        }
      }
      first_row += model.state_count(cause);
    }
    for (const auto& rows : settings) {
      for (const double p : strongest_draw(*noisy, rows, width)) table.push_back(p);
    }
    noisy.reset();
  }
  return {variables_of(model), std::move(potentials)};
}

Model noisy_or(std::size_t causes, double prior, double link, double leak, std::size_t effects) {
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  std::vector<VertexId> tail;
  Noisy noisy;
  for (std::size_t i = 0; i < causes; ++i) {
    variables.push_back({"x" + std::to_string(i), {"0", "1"}});
    potentials.push_back({{}, {tail.emplace_back(i)}, {1 - prior, prior}});
    noisy.links.insert(noisy.links.end(), {1, 0, 1 - link, link});
  }
  noisy.links.insert(noisy.links.end(), {1 - leak, leak});
  for (std::size_t i = 0; i < effects; ++i) {
    potentials.push_back({tail, {VertexId(variables.size())}, {}, noisy});
    variables.push_back({"y" + std::to_string(i), {"0", "1"}});
  }
  return {std::move(variables), std::move(potentials)};
}

}  // namespace hyperdo::test
