#include "hyperdo/infer/feedback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "infer/draw_plan.hpp"
#include "infer/readout.hpp"

namespace hyperdo {
namespace {

/// Flags the variables that are anterior to the component and not in it.
std::vector<bool> variables_above(const Hypergraph& graph, ComponentId component) {
  const std::vector<bool> none(graph.vertex_count());
  return flags_of(graph,
                  anterior_components(graph, graph.parents(component), none).members.values());
}

void check_feedback_conditions(const Model& model, ComponentId component,
                               const Conditions& conditions) {
  const std::vector<bool> is_above = variables_above(model.graph(), component);
  const auto require_above = [&](VertexId variable) {
    require_known(model, variable);
    if (is_above[variable]) return;
    throw InputError(fmt::format(
        "the process takes evidence only on what drives it, and '{}' is not above the component; "
        "for a member, give a start or an intervention",
        model.name(variable)));
  };
  for (const Setting& setting : conditions.given) require_above(setting.variable);
  for (const Likelihood& likelihood : conditions.likelihoods) require_above(likelihood.variable);
  for (const VertexId variable : governed_by(conditions.policy)) {
    require_known(model, variable);
    if (model.graph().component_of(variable) != component) continue;
    throw InputError(
        fmt::format("a policy takes '{}' out of the process; set it or shift it instead",
                    model.name(variable)));
  }
}

/// Fits that agree on every equilibrium can differ in the responses to what is hidden.
void require_observed_responses(const Model& model, ComponentId component) {
  const FitRecord* record = model.fit_record();
  if (record == nullptr) return;
  const std::vector<VertexId> parents = model.graph().parents(component);
  for (const VertexId hidden : record->hidden) {
    if (model.graph().component_of(hidden) != component && std::ranges::count(parents, hidden) == 0)
      continue;
    throw NoAnswerError(fmt::format(
        "the members respond to '{}', which was hidden in the fit, so the data do not determine "
        "their trajectories. Measure it, or use query for the equilibrium",
        model.name(hidden)));
  }
}

void check_feedback_options(const Model& model, ComponentId component, const Feedback& shape,
                            const FeedbackOptions& options) {
  if (shape.members.size() < 2) {
    throw InputError(fmt::format(
        "'{}' has no neighbours, so there is no feedback; name a variable that shares a head",
        model.name(shape.members[0])));
  }
  if (options.steps == 0 || options.runs == 0)
    throw InputError("give at least one step and one run");
  if (options.at && shape.intervention.empty()) {
    throw InputError(
        "a step is given for the intervention, but nothing is done; set or shift a variable");
  }
  if (options.at && (*options.at == 0 || *options.at > options.steps)) {
    throw InputError(fmt::format("the intervention comes at step {}; give a step from 1 to {}",
                                 *options.at, options.steps));
  }
  std::vector<std::optional<StateId>> started(model.variable_count());
  for (const Setting& setting : options.start) {
    require_known(model, setting);
    const std::string& name = model.name(setting.variable);
    if (model.graph().component_of(setting.variable) != component) {
      throw InputError(fmt::format(
          "'{}' has no start, as it is not in the component {{{}}}; give it as evidence", name,
          listed(model.graph().names(), shape.members)));
    }
    if (std::exchange(started[setting.variable], setting.state).value_or(setting.state) !=
        setting.state) {
      throw InputError(fmt::format("'{}' starts in two states; keep one", name));
    }
  }
  const auto per_step = static_cast<double>(8 * shape.starts.back() +
                                            2 * Feedback::kMostPaths * shape.members.size());
  const auto per_run = static_cast<double>(4 * model.graph().parents(component).size() + 4);
  const double bytes =
      per_step * static_cast<double>(options.steps) + per_run * static_cast<double>(options.runs);
  if (bytes <= options.sampling.query.memory_limit) return;
  throw LimitError(
      fmt::format("so many steps and runs need {} of memory; ask for fewer", format_bytes(bytes)));
}

Equilibrium equilibrium_of(const Engine& engine, std::span<const VertexId> members,
                           const Conditions& conditions, const SampleOptions& options) {
  try {
    return {conditions, engine.marginals(members, conditions, options.query).probabilities};
  } catch (const LimitError&) {
    try {
      return {conditions,
              sampled_marginals(engine.model(), members, conditions, options).answer.probabilities,
              fmt::format("sampled, with standard errors up to {}", options.precision)};
    } catch (const NoAnswerError& error) {
      return {conditions, {}, fmt::format("not known, since {}", error.what())};
    } catch (const LimitError& error) {
      return {conditions, {}, fmt::format("not known, since {}", error.what())};
    }
  }
}

/// The process under one set of mechanisms. Its piece starts with the members that still respond.
class FeedbackPhase {
 public:
  FeedbackPhase(const Model& model, std::span<const VertexId> responding)
      : piece_(model, responding, tables_of_members(model, responding)), gibbs_(gibbs_of(piece_)) {}

  /// Takes some steps, and calls `after_each` with `states`, over the model's variables, up to
  /// date.
  void run(std::vector<LaneStates>& states, std::size_t steps, Random& random,
           const std::function<void()>& after_each) const {
    Chains chains(piece_.ids.size());
    for (std::size_t i = 0; i < piece_.ids.size(); ++i) chains.states[i] = states[piece_.ids[i]];
    gibbs_.sweep(chains, random, steps, [&] {
      for (std::size_t i = 0; i < piece_.member_count; ++i)
        states[piece_.ids[i]] = chains.states[i];
      after_each();
    });
  }

 private:
  static std::vector<LogTable> tables_of_members(const Model& model,
                                                 std::span<const VertexId> members) {
    const Hypergraph& graph = model.graph();
    std::vector<LogTable> tables;
    for (const VertexId member : members) {
      for (const HyperedgeId edge : graph.incoming(member)) {
        if (graph.head(edge)[0] != member) continue;
        tables.push_back(sliced_logs(model, graph.scope(edge), model.table(edge),
                                     [](VertexId) { return std::nullopt; }));
      }
    }
    return tables;
  }

  Piece piece_;
  Gibbs gibbs_;
};

/// The parents' states in each run.
class ParentDraws {
 public:
  ParentDraws(const Model& model, std::vector<VertexId> parents, const Conditions& conditions,
              const FeedbackOptions& options)
      : parents_(std::move(parents)), columns_(parents_.size()) {
    if (parents_.empty()) return;
    sample(model, parents_, options.runs, conditions, options.sampling,
           [&](const SampledRows& rows) {
             for (std::size_t i = 0; i < parents_.size(); ++i) {
               const auto column = rows.column(parents_[i]);
               columns_[i].insert(columns_[i].end(), column.begin(), column.end());
             }
           });
  }

  void put(std::size_t first_run, std::size_t lanes, std::vector<LaneStates>& states) const {
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      std::copy_n(&columns_[i][first_run], lanes, states[parents_[i]].begin());
    }
  }

 private:
  std::vector<VertexId> parents_;
  std::vector<std::vector<std::uint16_t>> columns_;
};

/// What the intervention replaces is no longer seen.
Conditions once_switched(Conditions conditions) {
  std::vector<VertexId> replaced = governed_by(conditions.policy);
  for (const Setting& setting : conditions.intervention) replaced.push_back(setting.variable);
  const auto is_replaced = [&](const auto& seen) {
    return std::ranges::count(replaced, seen.variable) > 0;
  };
  std::erase_if(conditions.given, is_replaced);
  std::erase_if(conditions.likelihoods, is_replaced);
  return conditions;
}

bool reaches_above(const Model& model, ComponentId component, const Conditions& conditions) {
  const std::vector<bool> is_above = variables_above(model.graph(), component);
  const auto moves = [&](VertexId variable) { return is_above[variable]; };
  return std::ranges::any_of(conditions.intervention, moves, &Setting::variable) ||
         std::ranges::any_of(conditions.shifts, moves,
                             [](const Shift& s) { return s.setting.variable; }) ||
         std::ranges::any_of(governed_by(conditions.policy), moves);
}

/// Counts in `shares`, where whole numbers add up the same in any order.
void record_step(Feedback& result, std::size_t step, std::size_t first_run, std::size_t lanes,
                 std::span<const LaneStates> states) {
  const std::size_t width = result.members.size();
  double* row = &result.shares[step * result.starts.back()];
  for (std::size_t i = 0; i < width; ++i) {
    const auto own = std::span(states[result.members[i]]).first(lanes);
    for (std::size_t at = result.starts[i]; at < result.starts[i + 1]; ++at) {
      const auto count = std::ranges::count(own, at - result.starts[i]);
      if (count > 0) std::atomic_ref(row[at]) += static_cast<double>(count);
    }
    for (std::size_t lane = 0; lane < lanes && first_run + lane < Feedback::kMostPaths; ++lane) {
      result.paths[((first_run + lane) * (result.steps + 1) + step) * width + i] = own[lane];
    }
  }
}

void require_declared_feedback(const Model& model, ComponentId component) {
  if (model.fit_record() == nullptr) return;
  const Hypergraph& graph = model.graph();
  for (const auto [first, second] : model.fit_record()->undecided) {
    if (graph.component_of(first) != component && graph.component_of(second) != component) continue;
    throw NoAnswerError(fmt::format(
        "the edge between '{}' and '{}' is undecided, so it need not be feedback; if it is, learn "
        "with 'blocks' or 'mutual'",
        model.name(first), model.name(second)));
  }
}

}  // namespace

Feedback feedback(const Engine& engine, VertexId member, const Conditions& conditions,
                  const FeedbackOptions& options) {
  const Model& model = engine.model();
  require_categories(model, "the feedback process");
  require_known(model, member);
  require_drawable(model);
  const ComponentId component = model.graph().component_of(member);
  const auto members = model.graph().members(component);
  require_declared_feedback(model, component);
  check_feedback_conditions(model, component, conditions);
  const Model changed = intervened_model(model, conditions);
  Feedback result{{members.begin(), members.end()},
                  marginal_starts(model, members),
                  options.steps,
                  options.runs};
  result.intervention = describe_intervention(model, conditions);
  check_feedback_options(model, component, result, options);
  require_observed_responses(model, component);

  const Conditions before{.given = conditions.given, .likelihoods = conditions.likelihoods};
  const Conditions after = once_switched(conditions);
  result.before = equilibrium_of(engine, members, before, options.sampling);
  if (conditions.intervenes()) {
    result.at = options.at.value_or(options.steps / 2 + 1);
    result.after = equilibrium_of(engine, members, after, options.sampling);
  }
  const std::vector<VertexId> parents = model.graph().parents(component);
  const ParentDraws first_parents(model, parents, before, options);
  const ParentDraws later_parents(
      model, reaches_above(model, component, after) ? parents : std::vector<VertexId>(), after,
      options);
  std::vector<VertexId> responding = result.members;
  std::erase_if(responding, [&](VertexId v) {
    return std::ranges::count(after.intervention, v, &Setting::variable) > 0;
  });
  const FeedbackPhase first_phase(model, members);
  const FeedbackPhase later_phase(changed, responding);

  result.shares.resize((options.steps + 1) * result.starts.back());
  result.paths.resize(std::min(options.runs, Feedback::kMostPaths) * (options.steps + 1) *
                      members.size());
  const auto run_block = [&](std::size_t block, const Progress& heartbeat) {
    const std::size_t first_run = block * kLanes;
    const std::size_t lanes = std::min(kLanes, options.runs - first_run);
    Random random(options.sampling.seed, Purpose::kFeedback, block);
    std::vector<LaneStates> states(model.variable_count());
    const auto fix = [&](const Setting& s) {
      states[s.variable].fill(static_cast<std::uint16_t>(s.state));
    };
    std::size_t step = 0;
    const auto record = [&] {
      heartbeat({}, 0);
      record_step(result, step++, first_run, lanes, states);
    };
    std::ranges::for_each(options.start, fix);
    first_parents.put(first_run, lanes, states);
    record();
    first_phase.run(states, result.at > 0 ? result.at - 1 : options.steps, random, record);
    later_parents.put(first_run, lanes, states);
    std::ranges::for_each(after.intervention, fix);
    later_phase.run(states, options.steps + 1 - step, random, record);
  };
  run_jobs((options.runs + kLanes - 1) / kLanes, "running", options.sampling.query.progress,
           run_block);
  for (double& share : result.shares) share /= static_cast<double>(options.runs);
  return result;
}

}  // namespace hyperdo
