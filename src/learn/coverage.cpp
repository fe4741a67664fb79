#include "learn/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace hyperdo {
namespace {

constexpr double kMostCoveredSettings = 100'000;

/// The distinct rows over some of a component's variables, which are positions in its own
/// numbering. Every row counts as showing a hidden variable.
class ScopeRows {
 public:
  ScopeRows(const Design& design, ComponentId id, const Tally& tally,
            std::span<const VertexId> hidden, std::vector<std::size_t> scope)
      : design_(design), component_(design.components[id]), shown_(std::move(scope)) {
    std::erase_if(shown_, [&](std::size_t v) {
      return std::ranges::count(hidden, component_.variables[v]) > 0;
    });
    if (shown_.empty()) return;
    std::vector<std::size_t> in_family = shown_;
    std::vector<std::size_t> in_whole;
    in_whole.reserve(shown_.size() + 1);
    for (const std::size_t v : shown_) in_whole.push_back(component_.variables[v]);
    if (design.regimes.size() > 1) {
      in_family.push_back(component_.variables.size());
      in_whole.push_back(design.uniform.variable_count());
    }
    if (tally.families[id].size > 0) parts_.push_back(count(tally.families[id], in_family));
    if (tally.incomplete.size > 0) parts_.push_back(count(tally.incomplete, in_whole));
  }

  /// From the rows that lack no cell here, and in which one of `responders` responds. Nothing if
  /// they show every setting, or there are too many settings to look at.
  std::optional<Coverage> coverage(std::size_t member,
                                   std::span<const std::size_t> responders) const {
    Coverage found{component_.variables[member], {}};
    double settings = 1;
    for (const std::size_t v : shown_) {
      if (v == member) continue;
      found.given.push_back(component_.variables[v]);
      settings *= static_cast<double>(component_.sizes[v]);
    }
    if (shown_.empty() || settings > kMostCoveredSettings) return std::nullopt;
    std::vector<bool> is_seen(static_cast<std::size_t>(settings));
    for (const Rows& rows : parts_) {
      for (std::size_t row = 0; row < rows.size; ++row) {
        const std::vector<bool>& responds = component_.responds[design_.regime_of(rows, row)];
        bool counts = std::ranges::any_of(responders, [&](std::size_t v) { return responds[v]; });
        std::size_t index = 0;
        for (std::size_t i = 0; counts && i < shown_.size(); ++i) {
          counts = rows.columns[i][row] != kMissingCode;
          if (shown_[i] != member)
            index = index * component_.sizes[shown_[i]] + rows.columns[i][row];
        }
        if (counts) is_seen[index] = true;
      }
    }
    for (std::size_t index = 0; index < is_seen.size(); ++index) {
      if (is_seen[index]) found.seen.push_back(index);
    }
    if (found.seen.size() == is_seen.size()) return std::nullopt;
    return found;
  }

  std::optional<Coverage> coverage(std::size_t member) const {
    return coverage(member, {&member, 1});
  }

 private:
  const Design& design_;
  const FittedComponent& component_;
  std::vector<std::size_t> shown_;
  std::vector<Rows> parts_;
};

/// Unless the list says as much already.
void add_new(std::vector<Coverage>& list, std::optional<Coverage> found) {
  const auto says_it = [&](const Coverage& known) {
    return known.member == found->member &&
           (known.given.empty() || std::ranges::is_permutation(known.given, found->given));
  };
  if (found && std::ranges::none_of(list, says_it)) list.push_back(std::move(*found));
}

/// The causes of a noisy effect that have an undetermined link at a state which the rows show.
std::set<VertexId> entangled_causes(const FittedComponent& component, const ComponentFit& fit) {
  std::set<VertexId> causes;
  std::size_t row = 0;
  for (std::size_t v = 0; v < component.first_member; ++v) {
    const VertexId cause = component.variables[v];
    const auto gap = std::ranges::find(fit.coverage, std::vector{cause}, &Coverage::given);
    for (std::uint64_t state = 0; state < component.sizes[v]; ++state, ++row) {
      if (gap != fit.coverage.end() && !std::ranges::binary_search(gap->seen, state)) continue;
      const std::size_t width = component.noisy->width;
      const auto link = std::span(fit.links).subspan(row * width, width);
      if (std::ranges::any_of(link, [](double x) { return std::isnan(x); })) causes.insert(cause);
    }
  }
  return causes;
}

}  // namespace

std::vector<Coverage> add_coverage(const Design& design, const Tally& tally, FitRecord& record) {
  std::vector<Coverage> of_cells;
  for (ComponentId id; id < design.components.size(); ++id) {
    const FittedComponent& component = design.components[id];
    if (component.method == FitMethod::kClosedForm && component.members().size() == 1) continue;
    std::vector<Coverage>& own = record.components[id].coverage;
    for (std::size_t v = component.first_member; v < component.variables.size(); ++v) {
      add_new(own, ScopeRows(design, id, tally, record.hidden, {v}).coverage(v));
    }
    for (const std::vector<std::size_t>& scope : component.scopes) {
      const ScopeRows rows(design, id, tally, record.hidden, scope);
      std::vector<std::size_t> members = scope;
      std::erase_if(members, [&](std::size_t v) { return v < component.first_member; });
      for (const std::size_t member : members) {
        std::optional<Coverage> found = rows.coverage(member);
        if (!found) continue;
        add_new(own, std::move(found));
        if (auto cells = rows.coverage(member, members)) of_cells.push_back(std::move(*cells));
      }
    }
  }
  return of_cells;
}

void add_coverage_of_open_terms(const Design& design, const Tally& tally, FitRecord& record) {
  const Hypergraph& graph = design.uniform.graph();
  std::map<VertexId, std::set<VertexId>> partners;
  for (const Interaction& term : record.interactions) {
    const ComponentId id = graph.component_of(term.variables.back());
    if (design.components[id].method == FitMethod::kClosedForm ||
        std::ranges::none_of(term.estimates, [](double x) { return std::isnan(x); })) {
      continue;
    }
    for (const VertexId v : term.variables) {
      if (graph.component_of(v) == id)
        partners[v].insert(term.variables.begin(), term.variables.end());
    }
  }
  for (ComponentId id; id < design.components.size(); ++id) {
    const ComponentFit& fit = record.components[id];
    if (fit.links.empty()) continue;
    std::set<VertexId> variables = entangled_causes(design.components[id], fit);
    if (variables.empty()) continue;
    variables.insert(fit.members[0]);
    partners[fit.members[0]].merge(variables);
  }
  for (const auto& [member, variables] : partners) {
    const ComponentId id = graph.component_of(member);
    const std::vector<VertexId>& all = design.components[id].variables;
    const auto position = [&](VertexId v) -> std::size_t {
      return std::ranges::find(all, v) - all.begin();
    };
    std::vector<std::size_t> scope(variables.size());
    std::ranges::transform(variables, scope.begin(), position);
    add_new(record.components[id].coverage,
            ScopeRows(design, id, tally, record.hidden, scope).coverage(position(member)));
  }
}

}  // namespace hyperdo
