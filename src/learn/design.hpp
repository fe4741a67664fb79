#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/data/rows.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/model.hpp"
#include "learn/decomposable.hpp"
#include "learn/noisy_layout.hpp"
#include "learn/terms.hpp"

namespace hyperdo {

/// The sets of variables that rows were intervened on. The first is empty. If there are others,
/// rows have one more column, last, with their position here.
using Regimes = std::vector<std::vector<VertexId>>;

/// A chain component as it is fitted. Its own numbering has the parents and then the members.
struct FittedComponent {
  std::vector<VertexId> variables;
  std::size_t first_member = 0;
  std::vector<std::size_t> sizes;
  /// With a closed form, only the hyperedge that holds all the others; those stay at one.
  std::vector<HyperedgeId> edges;
  std::vector<std::vector<std::size_t>> scopes;
  std::vector<std::vector<std::size_t>> strides;
  /// By regime and then by variable: whether it is a member that was not intervened on.
  std::vector<std::vector<bool>> responds;
  FitMethod method = FitMethod::kClosedForm;
  double parameter_count = 0;
  /// Absent for a closed form that is too large to report on.
  std::optional<Terms> terms;
  /// If there is one, the exact likelihood's maximum needs no search.
  std::optional<Decomposition> decomposition;
  /// A noisy mechanism has this, a scope for each cause, and no strides or terms.
  std::optional<NoisyLayout> noisy;

  std::span<const VertexId> parents() const { return std::span(variables).first(first_member); }
  std::span<const VertexId> members() const { return std::span(variables).subspan(first_member); }
  bool is_decomposed(double prior) const {
    return decomposition && method == FitMethod::kLikelihood && prior == 0;
  }
  /// The length of a row of a closed form's table.
  std::size_t member_settings() const;
  bool any_responds(std::size_t regime) const;
  /// A table of `value` for each edge.
  Tables filled(double value) const;
  /// The entry of table `edge` for a row that starts with the component's variables.
  std::size_t cell(std::size_t edge, const Rows& rows, std::size_t row) const {
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < scopes[edge].size(); ++axis) {
      index += strides[edge][axis] * rows.columns[scopes[edge][axis]][row];
    }
    return index;
  }
};

constexpr double kMostReportedParameters = 10'000;

/// What is fitted, before any counts.
struct Design {
  /// `graph` comes from `hypergraph_to_fit`. Throws LimitError if its tables are too large.
  Design(const Hypergraph& graph, std::vector<Variable> variables, Regimes all_regimes,
         std::map<VertexId, Noisy> noisy = {});

  std::size_t regime_of(const Rows& rows, std::size_t row) const {
    return regimes.size() > 1 ? rows.columns.back()[row] : 0;
  }

  /// The uniform distribution, in which just the tables with a closed form are normalised.
  Model uniform;
  Regimes regimes;
  std::vector<FittedComponent> components;
};

/// The structure's hyperedges, with one for each vertex in no head. Those with more than
/// `max_order` vertices give way to their subsets of that size. A noisy vertex has just one.
Hypergraph hypergraph_to_fit(const Structure& structure, std::optional<std::size_t> max_order,
                             const Progress& progress);

/// The columns that a component's likelihood reads: its parents, its members, and any regime.
std::vector<std::size_t> family_columns(const Hypergraph& graph, ComponentId component,
                                        bool has_regimes);

}  // namespace hyperdo
