#include "search/measurements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"
#include "learn/gaussian_requirements.hpp"

namespace hyperdo::search {
namespace {

void require_category_may_lead(const Problem& problem, VertexId category, VertexId measurement) {
  const bool shares_block = std::ranges::any_of(problem.blocks, [&](const auto& block) {
    return std::ranges::binary_search(block, category) &&
           std::ranges::binary_search(block, measurement);
  });
  const Knowledge& knowledge = problem.knowledge;
  if (!knowledge.allows(measurement, category)) return;
  if (!shares_block && knowledge.allows(category, measurement)) return;
  throw InputError(fmt::format(
      "the knowledge lets the measurement '{0}' be only a {2} of the category '{1}', and only "
      "categories can act on categories; bin '{0}', put '{1}' before it, or forbid every edge "
      "between them",
      problem.names[measurement], problem.names[category], shares_block ? "neighbour" : "parent"));
}

}  // namespace

void put_categories_first(const Rows& rows, Problem& problem, const LearnOptions& options,
                          std::vector<std::string>& notes) {
  if (options.criterion == Criterion::kBdeu) {
    throw InputError(
        "the criterion bdeu is for categories; choose sparse or bic, or bin the numbers");
  }
  if (problem.refine) require_no_measured_cause(*problem.refine, rows);
  std::vector<VertexId> categories;
  for (VertexId category; category < problem.names.size(); ++category) {
    if (rows.is_measurement(category)) continue;
    categories.push_back(category);
    for (VertexId v; v < problem.names.size(); ++v) {
      if (!rows.is_measurement(v)) continue;
      require_category_may_lead(problem, category, v);
      problem.knowledge.forbid(v, category);
    }
  }
  if (categories.empty()) return;
  notes.push_back(fmt::format(
      "Categories ({}) are assumed to act on measurements, and never the other way; to allow that, "
      "bin the measurement",
      listed(problem.names, categories)));
}

Finding find_in_measurements(const Rows& rows, const Problem& problem,
                             const LearnOptions& options) {
  const CollinearityCheck collinearity(rows, problem.names.all());
  collinearity.require_none();
  Finding found = find_in_rows(rows, problem, options);
  collinearity.require_none_around(found.pattern.arrows(), found.pattern.undirected());
  return found;
}

}  // namespace hyperdo::search
