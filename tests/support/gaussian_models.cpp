#include "support/gaussian_models.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <utility>

#include "hyperdo/model/gaussian.hpp"
#include "support/enumerator.hpp"

namespace hyperdo::test {
namespace {

using DenseMatrix = std::vector<std::vector<long double>>;

double signed_uniform(Generator& generator) { return 2 * generator.uniform() - 1; }

/// Its precision is diagonally dominant, and so positive definite.
Potential random_term(Generator& generator, std::span<const Variable> variables,
                      std::vector<VertexId> tail, std::vector<VertexId> head) {
  const std::size_t size = head.size();
  std::vector<double> numbers(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    numbers[i * size + i] += 0.5 + generator.uniform();
    for (std::size_t j = 0; j < i; ++j) {
      const double value = numbers[i * size + j] = numbers[j * size + i] =
          signed_uniform(generator);
      numbers[i * size + i] += std::abs(value);
      numbers[j * size + j] += std::abs(value);
    }
  }
  std::size_t slopes = 0;
  std::size_t settings = 1;
  for (const VertexId v : tail) {
    slopes += variables[v].is_measurement ? 1 : 0;
    settings *= std::max<std::size_t>(1, variables[v].states.size());
  }
  for (std::size_t i = 0; i < size * (slopes + settings); ++i) {
    numbers.push_back(signed_uniform(generator));
  }
  return {std::move(tail), std::move(head), std::move(numbers)};
}

/// By Gauss and Jordan.
DenseMatrix dense_inverse(DenseMatrix matrix) {
  const std::size_t size = matrix.size();
  for (std::size_t i = 0; i < size; ++i) {
    matrix[i].resize(2 * size);
    matrix[i][size + i] = 1;
  }
  for (std::size_t i = 0; i < size; ++i) {
    const auto rest = std::span(matrix).subspan(i);
    std::swap(matrix[i],
              *std::ranges::max_element(rest, {}, [&](auto& r) { return std::abs(r[i]); }));
    const long double pivot = matrix[i][i];
    for (long double& value : matrix[i]) value /= pivot;
    for (std::size_t j = 0; j < size; ++j) {
      const long double multiple = j == i ? 0 : matrix[j][i];
      for (std::size_t k = 0; multiple != 0 && k < 2 * size; ++k) {
        matrix[j][k] -= multiple * matrix[i][k];
      }
    }
  }
  for (auto& row : matrix) row.erase(row.begin(), row.begin() + std::ssize(matrix));
  return matrix;
}

/// Of `left` and the transpose of `right`.
DenseMatrix dense_product(const DenseMatrix& left, const DenseMatrix& right) {
  DenseMatrix product(left.size(), std::vector<long double>(right.size()));
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t j = 0; j < right.size(); ++j) {
      for (std::size_t k = 0; k < right[j].size(); ++k) product[i][j] += left[i][k] * right[j][k];
    }
  }
  return product;
}

/// (K - B) x = h + noise for all variables. A category's row says that it is zero.
struct DenseEquations {
  enum class Rule : std::uint8_t { kOwn, kPolicy, kSet };

  DenseEquations(const Model& model, const Conditions& conditions,
                 std::span<const std::size_t> states)
      : rules(model.variable_count()),
        matrix(rules.size(), std::vector<long double>(rules.size())),
        noise(matrix),
        h(rules.size()) {
    for (const Potential& potential : conditions.policy) {
      for (const VertexId v : potential.head) rules[v] = Rule::kPolicy;
    }
    for (const VertexId v : categories_among(model, all_variables(model))) set(v, 0);
    for (const Setting& setting : conditions.intervention) set(setting.variable, setting.value);
    for (const Potential& own : potentials_of(model)) add(model, own, Rule::kOwn, states);
    for (const Potential& other : conditions.policy) add(model, other, Rule::kPolicy, states);
    for (const auto& [setting, amount] : conditions.shifts) {
      const VertexId v = setting.variable;
      if (rules[v] != Rule::kSet) h[v] += amount * matrix[v][v];
    }
  }

  void set(VertexId variable, double value) {
    rules[variable] = Rule::kSet;
    matrix[variable][variable] = 1;
    h[variable] = value;
  }

  void add(const Model& model, const Potential& potential, Rule rule,
           std::span<const std::size_t> states) {
    const auto& [tail, head, numbers, noisy, is_exact] = potential;
    const std::vector<VertexId> causes = measurements_among(model, tail);
    std::size_t setting = 0;
    for (const VertexId v : categories_among(model, tail)) {
      setting = setting * model.state_count(v) + states[v];
    }
    const std::size_t size = head.size();
    for (std::size_t i = 0; i < size; ++i) {
      if (rules[head[i]] != rule) continue;
      for (std::size_t j = 0; j < size; ++j) {
        matrix[head[i]][head[j]] += numbers[i * size + j];
        if (!is_exact && rules[head[j]] == rule) noise[head[i]][head[j]] += numbers[i * size + j];
      }
      for (std::size_t j = 0; j < causes.size(); ++j) {
        matrix[head[i]][causes[j]] -= numbers[size * size + i * causes.size() + j];
      }
      h[head[i]] += numbers[size * (size + causes.size() + setting) + i];
    }
  }

  std::vector<Rule> rules;
  DenseMatrix matrix;
  DenseMatrix noise;
  std::vector<long double> h;
};

}  // namespace

Model gaussian_model(Generator& generator, const GaussianRecipe& recipe) {
  const Model categorical = generator.model(
      {.variables = recipe.categories, .fewest_states = 2, .largest_block = 2, .decades = 0.5});
  std::vector<Variable> variables = variables_of(categorical);
  std::vector<Potential> potentials = potentials_of(categorical);
  std::vector<VertexId> earlier = all_variables(categorical);
  std::vector<VertexId> left;
  while (left.size() < recipe.measurements) {
    variables.push_back({"v" + std::to_string(left.emplace_back(variables.size())), {}, true});
  }
  for (left = generator.some_of(left, left.size()); !left.empty();) {
    const std::size_t size = std::min(left.size(), 1 + generator.below(recipe.largest_block));
    const std::vector<VertexId> block(left.end() - static_cast<std::ptrdiff_t>(size), left.end());
    left.resize(left.size() - size);
    for (const VertexId member : block) {
      std::vector<VertexId> head = generator.some_of(block, 1 + generator.below(3));
      if (std::ranges::count(head, member) == 0) head.back() = member;
      const auto tail = generator.some_of(earlier, generator.below(recipe.largest_tail + 1));
      potentials.push_back(random_term(generator, variables, tail, head));
    }
    potentials.back().is_exact = size == 1 && generator.chance(recipe.exact);
    earlier.insert(earlier.end(), block.begin(), block.end());
  }
  return {variables, potentials};
}

Conditions gaussian_conditions(Generator& generator, const Model& model, std::size_t most_seen) {
  const std::vector<VertexId> all = all_variables(model);
  const std::vector<VertexId> measured = measurements_among(model, all);
  const auto drawn = [&](VertexId v) -> Setting {
    if (model.is_measurement(v)) return {v, {}, 2 * signed_uniform(generator)};
    return {v, StateId(generator.below(model.state_count(v)))};
  };
  Conditions conditions;
  for (const VertexId v : generator.some_of(all, generator.below(3))) {
    conditions.intervention.push_back(drawn(v));
  }
  for (const VertexId v : generator.some_of(all, generator.below(most_seen + 1))) {
    const auto set = std::ranges::find(conditions.intervention, v, &Setting::variable);
    const bool repeats = set != conditions.intervention.end() && generator.chance(0.9);
    conditions.given.push_back(repeats ? *set : drawn(v));
  }
  for (const VertexId v : generator.some_of(measured, generator.below(3))) {
    conditions.shifts.push_back({{v, {}}, signed_uniform(generator)});
  }
  for (const VertexId v : generator.some_of(categories_among(model, all), generator.below(2))) {
    conditions.likelihoods.push_back({v, std::vector<double>(model.state_count(v))});
    for (double& weight : conditions.likelihoods.back().weights) weight = generator.uniform();
  }
  for (const VertexId v : generator.some_of(measured, generator.below(2))) {
    std::vector<VertexId> causes = all;
    std::erase_if(causes, [&](VertexId other) {
      return model.graph().component_of(other) >= model.graph().component_of(v);
    });
    conditions.policy.push_back(
        random_term(generator, variables_of(model), generator.some_of(causes, 2), {v}));
    conditions.policy.back().is_exact = generator.chance(0.5);
  }
  return conditions;
}

std::optional<DenseGaussian> DenseGaussian::of(const Model& model, const Conditions& conditions) {
  Conditions categorical{conditions.intervention, conditions.given, conditions.likelihoods};
  const auto is_measured = [&](const Setting& s) { return model.is_measurement(s.variable); };
  std::erase_if(categorical.intervention, is_measured);
  std::erase_if(categorical.given, is_measured);
  const auto enumeration = Enumeration::of(categorical_part(model), categorical);
  if (!enumeration || enumeration->evidence() == 0) return std::nullopt;

  const std::vector<VertexId> categories = categories_among(model, all_variables(model));
  std::vector<std::size_t> states(model.variable_count());
  const DenseEquations equations(model, conditions, states);
  const DenseMatrix inverse = dense_inverse(equations.matrix);
  DenseGaussian result;
  result.within_ = dense_product(dense_product(inverse, equations.noise), inverse);
  for (const long double weight : enumeration->joint(categories)) {
    const DenseMatrix h{DenseEquations(model, conditions, states).h};
    result.parts_.push_back(
        {states, weight * enumeration->evidence(), dense_product(h, inverse)[0]});
    for (std::size_t i = categories.size(); i-- > 0;) {
      if (++states[categories[i]] < model.state_count(categories[i])) break;
      states[categories[i]] = 0;
    }
  }

  // The density is that of the variables with noise, and then of the others in order.
  std::vector<Setting> seen = conditions.given;
  std::erase_if(seen, std::not_fn(is_measured));
  std::ranges::sort(seen, {}, [&](const Setting& s) {
    return std::pair<bool, std::size_t>(equations.noise[s.variable][s.variable] == 0, s.variable);
  });
  const DenseMatrix prior = result.within_;
  for (const Setting& s : seen) result.observe(s, prior[s.variable][s.variable]);
  long double total = 0;
  for (const Part& part : result.parts_) total += part.weight;
  if (total == 0) return std::nullopt;
  for (Part& part : result.parts_) part.weight /= total;
  result.log_evidence_ = static_cast<double>(std::log(total));
  return result;
}

void DenseGaussian::observe(const Setting& seen, long double prior_variance) {
  const Vector column = within_[seen.variable];
  const long double variance = column[seen.variable];
  const bool is_determined = variance <= 1e-15L * prior_variance + 1e-30L;
  for (auto& [states, weight, means] : parts_) {
    const long double misfit = seen.value - means[seen.variable];
    if (is_determined) {
      if (std::abs(misfit) > 1e-10L) weight = 0;
      continue;
    }
    weight *= std::exp(-misfit * misfit / variance / 2) /
              std::sqrt(2 * std::numbers::pi_v<long double> * variance);
    for (std::size_t i = 0; i < means.size(); ++i) means[i] += column[i] / variance * misfit;
  }
  for (std::size_t i = 0; !is_determined && i < column.size(); ++i) {
    for (std::size_t j = 0; j < column.size(); ++j)
      within_[i][j] -= column[i] * column[j] / variance;
  }
}

bool DenseGaussian::Part::agrees_with(std::span<const Setting> settings) const {
  return std::ranges::all_of(settings, [&](auto& s) { return states[s.variable] == s.state; });
}

double DenseGaussian::probability(std::span<const Setting> settings) const {
  long double sum = 0;
  for (const Part& part : parts_) sum += part.agrees_with(settings) ? part.weight : 0;
  return static_cast<double>(sum);
}

double DenseGaussian::mean(VertexId variable, std::span<const Setting> settings) const {
  long double sum = 0;
  long double total = 0;
  for (const Part& part : parts_) {
    if (!part.agrees_with(settings)) continue;
    sum += part.weight * part.means[variable];
    total += part.weight;
  }
  return static_cast<double>(sum / total);
}

double DenseGaussian::covariance(VertexId one, VertexId other) const {
  const double first = mean(one);
  const double second = mean(other);
  long double sum = within_[one][other];
  for (const Part& part : parts_) {
    sum += part.weight * (part.means[one] - first) * (part.means[other] - second);
  }
  return static_cast<double>(sum);
}

double DenseGaussian::covariance_within(VertexId one, VertexId other) const {
  return static_cast<double>(within_[one][other]);
}

}  // namespace hyperdo::test
