#include "infer/draw_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/noisy.hpp"
#include "infer/anchor.hpp"
#include "infer/existence.hpp"
#include "infer/noisy_evidence.hpp"

namespace hyperdo {
namespace {

/// Tables this small are made whatever the memory limit.
constexpr double kFewEntries = 4096;

bool has_zero(std::span<const LogTable> tables) {
  return std::ranges::any_of(
      tables, [](const LogTable& t) { return std::ranges::min(t.logs) == kLogZero; });
}

class DrawPlanner {
 public:
  DrawPlanner(const Model& model, Request request, const Conditions& conditions,
              const QueryOptions& options)
      : model_(model),
        conditions_(conditions),
        options_(options),
        request_(std::move(request)),
        entries_left_(options.memory_limit / kBytesPerCliqueEntry),
        variables_(model.variable_count()),
        is_set_(flags_of(model.graph(),
                         std::span(request_.shape.fixed).first(request_.shape.intervened_count))) {
    std::vector<VertexId> seeds = request_.shape.targets;
    for (std::size_t i = 0; i < request_.shape.fixed.size(); ++i) {
      variables_[seeds.emplace_back(request_.shape.fixed[i])].fixed = request_.values.states[i];
    }
    for (const Likelihood& likelihood : conditions.likelihoods) {
      variables_[seeds.emplace_back(likelihood.variable)].likelihoods.push_back(&likelihood);
    }
    components_ = anterior_components(model.graph(), seeds, is_set_);
    for (std::size_t component = 0; component < components_.size(); ++component) {
      for (const VertexId member : components_.members[component])
        variables_[member].component = component;
    }
  }

  DrawPlan plan() {
    require_existence();
    DrawPlan plan{model_};
    for (std::size_t i = 0; i < request_.shape.fixed.size(); ++i) {
      const auto [variable, state, value] =
          plan.fixed.emplace_back(Setting{request_.shape.fixed[i], request_.values.states[i]});
      for (const Likelihood* likelihood : variables_[variable].likelihoods) {
        if (likelihood->weights[state] == 0) fail_as_impossible();
      }
    }
    const std::vector<bool> bears = bearing_evidence();
    const Lists<std::size_t> groups = groups_of(bears);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (groups[i].empty()) continue;
      DrawRound& round = plan.rounds.emplace_back();
      const std::optional<Piece> joint = posterior(groups[i]);
      if (!joint || !add_stages(*joint, false, round)) add_with_rejection(groups[i], round);
    }
    DrawRound& rest = plan.rounds.emplace_back();
    for (std::size_t component = 0; component < components_.size(); ++component) {
      if (!bears[component]) require_stages(given_parents(component), false, rest);
    }
    return plan;
  }

 private:
  struct Role {
    std::optional<StateId> fixed;
    std::vector<const Likelihood*> likelihoods;
    std::optional<std::size_t> component;
  };

  [[noreturn]] void fail_as_impossible() const {
    throw NoAnswerError(impossible_evidence(model_, conditions_));
  }

  std::vector<LogTable> logs_of(std::span<const HyperedgeId> edges, const FixedState& fixed) const {
    std::vector<LogTable> tables;
    for (const HyperedgeId edge : edges) {
      tables.push_back(sliced_logs(model_, model_.graph().scope(edge), model_.table(edge), fixed));
    }
    return tables;
  }

  /// Where the exact check does not fit, each component with zeros must show a possible setting.
  void require_existence() const {
    try {
      return ExistenceCheck(model_).require_if_possible(request_, options_);
    } catch (const LimitError&) {
      const Components all = anterior_components(model_.graph(), all_variables(model_), is_set_);
      const auto set = [&](VertexId v) { return is_set_[v] ? variables_[v].fixed : std::nullopt; };
      for (std::size_t i = 0; i < all.size(); ++i) {
        const Piece piece(model_, all.members[i], logs_of(all.hyperedges[i], set));
        if (is_surely_positive(piece)) continue;
        throw LimitError(fmt::format(
            "the component {{{}}} has zeros, and is too large to show that some setting of it is "
            "possible; replace the zeros with small numbers, or raise the memory limit",
            listed(model_.graph().names(), all.members[i])));
      }
    }
  }

  bool is_surely_positive(const Piece& piece) const {
    if (!has_zero(piece.tables)) return true;
    const auto anchor = find_anchor(piece);
    if (anchor && anchor->is_always_possible) return true;
    const auto summed =
        eliminate_members(piece, std::max(allowance(piece), kFewEntries), options_.progress);
    return summed && !has_zero(summed->normaliser);
  }

  /// The components of the free parents.
  std::vector<std::size_t> above(std::size_t component) const {
    std::vector<std::size_t> found;
    for (const HyperedgeId edge : components_.hyperedges[component]) {
      for (const VertexId parent : model_.graph().tail(edge)) {
        if (!variables_[parent].fixed) found.push_back(*variables_[parent].component);
      }
    }
    return found;
  }

  std::vector<bool> bearing_evidence() const {
    std::vector<bool> bears(components_.size());
    for (const Role& role : variables_) {
      if (role.component && (role.fixed || !role.likelihoods.empty()))
        bears[*role.component] = true;
    }
    for (std::size_t component = bears.size(); component-- > 0;) {
      if (!bears[component]) continue;
      for (const std::size_t parent : above(component)) bears[parent] = true;
    }
    return bears;
  }

  /// The components that bear evidence, in groups that are independent given it. Some are empty.
  Lists<std::size_t> groups_of(const std::vector<bool>& bears) const {
    DisjointSets joined(bears.size());
    for (std::size_t component = 0; component < bears.size(); ++component) {
      if (!bears[component]) continue;
      for (const std::size_t parent : above(component)) joined.join(component, parent);
    }
    return Lists<std::size_t>::grouped(bears.size(), [&](auto add) {
      for (std::size_t component = 0; component < bears.size(); ++component) {
        if (bears[component]) add(joined.first(component), component);
      }
    });
  }

  /// The component with the evidence on its parents, and without its own.
  Piece given_parents(std::size_t component) const {
    const auto fixed = [&](VertexId v) {
      return variables_[v].component == component ? std::nullopt : variables_[v].fixed;
    };
    return {model_, components_.members[component],
            logs_of(components_.hyperedges[component], fixed)};
  }

  /// The group given all evidence. Nothing if a normaliser does not fit.
  std::optional<Piece> posterior(std::span<const std::size_t> group) const {
    const auto fixed = [&](VertexId v) { return variables_[v].fixed; };
    std::vector<VertexId> members;
    std::vector<LogTable> tables;
    for (const std::size_t component : group) {
      std::ranges::move(logs_of(components_.hyperedges[component], fixed),
                        std::back_inserter(tables));
      for (const VertexId member : components_.members[component]) {
        if (fixed(member)) continue;
        members.push_back(member);
        for (const Likelihood* likelihood : variables_[member].likelihoods) {
          tables.push_back(sliced_logs(model_, {&member, 1}, likelihood->weights, fixed));
        }
      }
      if (!divide_by_normaliser(component, tables)) return std::nullopt;
    }
    return Piece(model_, members, std::move(tables));
  }

  bool divide_by_normaliser(std::size_t component, std::vector<LogTable>& tables) const {
    const auto edges = components_.hyperedges[component];
    const bool is_one =
        edges.size() == 1 && model_.is_normalised(edges[0]) &&
        model_.graph().head(edges[0]).size() == components_.members[component].size();
    if (is_one || above(component).empty()) return true;
    const Piece piece = given_parents(component);
    auto summed =
        eliminate_members(piece, std::max(allowance(piece), kFewEntries), options_.progress);
    if (!summed) return false;
    for (LogTable& part : summed->normaliser) {
      for (double& entry : part.logs) entry = entry == kLogZero ? kLogZero : -entry;
      tables.push_back(std::move(part));
    }
    return true;
  }

  /// A piece may always take as many entries as its one table has.
  double allowance(const Piece& piece) const {
    const bool is_one_table = piece.member_count == 1 && piece.tables.size() == 1;
    return std::max(entries_left_,
                    is_one_table ? static_cast<double>(piece.tables[0].logs.size()) : 0);
  }

  /// Fails only if the piece is too large to eliminate, and its zeros might trap a Gibbs chain.
  bool add_stages(const Piece& piece, bool wants_independent_rows, DrawRound& round) {
    const auto is_zero = [](const LogTable& t) {
      return t.variables.empty() && t.logs[0] == kLogZero;
    };
    if (std::ranges::any_of(piece.tables, is_zero)) fail_as_impossible();
    if (piece.member_count == 0) return true;
    // A lone member's own tables give an exact draw, so their product is worth little.
    const bool is_lone = piece.member_count == 1 && piece.tables.size() != 1;
    const double most = !is_lone              ? allowance(piece)
                        : piece.has_parents() ? kFewEntries
                                              : kThresholdScale;
    if (auto summed = eliminate_members(piece, most, options_.progress)) {
      if (std::ranges::any_of(summed->normaliser, is_zero)) fail_as_impossible();
      entries_left_ -= summed->entries;
      std::ranges::move(summed->steps, std::back_inserter(round.stages));
      return true;
    }
    auto anchor = is_lone ? Anchor{{0}} : find_anchor(piece);
    if (!anchor) return false;
    if (!piece.has_parents() && !anchor->is_always_possible) fail_as_impossible();
    round.stages.emplace_back(GibbsStage(piece, std::move(anchor->states), wants_independent_rows));
    return true;
  }

  void require_stages(const Piece& piece, bool wants_independent_rows, DrawRound& round) {
    if (add_stages(piece, wants_independent_rows, round)) return;
    throw LimitError(fmt::format(
        "the component {{{}}} is too large to draw exactly, and its zeros could keep a Gibbs chain "
        "from some of its settings; replace them with small numbers, or raise the memory limit",
        listed(model_.graph().names(), std::span(piece.ids).first(piece.member_count))));
  }

  void add_with_rejection(std::span<const std::size_t> group, DrawRound& round) {
    for (const std::size_t component : group) {
      const auto members = components_.members[component];
      std::ranges::copy_if(members, std::back_inserter(round.drawn),
                           [&](VertexId member) { return !variables_[member].fixed; });
      // Without free parents, a component takes its own evidence at no cost.
      if (above(component).empty() && add_stages(*posterior({&component, 1}), true, round))
        continue;
      require_stages(given_parents(component), true, round);
      for (const VertexId member : members) add_tests(member, round.tests);
    }
  }

  void add_tests(VertexId member, std::vector<Likelihood>& tests) const {
    const Role& role = variables_[member];
    if (role.fixed) {
      tests.push_back({member, std::vector<double>(model_.state_count(member))});
      tests.back().weights[*role.fixed] = 1;
      return;
    }
    for (const Likelihood* likelihood : role.likelihoods) {
      const double most = std::ranges::max(likelihood->weights);
      if (most == 0) fail_as_impossible();
      for (double& weight : tests.emplace_back(*likelihood).weights) weight /= most;
    }
  }

  const Model& model_;
  const Conditions& conditions_;
  const QueryOptions& options_;
  Request request_;
  double entries_left_;
  std::vector<Role> variables_;
  std::vector<bool> is_set_;
  Components components_;
};

}  // namespace

void require_drawable(const Model& model) {
  constexpr std::size_t kMostStates = 65'535;
  for (const VertexId variable : all_variables(model)) {
    if (model.state_count(variable) <= kMostStates) continue;
    throw LimitError(fmt::format("'{}' has {} states, and sampling takes at most {}; merge some",
                                 model.name(variable), model.state_count(variable), kMostStates));
  }
}

DrawPlan plan_draws(const Model& model, std::span<const VertexId> targets,
                    const Conditions& conditions, const QueryOptions& options) {
  require_drawable(model);
  const Model changed =
      changes_mechanisms(conditions) ? intervened_model(model, conditions) : model;
  Request request = make_request(changed, Goal::kMarginals, targets, conditions);
  NoisyEvidence(changed).complete(request);
  return DrawPlanner(expanded(changed), std::move(request), conditions, options).plan();
}

}  // namespace hyperdo
