#include "infer/sensitivity.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "infer/factoring.hpp"

namespace hyperdo {
namespace {

/// The tensors that one variable's Sensitivity is read from.
struct SensitivityTables {
  VertexId variable;
  bool is_alone;
  /// The free parents of its component, and then the variable.
  Scope scope;
  TensorId conditional = Circuit::kOne;
  std::optional<TensorId> weight = {};
  std::optional<TensorId> score = {};
};

class SensitivityPlanner {
 public:
  SensitivityPlanner(const Model& model, Request request, const QueryOptions& options)
      : model_(model),
        request_(std::move(request)),
        options_(options),
        circuit_(model.variable_count()),
        contractor_(circuit_, options.progress),
        factoring_(model, request_.shape, circuit_, contractor_) {}

  void plan_conditionals(const std::vector<bool>& wanted) {
    for (std::uint32_t component = 0; component < factoring_.components().size(); ++component) {
      find_conditionals(component, list_wanted(component, wanted));
    }
  }

  void plan_sensitivities(std::span<const Setting> events, const std::vector<bool>& wanted) {
    std::vector<ScoredFactor> factors;
    for (std::uint32_t component = 0; component < factoring_.components().size(); ++component) {
      add_component(component, list_wanted(component, wanted), factors);
    }
    if (tables_.empty()) return;
    for (std::uint32_t i = 0; i < request_.shape.weighted.size(); ++i) {
      factors.push_back(unscored(factoring_.likelihood(i)));
    }
    for (const Setting& event : events) {
      const TensorId occurs = factoring_.indicator(event);
      factors.push_back({{Circuit::kOne, occurs}, variables_in(occurs)});
    }
    const std::vector<Scored> derivatives =
        contractor_.scored_derivatives(factors, request_.has_evidence());
    auto tables = tables_.begin();
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (!factors[i].is_wanted) continue;
      if (request_.has_evidence()) tables->weight = derivatives[i].weight;
      (tables++)->score = derivatives[i].score;
    }
  }

  void run(const SensitivityReader& read) {
    std::vector<TensorId> results;
    for (const SensitivityTables& tables : tables_) {
      results.insert(results.end(), {tables.conditional, tables.weight.value_or(Circuit::kOne),
                                     tables.score.value_or(Circuit::kOne)});
    }
    const Plan plan(circuit_, results, factoring_.take_bindings(), {}, 0, options_.memory_limit);
    plan.run(request_.values, options_, [&](const auto& workspace) {
      for (const SensitivityTables& tables : tables_) read_rows(tables, workspace, read);
    });
  }

 private:
  Scope variables_in(TensorId tensor) const {
    Scope scope;
    for (const Axis& axis : circuit_[tensor].axes) scope.push_back(axis.variable);
    return scope;
  }

  ScoredFactor unscored(TensorId tensor) const { return {{tensor}, variables_in(tensor)}; }

  /// Appends tables for the component's wanted members, and returns those.
  std::span<SensitivityTables> list_wanted(std::uint32_t component,
                                           const std::vector<bool>& wanted) {
    const auto members = factoring_.components().members[component];
    std::vector<std::uint32_t> parents = factoring_.free_parents(component);
    std::ranges::sort(parents);
    parents.erase(std::unique(parents.begin(), parents.end()), parents.end());
    const std::size_t first = tables_.size();
    for (const VertexId member : members) {
      if (!wanted[member]) continue;
      tables_.push_back({member, members.size() == 1, {parents.begin(), parents.end()}});
      tables_.back().scope.push_back(static_cast<std::uint32_t>(member));
    }
    return std::span(tables_).subspan(first);
  }

  /// Appends a factor of ones for each member. The derivative there is a margin.
  static void add_probes(std::span<const SensitivityTables> members,
                         std::vector<ScoredFactor>& factors) {
    for (const SensitivityTables& member : members) factors.push_back({{}, member.scope, true});
  }

  void find_conditionals(std::uint32_t component, std::span<SensitivityTables> members) {
    if (members.empty()) return;
    std::vector<ScoredFactor> factors;
    add_probes(members, factors);
    for (const Factor& factor : factoring_.unsliced_potentials(component)) {
      factors.push_back(unscored(factor.tensor));
    }
    const std::vector<Scored> margins = contractor_.scored_derivatives(factors, true);
    for (std::size_t i = 0; i < members.size(); ++i) members[i].conditional = margins[i].weight;
  }

  /// Appends the component's factors, with one that is wanted for each of `members`.
  void add_component(std::uint32_t component, std::span<SensitivityTables> members,
                     std::vector<ScoredFactor>& factors) {
    std::vector<Factor> parts;
    factoring_.add_conditional(component, true, parts);
    if (members.empty() || !members[0].is_alone) {
      for (const Factor& part : parts) factors.push_back(unscored(part.tensor));
      add_probes(members, factors);
      return find_conditionals(component, members);
    }
    SensitivityTables& only = members[0];
    for (const Factor& part : parts) {
      only.conditional =
          circuit_.contract(only.conditional, part.tensor, {only.scope.data(), only.scope.size()});
    }
    factors.push_back({{only.conditional}, only.scope, true});
  }

  template <class Number>
  void read_rows(const SensitivityTables& tables, const Workspace<Number>& workspace,
                 const SensitivityReader& read) const {
    const std::span<const std::uint32_t> parents(tables.scope.data(), tables.scope.size() - 1);
    const auto size_of = [&](std::uint32_t variable) {
      return model_.state_count(VertexId(variable));
    };
    std::size_t rows = 1;
    for (const std::uint32_t parent : parents) rows *= size_of(parent);
    Sensitivity found{tables.variable, tables.is_alone};
    const auto fill = [&](std::vector<Wide>& list, TensorId tensor, std::size_t row) {
      std::size_t start = 0;
      for (const std::uint32_t parent : parents) {
        start += row % size_of(parent) * circuit_[tensor].stride_of(parent);
        row /= size_of(parent);
      }
      const std::size_t stride = circuit_[tensor].stride_of(tables.scope.back());
      list.resize(size_of(tables.scope.back()));
      for (std::size_t i = 0; i < list.size(); ++i) {
        list[i] = workspace.entry(tensor, start + i * stride);
      }
    };
    for (std::size_t row = 0; row < rows; ++row) {
      fill(found.conditional, tables.conditional, row);
      if (tables.weight) fill(found.weight, *tables.weight, row);
      if (tables.score) fill(found.score, *tables.score, row);
      read(found);
    }
  }

  const Model& model_;
  Request request_;
  const QueryOptions& options_;
  Circuit circuit_;
  Contractor contractor_;
  Factoring factoring_;
  std::vector<SensitivityTables> tables_;
};

template <class Planning>
void plan_and_read(const Model& model, Request request, const QueryOptions& options,
                   const SensitivityReader& read, Planning planning) {
  request.shape.wants_evidence = true;  // Keeps the normalisers that are mere numbers.
  SensitivityPlanner planner(model, std::move(request), options);
  try {
    planning(planner);
  } catch (const Hopeless&) {
    return Plan().require_fit(options.memory_limit);
  }
  planner.run(read);
}

}  // namespace

void read_sensitivities(const Model& model, std::span<const Setting> events,
                        const std::vector<bool>& wanted, Request request,
                        const QueryOptions& options, const SensitivityReader& read) {
  for (const Setting& event : events) request.shape.targets.push_back(event.variable);
  plan_and_read(model, std::move(request), options, read,
                [&](SensitivityPlanner& planner) { planner.plan_sensitivities(events, wanted); });
}

void read_conditionals(const Model& model, std::span<const VertexId> variables,
                       const std::vector<Setting>& intervention, const QueryOptions& options,
                       const SensitivityReader& read) {
  const std::vector<bool> wanted = flags_of(model.graph(), variables);
  plan_and_read(model, make_request(model, Goal::kMarginals, variables, {intervention}), options,
                read, [&](SensitivityPlanner& planner) { planner.plan_conditionals(wanted); });
}

}  // namespace hyperdo
