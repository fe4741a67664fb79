#include "hyperdo/model/gaussian_terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

constexpr double kMostIntercepts = 1e8;

InputError term_fault(const Model& named, const Hyperedge& edge, std::string_view what) {
  return InputError(fmt::format("in {}, {}", describe(named.graph().names(), edge), what));
}

/// A measurement beside or above a category is left to the model, whose message names both.
void require_measured(const Model& named, const Hyperedge& edge) {
  if (edge.head.empty() || !measurements_among(named, edge.head).empty() ||
      !measurements_among(named, edge.tail).empty()) {
    return;
  }
  throw term_fault(named, edge,
                   fmt::format("'{}' is a category; give it a table, or make it a measurement",
                               named.name(edge.head[0])));
}

std::vector<double> sized_part(const Model& named, const Hyperedge& edge, std::string_view name,
                               std::optional<std::vector<double>> numbers, std::size_t size,
                               std::string_view layout) {
  if (!numbers) return std::vector<double>(size);
  if (numbers->size() == size) return std::move(*numbers);
  throw term_fault(
      named, edge,
      fmt::format("\"{}\" has {} numbers and needs {}: {}", name, numbers->size(), size, layout));
}

std::vector<double> sized_intercepts(const Model& named, const Hyperedge& edge,
                                     std::optional<std::vector<double>> numbers) {
  const std::vector<VertexId> categories = categories_among(named, edge.tail);
  auto size = static_cast<double>(edge.head.size());
  for (const VertexId v : categories) size *= static_cast<double>(named.state_count(v));
  if (size > kMostIntercepts) {
    throw LimitError(fmt::format(
        "{} would have {} intercepts, past the limit of {}; give each category its own hyperedge",
        describe(named.graph().names(), edge), size, kMostIntercepts));
  }
  std::string layout = "one for each variable of the head";
  if (!categories.empty()) {
    layout += ", for each setting of " + listed(named.graph().names(), categories);
  }
  return sized_part(named, edge, "intercepts", std::move(numbers), static_cast<std::size_t>(size),
                    layout);
}

}  // namespace

Potential gaussian_potential(const Model& named, Hyperedge edge, WrittenTerm written) {
  require_measured(named, edge);
  const std::size_t size = edge.head.size();
  std::vector<double> numbers = sized_part(named, edge, "precision", std::move(written.precision),
                                           size * size, "a square matrix over the head");
  for (const auto& part :
       {sized_part(named, edge, "slopes", std::move(written.slopes),
                   size * measurements_among(named, edge.tail).size(),
                   "for each variable of the head, one for each measurement in the tail"),
        sized_intercepts(named, edge, std::move(written.intercepts))}) {
    numbers.insert(numbers.end(), part.begin(), part.end());
  }
  return {std::move(edge.tail), std::move(edge.head), std::move(numbers), {}, written.is_exact};
}

Potential linear_potential(const Model& named, Hyperedge edge, WrittenLinear written) {
  require_measured(named, edge);
  if (edge.head.size() != 1) {
    throw term_fault(named, edge, "a linear mechanism has one effect; give several a precision");
  }
  std::map<VertexId, double> left(written.slopes.begin(), written.slopes.end());
  if (left.size() < written.slopes.size()) {
    throw term_fault(named, edge, "a variable has two slopes; keep one");
  }
  std::vector<double> slopes;
  for (const VertexId cause : measurements_among(named, edge.tail)) {
    const auto slope = left.extract(cause);
    if (slope.empty()) {
      throw term_fault(named, edge,
                       fmt::format("'{}' has no slope; give it one", named.name(cause)));
    }
    slopes.push_back(slope.mapped());
  }
  if (!left.empty()) {
    const VertexId extra = left.begin()->first;
    throw term_fault(named, edge,
                     fmt::format("'{}' has a slope, and is {}", named.name(extra),
                                 named.is_measurement(extra)
                                     ? "not in the tail; add it there"
                                     : "a category; give an intercept for each of its states"));
  }
  const auto intercepts = sized_intercepts(named, edge, std::move(written.intercepts));
  return linear_mechanism(edge.head[0], std::move(edge.tail), slopes, intercepts, written.variance);
}

void LinearEffects::add(const Model& named, const Potential& mechanism) {
  if (effects_.insert(mechanism.head[0]).second) return;
  throw InputError(
      fmt::format("'{}' has two linear mechanisms, which would not add up; give one all its causes",
                  named.name(mechanism.head[0])));
}

void refuse_measured_table(const Model& named, const Hyperedge& edge, std::string_view remedy) {
  if (!named.has_measurements() || edge.head.empty()) return;
  if (!categories_among(named, edge.head).empty()) return;
  throw InputError(fmt::format("'{}' is a measurement, which has no table; {}",
                               named.name(edge.head[0]), remedy));
}

}  // namespace hyperdo
