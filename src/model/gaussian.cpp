#include "hyperdo/model/gaussian.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "hyperdo/model/family.hpp"
#include "model/checks.hpp"

namespace hyperdo {
namespace {

void check_coefficients(const Hypergraph& graph, HyperedgeId edge,
                        std::span<const Variable> variables, std::span<const double> numbers) {
  const auto head = graph.head(edge);
  auto per_member = static_cast<double>(head.size());
  double settings = 1;
  for (const VertexId parent : graph.tail(edge)) {
    if (variables[parent].is_measurement) {
      ++per_member;
    } else {
      settings *= static_cast<double>(variables[parent].states.size());
    }
  }
  const double expected = static_cast<double>(head.size()) * (per_member + settings);
  if (static_cast<double>(numbers.size()) != expected) {
    throw hyperedge_fault(graph, edge,
                          fmt::format("the Gaussian term has {} numbers and needs {}: its "
                                      "precision, its slopes and its intercepts",
                                      numbers.size(), expected));
  }
  if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
    throw hyperedge_fault(graph, edge, "the numbers of a Gaussian term must be finite");
  }
  for (std::size_t i = 0; i < head.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double below = numbers[i * head.size() + j];
      const double above = numbers[j * head.size() + i];
      // A matrix that was inverted numerically is symmetric only to rounding.
      const double scale = std::sqrt(std::abs(numbers[i * head.size() + i])) *
                           std::sqrt(std::abs(numbers[j * head.size() + j]));
      if (std::abs(below - above) <= 1e-12 * std::max(scale, std::abs(below))) continue;
      throw hyperedge_fault(
          graph, edge,
          fmt::format("the precision between '{}' and '{}' is both {} and {}; make it symmetric",
                      graph.name(head[j]), graph.name(head[i]), above, below));
    }
  }
}

std::vector<VertexId> of_kind(const Model& model, std::span<const VertexId> variables,
                              bool are_measurements) {
  std::vector<VertexId> found;
  std::ranges::copy_if(variables, std::back_inserter(found),
                       [&](VertexId v) { return model.is_measurement(v) == are_measurements; });
  return found;
}

}  // namespace

Family family_named(std::string_view name) {
  if (name == "categorical") return Family::kCategorical;
  if (name == "gaussian") return Family::kGaussian;
  throw InputError(fmt::format("there is no family '{}'; write categorical or gaussian", name));
}

bool check_family(const Hypergraph& graph, HyperedgeId edge, std::span<const Variable> variables,
                  const Potential& potential) {
  const auto is_measured = [&](VertexId v) { return variables[v].is_measurement; };
  const auto scope = graph.scope(edge);
  const auto head = graph.head(edge);
  const auto measured = std::ranges::find_if(scope, is_measured);
  if (measured == scope.end()) {
    if (!potential.is_exact) return false;
    throw hyperedge_fault(graph, edge, "only a measurement can be exact; give it a table");
  }
  if (const auto category = std::ranges::find_if_not(head, is_measured); category != head.end()) {
    throw InputError(fmt::format(
        "the measurement '{0}' is a {1} of the category '{2}', and only categories can act on "
        "categories; bin '{0}', or make '{2}' its parent",
        graph.name(*measured), std::ranges::count(head, *measured) > 0 ? "neighbour" : "parent",
        graph.name(*category)));
  }
  if (potential.noisy) {
    throw hyperedge_fault(graph, edge, "a noisy mechanism takes only categories; bin the effect");
  }
  check_coefficients(graph, edge, variables, potential.table);
  if (potential.is_exact && (head.size() > 1 || graph.incoming(head[0]).size() > 1)) {
    throw hyperedge_fault(graph, edge,
                          "a mechanism without noise has one effect, which is in no other head; "
                          "give it all of that variable's causes, or a variance above 0");
  }
  return true;
}

GaussianTerm gaussian_term(const Model& model, HyperedgeId edge) {
  const std::size_t size = model.graph().head(edge).size();
  const auto parents = static_cast<std::size_t>(std::ranges::count_if(
      model.graph().tail(edge), [&](VertexId v) { return model.is_measurement(v); }));
  const auto numbers = model.numbers(edge);
  return {numbers.first(size * size), numbers.subspan(size * size, size * parents),
          numbers.subspan(size * (size + parents))};
}

Potential linear_mechanism(VertexId effect, std::vector<VertexId> causes,
                           std::span<const double> slopes, std::span<const double> intercepts,
                           double variance) {
  if (!(variance >= 0) || std::isinf(variance)) {
    throw InputError(fmt::format("the variance is {}; give a finite number, 0 or more", variance));
  }
  const double precision = variance == 0 ? 1 : 1 / variance;
  std::vector<double> numbers{precision};
  for (const auto part : {slopes, intercepts}) {
    for (const double x : part) numbers.push_back(precision * x);
  }
  return {.tail = std::move(causes),
          .head = {effect},
          .table = std::move(numbers),
          .is_exact = variance == 0};
}

std::vector<VertexId> measurements_among(const Model& model, std::span<const VertexId> variables) {
  return of_kind(model, variables, true);
}

std::vector<VertexId> categories_among(const Model& model, std::span<const VertexId> variables) {
  return of_kind(model, variables, false);
}

Model categorical_part(const Model& model) {
  std::vector<Variable> variables = variables_of(model);
  for (Variable& variable : variables) {
    if (variable.is_measurement) variable = {variable.name, {"any"}};
  }
  std::vector<Potential> potentials = potentials_of(model);
  std::erase_if(potentials, [&](const Potential& p) { return model.is_measurement(p.head[0]); });
  return {std::move(variables), std::move(potentials)};
}

void require_categories(const Model& model, std::string_view task) {
  if (!model.has_measurements()) return;
  throw InputError(fmt::format(
      "{} takes only categories, and '{}' is a measurement; fit the model with it in bins", task,
      model.name(measurements_among(model, all_variables(model))[0])));
}

}  // namespace hyperdo
