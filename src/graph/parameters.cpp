#include "hyperdo/graph/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/procedures.hpp"

namespace hyperdo {
namespace {

/// Sets of variables, each a position in a list of their numbers of states.
using SetFamily = Lists<VertexId>;

double table_size(std::span<const VertexId> set, std::span<const double> states) {
  double size = 1;
  for (const VertexId variable : set) size *= states[variable];
  return size;
}

/// A family in which variables that always occur together are merged, and the rarest come first.
struct MergedFamily {
  std::vector<double> states;
  /// For each variable, the sets that hold it.
  Lists<std::size_t> holders;
  /// Each in increasing order.
  SetFamily sets;
};

MergedFamily merged(const SetFamily& family, std::span<const double> states) {
  std::vector<std::pair<VertexId, std::size_t>> memberships;
  for (std::size_t set = 0; set < family.size(); ++set) {
    for (const VertexId variable : family[set]) memberships.emplace_back(variable, set);
  }
  std::sort(memberships.begin(), memberships.end());
  struct Column {
    double states;
    std::vector<std::size_t> holders;
  };
  std::vector<Column> columns;
  for (std::size_t i = 0; i < memberships.size(); ++i) {
    const auto [variable, set] = memberships[i];
    if (i == 0 || variable != memberships[i - 1].first) columns.push_back({states[variable], {}});
    columns.back().holders.push_back(set);
  }
  std::sort(columns.begin(), columns.end(), [](const Column& a, const Column& b) {
    if (a.holders.size() != b.holders.size()) return a.holders.size() < b.holders.size();
    return a.holders < b.holders;
  });

  MergedFamily result;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (i > 0 && columns[i].holders == columns[i - 1].holders) {
      result.states.back() *= columns[i].states;
    } else {
      result.states.push_back(columns[i].states);
      result.holders.push_back(columns[i].holders);
    }
  }
  result.sets = SetFamily::grouped(family.size(), [&](auto add) {
    for (VertexId variable; variable < result.holders.size(); ++variable) {
      for (const std::size_t set : result.holders[variable]) add(set, variable);
    }
  });
  return result;
}

class ParameterCounter {
 public:
  ParameterCounter(const Hypergraph& graph, std::span<const std::size_t> state_counts,
                   const Progress& progress)
      : graph_(graph),
        states_(state_counts.begin(), state_counts.end()),
        reporter_(progress, "counting parameters") {}

  ParameterCount run() && {
    for (; component_ < graph_.component_count(); ++component_) add_component();
    return total_;
  }

 private:
  void add_component() {
    SetFamily scopes;
    SetFamily tails;
    double largest = 0;
    for (const HyperedgeId edge : graph_.hyperedges(component_)) {
      scopes.push_back(graph_.scope(edge));
      tails.push_back(graph_.tail(edge));
      // Past the range of a double, a subtraction would give no number at all.
      const double head_size = table_size(graph_.head(edge), states_);
      const double size = table_size(graph_.scope(edge), states_);
      total_.entries += size;
      if (head_size > 1) largest = std::max(largest, size);
    }
    if (scopes.size() == 0) {
      const double size = table_size(graph_.members(component_), states_);
      total_.entries += size > 1 ? size : 0;
      total_.free += size - 1;
    } else if (std::isinf(largest)) {
      total_.free = largest;
    } else if (largest > 0) {
      listed_ = 0;
      // The terms within a tail cancel against the normaliser.
      const double all = dimension(scopes, states_);
      total_.free += std::isinf(all) ? all : all - dimension(tails, states_);
    }
  }

  /// The dimension of the sums of one function for each set. Every term but the constant has a
  /// first variable, and the rest of it is a term of what follows that variable in the sets.
  // NOLINTNEXTLINE(misc-no-recursion): each level has fewer sets and fewer variables.
  double dimension(const SetFamily& family, std::span<const double> given_states) {
    if (family.size() == 1) return table_size(family[0], given_states);
    const auto [states, holders, sets] = merged(family, given_states);
    for (std::size_t set = 0; set < sets.size(); ++set) {
      if (sets[set].size() == states.size()) return table_size(sets[set], states);
    }
    double sum = 1;
    for (VertexId first; first < states.size(); ++first) {
      if (states[first] == 1) continue;
      SetFamily rests;
      for (const std::size_t set : holders[first]) {
        rests.push_back(
            {std::upper_bound(sets[set].begin(), sets[set].end(), first), sets[set].end()});
      }
      spend(rests.values().size());
      sum += (states[first] - 1) * dimension(rests, states);
    }
    return sum;
  }

  void spend(std::size_t vertices) {
    reporter_.report(static_cast<double>(component_) /
                     static_cast<double>(graph_.component_count()));
    listed_ += vertices;
    if (listed_ <= kMaxOverlapSize) return;
    throw LimitError(fmt::format(
        "the hyperedges into {} overlap in too many ways to count their free parameters; use "
        "fewer or smaller ones",
        listed(graph_.names(), graph_.members(component_))));
  }

  const Hypergraph& graph_;
  std::vector<double> states_;
  Reporter reporter_;
  ComponentId component_;
  std::size_t listed_ = 0;
  ParameterCount total_;
};

}  // namespace

ParameterCount count_parameters(const Hypergraph& graph, std::span<const std::size_t> state_counts,
                                const Progress& progress) {
  if (state_counts.size() != graph.vertex_count() || std::ranges::count(state_counts, 0) > 0) {
    throw InputError("give each vertex a number of states that is at least one");
  }
  return ParameterCounter(graph, state_counts, progress).run();
}

ParameterCount count_parameters(const Structure& structure, std::span<const VertexId> intervened,
                                const Progress& progress) {
  const Structure whole =
      with_hidden_causes(intervened.empty() ? structure : intervene(structure, intervened));
  std::vector<std::size_t> state_counts;
  for (const std::vector<std::string>& states : whole.statements().states) {
    state_counts.push_back(states.empty() ? 2 : states.size());
  }
  for (const VertexId vertex : intervened) state_counts[vertex] = 1;
  // With no hyperedge, a noisy vertex counts as its leak does.
  ParameterCount count = count_parameters(without_noisy_mechanisms(whole).hypergraph(progress),
                                          state_counts, progress);
  const Hypergraph& graph = whole.outline();
  for (const NoisyVertex& noisy : whole.statements().noisy) {
    const auto width = static_cast<double>(state_counts[noisy.effect]);
    for (const VertexId cause : graph.parents(graph.component_of(noisy.effect))) {
      count.entries += static_cast<double>(state_counts[cause]) * width;
      count.free += static_cast<double>(state_counts[cause] - 1) * (width - 1);
    }
  }
  return count;
}

}  // namespace hyperdo
