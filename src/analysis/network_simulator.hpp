#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "analysis/network_layout.hpp"
#include "infer/gibbs.hpp"

namespace hyperdo::networks {

/// What differs between the worlds that are compared.
struct Arm {
  const Relation* ties = nullptr;
  /// If set, each unit is treated with this probability.
  std::optional<double> share = {};
  bool treats_named = false;
};

/// Worlds to be drawn with the same random numbers, so that their differences have small errors.
struct Scenario {
  /// Either all of them have a share, or none.
  std::vector<Arm> arms;
  /// If set, only what can influence it is drawn.
  std::optional<VertexId> outcome = {};
  std::optional<VertexId> treatment = {};
  Code treated = 1;
  Code control = 0;
  /// Their treatment is set, whatever the share.
  std::vector<Unit> named = {};
};

/// The stages that a scenario draws from the template, in order.
std::vector<std::size_t> stages_drawn(const Layout& layout, const Scenario& scenario);

/// The values that a variable without terms has in the table. Throws InputError if there are none.
std::vector<Code> observed_values(const Layout& layout, VertexId variable);

/// Draws whole networks, each independently of the last. A stage is swept until it has forgotten
/// its start, and only then do its children read it: they must not act back on it.
class Simulator {
 public:
  /// Throws NoAnswerError if a stage does not mix. The layout and scenario must outlive it.
  Simulator(const Layout& layout, std::span<const double> parameters, const Scenario& scenario,
            std::uint64_t seed, const Progress& progress);

  /// Draws kLanes networks for each arm in turn, and calls `read(arm)` while `chains` hold them.
  /// Each `job` below 2^63 has its own random numbers.
  void draw(Chains& chains, std::uint64_t job, const Progress& heartbeat,
            const std::function<void(std::size_t arm)>& read) const;

  /// The terms that a draw visits.
  double work() const;

 private:
  struct Step {
    std::size_t stage = 0;
    /// Null if the stage keeps its observed values.
    std::shared_ptr<const Gibbs> kernel = {};
    std::size_t factors = 0;
    std::size_t sweeps = 0;
  };

  Step compile(std::size_t stage, const Relation& ties, std::span<const double> parameters,
               const Progress& progress) const;
  bool can_differ(std::size_t stage, const Arm& arm, const std::vector<bool>& differs) const;
  void set_treatment(const Arm& arm, Chains& chains, std::uint64_t job) const;
  void take(const Step& step, const Arm& arm, Chains& chains, std::uint64_t job,
            const Progress& heartbeat) const;
  std::size_t sweeps_to_mix(const Step& step, const Chains& parents, std::size_t lane,
                            const Progress& progress) const;
  void calibrate(const Progress& progress);

  const Layout& layout_;
  const Scenario& scenario_;
  std::uint64_t seed_;
  /// For the first arm, every stage; for each other, those that can differ from the one before.
  std::vector<std::vector<Step>> steps_;
  /// By variable, for those that are drawn and have no terms.
  std::vector<std::vector<Code>> observed_;
};

/// One lane, laid out as a population's cells are.
std::vector<Code> cells_in_lane(const Chains& chains, std::size_t lane);

}  // namespace hyperdo::networks
