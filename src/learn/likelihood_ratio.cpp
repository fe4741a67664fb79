#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>

#include "hyperdo/core/error.hpp"
#include "hyperdo/learn/chi_squared.hpp"
#include "hyperdo/learn/fit.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"

namespace hyperdo {
namespace {

const FitRecord& testable_record(const Model& model, std::string_view which) {
  const FitRecord* record = model.fit_record();
  if (record == nullptr) {
    throw InputError(fmt::format("the {} model was not fitted to data; fit it first", which));
  }
  if (!record->set_since.empty()) {
    throw InputError(fmt::format(
        "the {} model was intervened on after its fit; give the model as it was fitted", which));
  }
  const char* fault = nullptr;
  if (!record->converged) fault = "did not converge; fit it with more iterations";
  if (!record->log_likelihood)
    fault = "has only a pseudo-likelihood; fit it with the exact estimator";
  if (!record->hidden.empty()) {
    fault =
        "has hidden variables, with which the statistic is not chi-squared; compare BIC instead";
  }
  if (fault != nullptr)
    throw NoAnswerError(fmt::format("there is no test: the {} model {}", which, fault));
  return *record;
}

void require_same_data(const Model& first, const Model& second) {
  const FitRecord& a = *first.fit_record();
  const FitRecord& b = *second.fit_record();
  for (const auto& [model, other] : {std::pair(&first, &second), {&second, &first}}) {
    for (const std::string& name : model->graph().names().all()) {
      if (other->graph().names().find(name)) continue;
      throw InputError(fmt::format(
          "only one of the models has '{}'; add it to the other as a vertex on its own", name));
    }
  }
  const auto close = [&](double x, double y) { return std::abs(x - y) <= 1e-10 * a.rows; };
  bool same = close(a.rows, b.rows) && close(a.interventional_rows, b.interventional_rows);
  for (VertexId v; same && v < first.variable_count(); ++v) {
    const VertexId twin = second.id(first.name(v));
    const auto states = second.states(twin);
    same = first.state_count(v) == states.size();
    for (std::size_t s = 0; same && s < states.size(); ++s) {
      const auto state = std::ranges::find(states, first.states(v)[s]);
      same = state != states.end() &&
             close(a.state_totals[v][s], b.state_totals[twin][state - states.begin()]);
    }
  }
  const std::vector<VertexId> measured = measurements_among(first, all_variables(first));
  const std::vector<VertexId> twins = measurements_among(second, all_variables(second));
  for (std::size_t i = 0; same && i < measured.size(); ++i) {
    const VertexId twin = second.id(first.name(measured[i]));
    const MeasuredCells& x = a.measurements[i];
    const MeasuredCells& y =
        b.measurements[std::lower_bound(twins.begin(), twins.end(), twin) - twins.begin()];
    const double rounding = 1e-10 * x.standard_deviation + 1e-14 * std::abs(x.mean);
    same = close(x.count, y.count) && std::abs(x.mean - y.mean) <= rounding &&
           std::abs(x.standard_deviation - y.standard_deviation) <= rounding;
  }
  if (!same)
    throw InputError(
        "the models were fitted to different rows or states; fit both to the same data");
}

/// A term of `small` that `large` lacks, if there is one. Each small component must lie in a large
/// one that holds its hyperedges and, if it has parents there, its normaliser.
std::optional<std::string> missing_term(const Model& smaller, const Hypergraph& large,
                                        bool has_interventions) {
  const Hypergraph& small = smaller.graph();
  const auto twin = [&](VertexId v) { return large.id(small.name(v)); };
  // `anchor` must be in the head.
  const auto is_in_one = [&](std::span<const VertexId> vertices, VertexId anchor) {
    return std::ranges::any_of(large.incoming(twin(anchor)), [&](HyperedgeId edge) {
      return std::ranges::all_of(
          vertices, [&](VertexId v) { return std::ranges::count(large.scope(edge), twin(v)) > 0; });
    });
  };
  // A measurement interacts with the categories together, and with other measurements one by one.
  const auto is_held = [&](std::span<const VertexId> vertices, VertexId anchor) {
    return is_in_one(categories_among(smaller, vertices), anchor) &&
           std::ranges::all_of(measurements_among(smaller, vertices), [&](VertexId v) {
             return is_in_one({&v, 1}, anchor);
           });
  };
  for (HyperedgeId edge; edge < small.hyperedge_count(); ++edge) {
    const auto held = [&](VertexId member) { return is_held(small.scope(edge), member); };
    if (!std::ranges::all_of(small.head(edge), held))
      return describe(small.names(), small.hyperedge(edge));
  }
  for (ComponentId id; id < small.component_count(); ++id) {
    const std::vector<VertexId> parents = small.parents(id);
    const ComponentId home = large.component_of(twin(small.members(id)[0]));
    for (const VertexId parent : parents) {
      if (large.component_of(twin(parent)) != home ||
          (!has_interventions && is_held(parents, parent)))
        continue;
      return fmt::format("the arrow from {} to {{{}}}", small.name(parent),
                         listed(small.names(), small.members(id)));
    }
  }
  return std::nullopt;
}

/// The names of a noisy effect's off state, and of its causes' states that act.
std::set<std::pair<std::string, std::string>> free_links(const Model& model, HyperedgeId edge) {
  const NamedLinks written = named_links(model, edge);
  std::set<std::pair<std::string, std::string>> names{{"", written.off}};
  for (const auto& [cause, links] : written.causes) {
    for (const auto& link : links) names.emplace(cause, link.first);
  }
  return names;
}

/// A noisy mechanism lies inside a full table. Inside another noisy one, it lies on the edge.
void require_same_noisy(const Model& small, const Model& large) {
  for (const VertexId effect : all_variables(large)) {
    const auto edge = noisy_edge(large, effect);
    if (!edge) continue;
    const auto twin = noisy_edge(small, small.id(large.name(effect)));
    if (twin && free_links(small, *twin) == free_links(large, *edge)) continue;
    throw NoAnswerError(
        fmt::format("there is no test: the larger model's noisy mechanism of '{}' is not also the "
                    "smaller's, and "
                    "the statistic is not chi-squared at a link of zero; compare AIC or BIC",
                    large.name(effect)));
  }
}

}  // namespace

LikelihoodRatio likelihood_ratio(const Model& first, const Model& second) {
  const FitRecord& a = testable_record(first, "first");
  const FitRecord& b = testable_record(second, "second");
  require_same_data(first, second);
  const bool first_is_smaller = a.free_parameters <= b.free_parameters;
  const Model& small = first_is_smaller ? first : second;
  const Model& large = first_is_smaller ? second : first;
  if (const auto term = missing_term(small, large.graph(), a.interventional_rows > 0)) {
    throw InputError(fmt::format(
        "the structures are not nested as written: the larger does not contain {}. Add that to it, "
        "or compare AIC or BIC",
        *term));
  }
  require_same_noisy(small, large);
  const double df = std::abs(b.free_parameters - a.free_parameters);
  const double statistic = std::max(
      0.0, 2 * (*large.fit_record()->log_likelihood - *small.fit_record()->log_likelihood));
  const double log_p = log_chi_squared_tail(statistic, df);
  return {statistic, df, std::exp(log_p), log_p, first_is_smaller};
}

}  // namespace hyperdo
