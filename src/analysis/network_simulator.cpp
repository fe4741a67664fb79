#include "analysis/network_simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "infer/precision.hpp"

namespace hyperdo::networks {
namespace {

constexpr std::uint64_t kCalibrationJob = std::uint64_t{1} << 63U;

/// Dobrushin's condition: if the others' influences on each vertex add up to less than one, each
/// sweep shrinks the trace of the start by that factor. Zero if it proves too little.
std::size_t proven_sweeps(double influence) {
  constexpr double kTrace = 1e-5;
  if (influence >= 0.8) return 0;
  return influence <= kTrace
             ? 1
             : static_cast<std::size_t>(std::ceil(std::log(kTrace) / std::log(influence)));
}

/// Runs each lane beside its neighbour's start, on the same random numbers. Once every pair has
/// met, the starts are forgotten; half as long again is a margin. Zero if they do not meet soon.
std::size_t sweeps_to_meet(const Gibbs& kernel, Chains first, Random random,
                           const Progress& progress) {
  constexpr std::size_t kMostSweeps = 64;
  Chains second = first;
  for (LaneStates& states : second.states) std::ranges::rotate(states, states.begin() + 1);
  Reporter reporter(progress, "sampling");
  for (std::size_t sweeps = 1; sweeps <= kMostSweeps; ++sweeps) {
    Random same = random;
    kernel.sweep(first, random);
    kernel.sweep(second, same);
    if (first.states == second.states) return sweeps + (sweeps + 1) / 2;
    reporter.report(0);
  }
  return 0;
}

bool is_set_for_all(const Scenario& scenario, VertexId variable) {
  return variable == scenario.treatment && scenario.arms[0].share;
}

}  // namespace

std::vector<std::size_t> stages_drawn(const Layout& layout, const Scenario& scenario) {
  const Template& unit = layout.unit;
  std::vector<bool> is_needed(unit.variables.size(), !scenario.outcome);
  if (scenario.outcome) is_needed[*scenario.outcome] = true;
  std::vector<std::size_t> stages;
  for (std::size_t s = unit.stages.size(); s-- > 0;) {
    const auto is_drawn = [&](VertexId v) { return is_needed[v] && !is_set_for_all(scenario, v); };
    if (std::ranges::none_of(unit.stages[s].members, is_drawn)) continue;
    stages.insert(stages.begin(), s);
    for (const std::size_t t : unit.stages[s].terms) {
      for (const VertexId variable : unit.terms[t].own) is_needed[variable] = true;
      if (const auto& others = unit.terms[t].others) is_needed[others->variable] = true;
    }
  }
  return stages;
}

std::vector<Code> observed_values(const Layout& layout, VertexId variable) {
  std::vector<Code> values(layout.column(variable).begin(), layout.column(variable).end());
  std::erase(values, kMissingCode);
  if (!values.empty()) return values;
  throw InputError(fmt::format(
      "'{0}' has no observed values and no terms. Give it a column, or a log odds as in '=> {0} = "
      "0'; if it is the treatment, a share will do",
      layout.unit.variables[variable]));
}

Simulator::Simulator(const Layout& layout, std::span<const double> parameters,
                     const Scenario& scenario, std::uint64_t seed, const Progress& progress)
    : layout_(layout),
      scenario_(scenario),
      seed_(seed),
      steps_(scenario.arms.size()),
      observed_(layout.unit.variables.size()) {
  for (const std::size_t stage : stages_drawn(layout, scenario)) {
    const VertexId first = layout.unit.stages[stage].members[0];
    if (!layout.unit.is_modelled(first)) observed_[first] = observed_values(layout, first);
    steps_[0].push_back(compile(stage, *scenario.arms[0].ties, parameters, progress));
  }
  for (std::size_t a = 1; a < steps_.size(); ++a) {
    const Arm& arm = scenario.arms[a];
    std::vector<bool> differs(layout.unit.stages.size());
    if (scenario.treatment) differs[layout.unit.stage_of[*scenario.treatment]] = true;
    for (const Step& step : steps_[0]) {
      differs[step.stage] = can_differ(step.stage, arm, differs);
      if (!differs[step.stage]) continue;
      steps_[a].push_back(arm.ties == scenario.arms[0].ties
                              ? step
                              : compile(step.stage, *arm.ties, parameters, progress));
    }
  }
  calibrate(progress);
}

bool Simulator::can_differ(std::size_t stage, const Arm& arm,
                           const std::vector<bool>& differs) const {
  const Template& unit = layout_.unit;
  const auto has_changed = [&](VertexId variable) { return differs[unit.stage_of[variable]]; };
  return differs[stage] || std::ranges::any_of(unit.stages[stage].terms, [&](std::size_t t) {
           const auto& others = unit.terms[t].others;
           return std::ranges::any_of(unit.terms[t].own, has_changed) ||
                  (others && (has_changed(others->variable) ||
                              (others->relation == 0 && arm.ties != scenario_.arms[0].ties)));
         });
}

Simulator::Step Simulator::compile(std::size_t stage, const Relation& ties,
                                   std::span<const double> parameters,
                                   const Progress& progress) const {
  const Stage& shape = layout_.unit.stages[stage];
  Step step{stage};
  if (shape.terms.empty()) return step;
  std::vector<std::uint32_t> sizes;
  for (const auto& states : layout_.population.states) {
    sizes.insert(sizes.end(), layout_.units(), static_cast<std::uint32_t>(states.size()));
  }
  std::vector<double> influences(sizes.size());
  GibbsTerms terms(std::move(sizes));
  Reporter reporter(progress, "building");
  for (const std::size_t t : shape.terms) {
    reporter.report(static_cast<double>(t) / static_cast<double>(layout_.cells.size()));
    // One vertex moves another's distribution by at most a quarter of their log odds ratio.
    double influence = 0;
    for (const std::uint16_t p : layout_.cells[t]) {
      influence += p == Layout::kNoParameter ? 0 : std::abs(parameters[p]) / 4;
    }
    std::map<std::size_t, std::uint32_t> tables;
    for_each_factor(layout_, t, ties, [&](const Factor& factor) {
      const auto [table, is_new] = tables.try_emplace(factor.others);
      if (is_new) {
        table->second =
            terms.add_table(factor.scope.size(), log_table(layout_, t, factor.others, parameters));
      }
      terms.add(table->second, factor.scope, factor.weight);
      const auto head = factor.scope.subspan(factor.tail_size);
      for (const std::uint32_t v : head) {
        influences[v] += factor.weight * influence * static_cast<double>(head.size() - 1);
      }
      ++step.factors;
    });
  }
  std::vector<std::uint32_t> members;
  for (const VertexId variable : shape.members) {
    for (Unit i = 0; i < layout_.units() && !is_set_for_all(scenario_, variable); ++i) {
      if (variable == scenario_.treatment && std::ranges::binary_search(scenario_.named, i))
        continue;
      members.push_back(layout_.vertex(variable, i));
    }
  }
  step.kernel = std::make_shared<const Gibbs>(std::move(terms), members);
  step.sweeps = proven_sweeps(std::ranges::max(influences));
  return step;
}

void Simulator::set_treatment(const Arm& arm, Chains& chains, std::uint64_t job) const {
  if (!scenario_.treatment) return;
  const auto column =
      std::span(chains.states).subspan(layout_.vertex(*scenario_.treatment, 0), layout_.units());
  if (arm.share) {
    Random random(seed_, Purpose::kNetwork, job, layout_.unit.stages.size());
    const auto bound = static_cast<std::uint64_t>(*arm.share * 0x1p32);
    std::array<std::uint32_t, kLanes> bits{};
    for (LaneStates& states : column) {
      random.fill(bits);
      std::ranges::transform(bits, states.begin(), [&](std::uint32_t word) {
        return word < bound ? scenario_.treated : scenario_.control;
      });
    }
  }
  for (const Unit i : scenario_.named) {
    column[i].fill(arm.treats_named ? scenario_.treated : scenario_.control);
  }
}

void Simulator::take(const Step& step, const Arm& arm, Chains& chains, std::uint64_t job,
                     const Progress& heartbeat) const {
  Random random(seed_, Purpose::kNetwork, job, step.stage);
  if (step.kernel) {
    step.kernel->sweep(chains, random, step.sweeps, [&] {
      if (heartbeat) heartbeat("sampling", 0);
    });
    return;
  }
  const VertexId variable = layout_.unit.stages[step.stage].members[0];
  const std::vector<Code>& pool = observed_[variable];
  for (Unit i = 0; i < layout_.units(); ++i) {
    const Code cell = layout_.column(variable)[i];
    for (Code& state : chains.states[layout_.vertex(variable, i)]) {
      state = cell != kMissingCode ? cell : pool[random.below(pool.size())];
    }
  }
  if (variable == scenario_.treatment) set_treatment(arm, chains, job);
}

void Simulator::draw(Chains& chains, std::uint64_t job, const Progress& heartbeat,
                     const std::function<void(std::size_t)>& read) const {
  for (std::size_t a = 0; a < steps_.size(); ++a) {
    set_treatment(scenario_.arms[a], chains, job);
    for (const Step& step : steps_[a]) take(step, scenario_.arms[a], chains, job, heartbeat);
    read(a);
  }
}

double Simulator::work() const {
  auto total = static_cast<double>(layout_.population.cells.size());
  for (const std::vector<Step>& steps : steps_) {
    for (const Step& step : steps) total += static_cast<double>(step.factors * step.sweeps);
  }
  return total;
}

/// Gives every lane the parents of one, and runs them from starts that are far apart until they
/// meet, or else agree on how many units are in each state.
std::size_t Simulator::sweeps_to_mix(const Step& step, const Chains& parents, std::size_t lane,
                                     const Progress& progress) const {
  Chains chains = parents;
  for (LaneStates& states : chains.states) states.fill(Code{states[lane]});
  Random random(seed_, Purpose::kNetwork, kCalibrationJob + 1 + lane, step.stage);
  step.kernel->scatter(chains, random);
  if (const std::size_t sweeps = sweeps_to_meet(*step.kernel, chains, random, progress))
    return sweeps;
  std::vector<Setting> counted;
  for (const VertexId variable : layout_.unit.stages[step.stage].members) {
    for (StateId s; s < layout_.size(variable); ++s) counted.push_back({variable, s});
  }
  const auto advance = [&](std::size_t, std::size_t steps, Trace& trace,
                           const Progress& heartbeat) {
    step.kernel->sweep(chains, random, steps, [&] {
      heartbeat("sampling", 0);
      for (std::size_t q = 0; q < counted.size(); ++q) {
        std::array<std::uint32_t, kLanes> counts{};
        for (Unit i = 0; i < layout_.units(); ++i) {
          const LaneStates& states = chains.states[layout_.vertex(counted[q].variable, i)];
          for (std::size_t k = 0; k < kLanes; ++k)
            counts[k] += states[k] == counted[q].state ? 1 : 0;
        }
        for (std::size_t k = 0; k < kLanes; ++k) trace.add(q, k, counts[k]);
      }
    });
  };
  const PrecisionGoal goal{
      .quantities = counted.size(),
      .blocks = 1,
      .precision = HUGE_VAL,
      .largest_r_hat = 1.05,
      .most_steps_to_mix = std::clamp<std::size_t>(100'000'000 / (step.factors + 1), 500, 20'000),
      .name =
          [&](std::size_t q) { return "'" + layout_.unit.variables[counted[q].variable] + "'"; },
      .remedy =
          "Units influence one another so strongly that the network stays near its start, "
          "and one equilibrium does not describe it; check the terms along lines"};
  return run_to_precision(goal, advance, progress).burn_in;
}

/// Finds by trial the sweeps for the steps where no number is proven.
void Simulator::calibrate(const Progress& progress) {
  const auto is_open = [](const Step& step) { return step.kernel && step.sweeps == 0; };
  if (std::ranges::none_of(steps_,
                           [&](auto& steps) { return std::ranges::any_of(steps, is_open); })) {
    return;
  }
  // The smaller the network, the more its mixing depends on the parents that were drawn.
  const std::size_t trials = std::clamp<std::size_t>(1000 / layout_.units(), 1, kLanes);
  Chains chains(layout_.population.cells.size());
  for (std::size_t a = 0; a < steps_.size(); ++a) {
    set_treatment(scenario_.arms[a], chains, kCalibrationJob);
    for (Step& step : steps_[a]) {
      const std::size_t lanes = is_open(step) ? trials : 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        step.sweeps = std::max(step.sweeps, sweeps_to_mix(step, chains, lane, progress));
      }
      Reporter reporter(progress, "sampling");
      take(step, scenario_.arms[a], chains, kCalibrationJob,
           [&](std::string_view, double) { reporter.report(0); });
    }
  }
}

std::vector<Code> cells_in_lane(const Chains& chains, std::size_t lane) {
  std::vector<Code> cells(chains.states.size());
  std::ranges::transform(chains.states, cells.begin(), [=](auto& states) { return states[lane]; });
  return cells;
}

}  // namespace hyperdo::networks
