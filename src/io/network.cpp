#include "io/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/noisy.hpp"
#include "io/component_arrows.hpp"
#include "io/formats.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// Logarithms keep a product of many potentials in range, and the extra digits of a long double
/// keep it exact to the last place of a double.
struct LogFactor {
  std::vector<VertexId> scope;
  std::vector<long double> logs;
};

/// Finds the entries of a factor for each row of a table, whose variables include the factor's.
class FactorRows {
 public:
  FactorRows(const Model& model, const LogFactor& factor, const Potential& table)
      : logs_(factor.logs) {
    const auto strides =
        row_major_strides(factor.scope, [&](VertexId v) { return model.state_count(v); });
    for (std::size_t i = 0; i < strides.size(); ++i) {
      if (factor.scope[i] == table.head.front()) {
        child_stride_ = strides[i];
      } else {
        axes_.emplace_back(std::ranges::find(table.tail, factor.scope[i]) - table.tail.begin(),
                           strides[i]);
      }
    }
  }

  void add_to(std::span<long double> row, std::span<const std::size_t> states) const {
    std::size_t start = 0;
    for (const auto& [parent, stride] : axes_) start += states[parent] * stride;
    for (std::size_t k = 0; k < row.size(); ++k) row[k] += logs_[start + k * child_stride_];
  }

 private:
  std::span<const long double> logs_;
  std::vector<std::pair<std::size_t, std::size_t>> axes_;  // A parent's position, and its stride.
  std::size_t child_stride_ = 0;
};

double entry_count(const Model& model, const Potential& table) {
  if (table.noisy) return static_cast<double>(table.noisy->links.size());
  auto count = static_cast<double>(model.state_count(table.head.front()));
  for (const VertexId parent : table.tail) count *= static_cast<double>(model.state_count(parent));
  return count;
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

/// Fills the table with the normalised product of the factors. Returns the rows' totals, which
/// weigh the rest of the component, unless this is its last variable.
LogFactor multiply(const Model& model, std::span<const LogFactor> factors, Potential& merged,
                   bool is_last, std::string_view format) {
  std::vector<FactorRows> rows;
  for (const LogFactor& factor : factors) rows.emplace_back(model, factor, merged);
  merged.table.resize(static_cast<std::size_t>(entry_count(model, merged)));
  LogFactor totals{merged.tail, {}};
  std::vector<std::size_t> states(merged.tail.size());
  std::vector<long double> logs(model.state_count(merged.head.front()));
  std::vector<long double> weights(logs.size());
  for (auto entry = merged.table.begin(); entry != merged.table.end();) {
    std::ranges::fill(logs, 0);
    for (const FactorRows& factor : rows) factor.add_to(logs, states);
    const long double top = std::ranges::max(logs);
    if (std::isinf(top) && is_last) refuse_row(model, merged, states, format, "only zeros");
    // The rest of the component rules out a row of zeros, so any distribution will do there.
    std::ranges::transform(logs, weights.begin(),
                           [&](long double x) { return x == top ? 1 : std::exp(x - top); });
    const long double sum = std::reduce(weights.begin(), weights.end());
    for (std::size_t k = 0; k < logs.size(); ++k, ++entry) {
      *entry = static_cast<double>(weights[k] / sum);
      if (!std::isnormal(*entry) && !std::isinf(logs[k])) {
        refuse_row(model, merged, states, format, "a probability below 1e-308");
      }
    }
    if (!is_last) totals.logs.push_back(top + std::log(sum));
    next_row(model, merged.tail, states);
  }
  return totals;
}

/// Fills the tables of a component's members by variable elimination, in the order given.
void eliminate(const Model& model, ComponentId component, std::span<const VertexId> order,
               std::span<Potential> tables, std::string_view format) {
  const Hypergraph& graph = model.graph();
  std::map<VertexId, std::size_t> turns;
  for (const VertexId member : order) turns.emplace(member, turns.size());
  std::vector<std::vector<LogFactor>> buckets(order.size());
  const auto add = [&](LogFactor factor) {
    std::size_t first = order.size() - 1;
    for (const VertexId v : factor.scope) {
      if (turns.contains(v)) first = std::min(first, turns[v]);
    }
    buckets[first].push_back(std::move(factor));
  };
  for (const HyperedgeId edge : graph.hyperedges(component)) {
    LogFactor factor{{graph.scope(edge).begin(), graph.scope(edge).end()}, {}};
    for (const long double entry : model.table(edge)) factor.logs.push_back(std::log(entry));
    add(std::move(factor));
  }
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    const bool is_last = turn + 1 == order.size();
    LogFactor totals =
        multiply(model, std::exchange(buckets[turn], {}), tables[order[turn]], is_last, format);
    if (!is_last) add(std::move(totals));
  }
}

}  // namespace

BayesianNetwork as_network(const Model& model, std::string_view format) {
  const Hypergraph& graph = model.graph();
  if (graph.vertex_count() == 0) {
    throw InputError(
        fmt::format("{} cannot hold a model with no variables; save it as JSON", format));
  }
  BayesianNetwork network{std::vector<Potential>(graph.vertex_count()), {}};
  std::vector<std::vector<VertexId>> orders(graph.component_count());
  double entries = 0;
  for (ComponentId component; component < orders.size(); ++component) {
    for (auto& [tail, head] : component_arrows(graph, component, format)) {
      const VertexId variable = orders[component].emplace_back(head.front());
      Potential& table = network.tables[variable] = {std::move(tail), std::move(head), {}};
      if (const auto edge = noisy_edge(model, variable)) table.noisy = *model.noisy(*edge);
      entries += entry_count(model, table);
    }
  }
  check_written_entries(entries);

  std::vector<VertexId> merged;
  std::vector<VertexId> scaled;
  for (ComponentId component; component < orders.size(); ++component) {
    const auto edges = graph.hyperedges(component);
    const bool is_alone = orders[component].size() == 1;
    Potential& table = network.tables[orders[component].front()];
    if (table.noisy) continue;
    if (is_alone && edges.size() == 1 && model.is_normalised(edges[0])) {
      table.table.assign(model.table(edges[0]).begin(), model.table(edges[0]).end());
      continue;
    }
    eliminate(model, component, orders[component], network.tables, format);
    if (is_alone && !edges.empty()) (edges.size() == 1 ? scaled : merged).push_back(table.head[0]);
  }
  note_directed_components(network.notices, graph, format);
  note_change(network, model, merged,
              fmt::format("{} has one table a variable, so the hyperedges of these were multiplied "
                          "into one",
                          format));
  note_change(
      network, model, scaled,
      fmt::format("{} has rows that sum to one, so the tables of these were normalised", format));
  return network;
}

void note_change(BayesianNetwork& network, const Model& model, std::vector<VertexId> variables,
                 std::string_view change) {
  if (variables.empty()) return;
  std::sort(variables.begin(), variables.end());
  network.notices.push_back(
      fmt::format("{}: {}. The probabilities are the same; JSON keeps the tables as they are",
                  change, listed(model.graph().names(), variables)));
}

bool is_undirected(const Model& model) {
  const std::vector<VertexId> variables = all_variables(model);
  return !variables.empty() && std::ranges::all_of(variables, [&](VertexId variable) {
    return model.graph().outgoing(variable).empty();
  });
}

void next_row(const Model& model, std::span<const VertexId> parents,
              std::span<std::size_t> states) {
  for (std::size_t i = states.size(); i-- > 0;) {
    if (++states[i] < model.state_count(parents[i])) return;
    states[i] = 0;
  }
}

}  // namespace hyperdo
