#include "learn/gaussian_requirements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "learn/gaussian_tests.hpp"

namespace hyperdo {
namespace {

void require_spread(std::span<const double> values, const std::string& name) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    low = std::min(low, value);  // A missing cell compares false.
    high = std::max(high, value);
  }
  if (low > high) {
    throw InputError(fmt::format("every cell of the column '{}' is missing; leave it out", name));
  }
  if (high - low <= 1e-13 * std::abs(high)) {
    throw InputError(
        fmt::format("the measurement '{}' is constant, so it has no variance; leave it out", name));
  }
  if (high - low > 1e140 || high - low < 1e-140) {
    throw InputError(
        fmt::format("the measurement '{}' spans {:.3g}, which cannot be squared; use other units",
                    name, high - low));
  }
}

}  // namespace

void require_no_measured_cause(const Structure& structure, const Rows& rows) {
  const Hypergraph& graph = structure.outline();
  const std::vector<bool> is_hidden = flags_of(graph, structure.statements().hidden);
  std::vector<bool> is_measurement(is_hidden.size());
  for (std::size_t v = 0, column = 0; v < is_hidden.size(); ++v) {
    if (!is_hidden[v]) is_measurement[v] = rows.is_measurement(column++);
  }
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    const auto scope = graph.scope(edge);
    const auto head = graph.head(edge);
    const auto cause =
        std::ranges::find_if(scope, [&](VertexId v) -> bool { return is_measurement[v]; });
    const auto category =
        std::ranges::find_if(head, [&](VertexId v) { return !is_measurement[v] && !is_hidden[v]; });
    if (cause != scope.end() && category != head.end()) {
      throw InputError(fmt::format(
          "the measurement '{0}' is a {1} of the category '{2}', and only categories can act on "
          "categories. Bin '{0}' (--bins, or bins= in Python), or if its numbers are labels, "
          "declare them, as in '{3}: 0, 1'",
          graph.name(*cause), std::ranges::count(head, *cause) > 0 ? "neighbour" : "parent",
          graph.name(*category), format_name(graph.name(*cause))));
    }
  }
}

CollinearityCheck::CollinearityCheck(const Rows& rows, std::span<const std::string> names)
    : rows_(rows), names_(names), products_(rows) {
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (rows.is_measurement(column)) require_spread(rows.values[column], names[column]);
  }
}

void CollinearityCheck::require_none() const {
  constexpr std::size_t kMostTogether = 2000;
  std::vector<std::size_t> measurements;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    if (rows_.is_measurement(column)) measurements.push_back(column);
  }
  if (measurements.size() <= kMostTogether) require_none_among(measurements);
}

void CollinearityCheck::require_none_around(std::span<const Edge> arrows,
                                            std::span<const Edge> lines) const {
  constexpr std::size_t kMostJoined = 100;
  std::vector<std::vector<std::size_t>> joined(names_.size());
  for (const std::span<const Edge> edges : {arrows, lines}) {
    for (const auto [first, second] : edges) {
      joined[first].push_back(second);
      joined[second].push_back(first);
    }
  }
  for (std::size_t column = 0; column < joined.size(); ++column) {
    if (!rows_.is_measurement(column) || joined[column].size() > kMostJoined) continue;
    joined[column].push_back(column);
    require_none_among(joined[column]);
  }
}

void CollinearityCheck::require_none_among(std::span<const std::size_t> columns) const {
  const RegressionColumns all = regression_on(rows_, columns);
  Scatter scatter = products_.scatter(all);
  scatter.regress_out(scatter.size());
  std::size_t coefficients = scatter.strata;
  for (std::size_t i = 0; i < scatter.size() && coefficients < scatter.rows; ++i) {
    if (scatter.varies(i)) {
      ++coefficients;
      continue;
    }
    RegressionColumns suspects{{}, all.categories};
    const std::vector<double> slopes = scatter.slopes(i);
    for (std::size_t j = 0; j < i; ++j) {
      if (slopes[j] * slopes[j] * scatter.floors[j] > kLeastUnexplained / 10 * scatter.floors[i]) {
        suspects.measurements.push_back(all.measurements[j]);
      }
    }
    suspects.measurements.push_back(all.measurements[i]);
    // Other columns' gaps may have hidden the rows that contradict it.
    if (determine_last(suspects)) refuse(suspects);
  }
}

bool CollinearityCheck::determine_last(const RegressionColumns& columns) const {
  // With fewer rows beyond the coefficients, an exact fit could be chance.
  constexpr std::size_t kRowsToSpare = 5;
  Scatter scatter = products_.scatter(columns);
  const std::size_t last = scatter.size() - 1;
  const std::size_t coefficients = scatter.strata + scatter.regress_out(last);
  return scatter.rows >= coefficients + kRowsToSpare && !scatter.varies(last);
}

void CollinearityCheck::refuse(RegressionColumns columns) const {
  for (const std::size_t category : std::vector(columns.categories)) {
    RegressionColumns without = columns;
    std::erase(without.categories, category);
    if (determine_last(without)) columns = without;
  }
  const std::string& last = names_[columns.measurements.back()];
  columns.measurements.pop_back();
  std::vector<std::string> others;
  for (const auto* list : {&columns.categories, &columns.measurements}) {
    for (const std::size_t column : *list) others.push_back("'" + names_[column] + "'");
  }
  throw InputError(fmt::format(
      "the measurement '{}' is collinear with {}, so it has no variance of its own; leave one of "
      "them out",
      last, listed(others)));
}

}  // namespace hyperdo
