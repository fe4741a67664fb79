#include "io/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "io/formats.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// A lone hyperedge keeps the order of its tail.
std::vector<VertexId> parents_of(const Hypergraph& graph, VertexId variable) {
  const auto edges = graph.incoming(variable);
  if (edges.size() == 1) return graph.hyperedge(edges.front()).tail;
  return graph.parents(graph.component_of(variable));
}

/// One potential of a variable. Logarithms keep a product of many in range, and the extra digits
/// of a long double keep it exact to the last place of a double.
struct LogFactor {
  std::vector<long double> logs;
  std::vector<std::size_t> axes;  // For each variable of the tail, its position among the parents.
  std::vector<std::size_t> strides;
};

std::vector<LogFactor> log_factors(const Model& model, const Potential& merged) {
  const auto edges = model.graph().incoming(merged.head.front());
  std::vector<LogFactor> factors;
  for (const HyperedgeId edge : edges) {
    LogFactor& factor = factors.emplace_back();
    for (const long double entry : model.table(edge)) factor.logs.push_back(std::log(entry));
    for (const VertexId parent : model.graph().tail(edge)) {
      factor.axes.push_back(edges.size() == 1 ? factor.axes.size()
                                              : std::ranges::lower_bound(merged.tail, parent) -
                                                    merged.tail.begin());
    }
    factor.strides = row_major_strides(model.graph().scope(edge),
                                       [&](VertexId v) { return model.state_count(v); });
  }
  return factors;
}

[[noreturn]] void refuse_row(const Model& model, const Potential& merged,
                             std::span<const std::size_t> states, std::string_view format,
                             std::string_view fault) {
  std::vector<Setting> given;
  given.reserve(states.size());
  for (const VertexId parent : merged.tail)
    given.push_back({parent, StateId(states[given.size()])});
  throw InputError(fmt::format("{} cannot hold this model: '{}' has {}{}{}; save it as JSON",
                               format, model.name(merged.head.front()), fault,
                               given.empty() ? "" : " given ", describe(model, given)));
}

/// Fills the table, which has its final size, with the normalised product of the head's potentials.
void multiply(const Model& model, Potential& merged, std::string_view format) {
  const std::vector<LogFactor> factors = log_factors(model, merged);
  std::vector<std::size_t> states(merged.tail.size());
  std::vector<long double> logs(model.state_count(merged.head.front()));
  std::vector<long double> weights(logs.size());
  for (auto entry = merged.table.begin(); entry != merged.table.end();) {
    std::ranges::fill(logs, 0);
    for (const LogFactor& factor : factors) {
      std::size_t start = 0;
      for (std::size_t i = 0; i < factor.axes.size(); ++i) {
        start += states[factor.axes[i]] * factor.strides[i];
      }
      for (std::size_t k = 0; k < logs.size(); ++k) logs[k] += factor.logs[start + k];
    }
    const long double top = std::ranges::max(logs);
    if (std::isinf(top)) refuse_row(model, merged, states, format, "only zeros");
    std::ranges::transform(logs, weights.begin(), [&](long double x) { return std::exp(x - top); });
    const long double sum = std::reduce(weights.begin(), weights.end());
    for (std::size_t k = 0; k < logs.size(); ++k, ++entry) {
      *entry = static_cast<double>(weights[k] / sum);
      if (!std::isnormal(*entry) && !std::isinf(logs[k])) {
        refuse_row(model, merged, states, format, "a probability below 1e-308");
      }
    }
    next_row(model, merged.tail, states);
  }
}

double entry_count(const Model& model, const Potential& table) {
  auto count = static_cast<double>(model.state_count(table.head.front()));
  for (const VertexId parent : table.tail) count *= static_cast<double>(model.state_count(parent));
  return count;
}

void require_single_variables(const Hypergraph& graph, std::string_view format) {
  if (graph.vertex_count() == 0) {
    throw InputError(
        fmt::format("{} cannot hold a model with no variables; save it as JSON", format));
  }
  for (ComponentId component; component < graph.component_count(); ++component) {
    if (graph.members(component).size() == 1) continue;
    throw InputError(fmt::format(
        "{} cannot hold this model: {} influence one another, and a Bayesian network has only "
        "arrows; save it as JSON",
        format, listed(graph.names(), graph.members(component))));
  }
}

}  // namespace

BayesianNetwork as_network(const Model& model, std::string_view format) {
  const Hypergraph& graph = model.graph();
  require_single_variables(graph, format);
  BayesianNetwork network;
  double entries = 0;
  for (const VertexId variable : all_variables(model)) {
    network.tables.push_back({parents_of(graph, variable), {variable}, {}});
    entries += entry_count(model, network.tables.back());
  }
  check_written_entries(entries);

  std::vector<VertexId> merged;
  std::vector<VertexId> scaled;
  for (const VertexId variable : all_variables(model)) {
    Potential& table = network.tables[variable];
    const auto edges = graph.incoming(variable);
    if (edges.size() == 1 && model.is_normalised(edges[0])) {
      table.table.assign(model.table(edges[0]).begin(), model.table(edges[0]).end());
      continue;
    }
    table.table.resize(static_cast<std::size_t>(entry_count(model, table)));
    multiply(model, table, format);
    if (!edges.empty()) (edges.size() == 1 ? scaled : merged).push_back(variable);
  }
  const auto notice = [&](std::span<const VertexId> variables, std::string_view change) {
    if (variables.empty()) return;
    network.notices.push_back(
        fmt::format("{} {}: {}. The probabilities are the same; JSON keeps the tables as they are",
                    format, change, listed(graph.names(), variables)));
  };
  notice(merged, "has one table a variable, so the hyperedges of these were multiplied into one");
  notice(scaled, "has rows that sum to one, so the tables of these were normalised");
  return network;
}

void next_row(const Model& model, std::span<const VertexId> parents,
              std::span<std::size_t> states) {
  for (std::size_t i = states.size(); i-- > 0;) {
    if (++states[i] < model.state_count(parents[i])) return;
    states[i] = 0;
  }
}

}  // namespace hyperdo
