#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/core/lists.hpp"
#include "hyperdo/infer/query.hpp"
#include "infer/contraction.hpp"
#include "infer/program.hpp"
#include "infer/workspace.hpp"

namespace hyperdo {

enum class Goal : std::uint8_t {
  kMarginals,
  kJoint,
  kMostProbable,
  kPartition,       ///< The sum of all products, with no normalisers.
  kNormalisers,     ///< The normaliser of each target's component, over its free parents.
  kMargins,         ///< Each hyperedge's margin, for tables that come with the query's values.
  kProductMargins,  ///< The same, with no normalisers.
};

/// Rows of evidence that one run of a batched plan takes.
constexpr std::size_t kBatchRows = 32;

/// All that a plan depends on: which variables a query names, but not their values.
struct QueryShape {
  Goal goal = Goal::kMarginals;
  /// Without it, normalisers that are mere numbers are left out.
  bool wants_evidence = true;
  std::vector<VertexId> targets = {};
  /// The intervened variables, then the observed ones.
  std::vector<VertexId> fixed = {};
  std::size_t intervened_count = 0;
  /// The variables with likelihoods. The last `batched_count` have kBatchRows weights a state.
  std::vector<VertexId> weighted = {};
  std::size_t batched_count = 0;

  friend bool operator==(const QueryShape&, const QueryShape&) = default;
};

/// The values for a shape's `fixed` and `weighted` variables.
struct QueryValues {
  std::vector<StateId> states;
  std::vector<const double*> weights;
  /// For the goals of margins: each hyperedge's table.
  std::span<const std::vector<double>> tables = {};
};

/// Where a run finds its inputs.
struct Bindings {
  /// Moves an input by a stride for each state that a fixed variable is past its first.
  struct Slice {
    std::uint32_t input;
    std::uint32_t fixed;
    std::size_t stride;
  };
  struct Weights {
    std::uint32_t input;
    std::uint32_t weighted;
  };

  struct Table {
    std::uint32_t input;
    HyperedgeId edge;
  };

  std::vector<const double*> tables;
  /// The inputs that are the query's tables rather than the model's, in order.
  std::vector<Table> changing;
  std::vector<Slice> slices;
  std::vector<Weights> weights;
  /// The tables that are not the model's.
  std::vector<std::vector<double>> own_tables;
};

/// Where a run leaves a result.
struct Output {
  TensorId tensor = Circuit::kOne;
  /// From one row of a batch to the next.
  std::uint32_t row_stride = 0;
};

/// How a target's state is found.
struct Target {
  static constexpr auto kFree = ContractionTree::kNone;

  std::uint32_t state_count;
  /// Its position among the shape's fixed variables, or kFree.
  std::uint32_t fixed = kFree;
  /// The table that has it as an axis, and its stride there.
  Output output = {};
  std::uint32_t stride = 0;
};

/// A table proportional to the margin of a hyperedge's free variables.
struct Margin {
  Bindings::Table table;
  Output output;
};

/// Where a run leaves all its results.
struct Outputs {
  std::vector<Target> targets;
  /// Numbers whose product is the evidence's probability, if the shape wants it. Otherwise it is
  /// still zero exactly when the evidence is impossible.
  std::vector<Output> sum;
  /// For kMostProbable: numbers whose product is the largest term of `sum`.
  std::vector<Output> maximum;
  std::vector<Choice> choices;
  /// The axes of each choice's a and b in turn or, for kNormalisers, of each target's table.
  Lists<Axis> axes;
  std::vector<Margin> margins;
  /// For each margin: its entries' offsets in it and in the hyperedge's slice.
  Lists<OffsetPair> cells;
};

/// A compiled query. It points into the model's tables, and is safe to run on several threads.
class Plan {
 public:
  /// A plan that was abandoned, at infinite cost.
  Plan() = default;
  /// `results` are the tensors that `outputs` names, and `answer_entries` the size of the answer.
  Plan(const Circuit& circuit, std::span<const TensorId> results, Bindings bindings,
       Outputs outputs, double answer_entries, double memory_limit);

  Cost cost() const;
  /// The estimated time of a run after the first.
  double cycles() const { return program_->varying_cycles; }
  /// The memory that the plan holds while it is idle.
  double idle_bytes() const;
  const Outputs& outputs() const { return outputs_; }

  /// Where each input's slice starts in its table.
  std::vector<std::size_t> slice_starts(const QueryValues& values) const;

  bool fits(double memory_limit) const;
  /// Whether the plan was made for a lower limit than it needs, and a new one would fit this one.
  bool needs_remaking(double memory_limit) const;
  /// Throws LimitError unless the plan fits.
  void require_fit(double memory_limit) const;

  /// Runs in doubles or, if they leave their range, again in Wide; then calls `read` with the
  /// Workspace of either kind.
  template <class Read>
  void run(const QueryValues& values, const QueryOptions& options, Read read) const {
    require_fit(options.memory_limit);
    const std::vector<const double*> inputs = bind(values);
    if (auto workspace = borrow(); workspace->run(inputs, options.progress)) {
      read(*workspace);
      return give_back(std::move(workspace));
    }
    require_wide_fit(options.memory_limit);
    Workspace<Wide> wide(*program_);
    wide.run(inputs, options.progress);
    read(wide);
  }

 private:
  std::vector<const double*> bind(const QueryValues& values) const;
  void require_wide_fit(double memory_limit) const;
  std::unique_ptr<Workspace<double>> borrow() const;
  void give_back(std::unique_ptr<Workspace<double>> workspace) const;

  std::unique_ptr<const Program> program_;
  Bindings bindings_;
  Outputs outputs_;
  double answer_bytes_ = 0;
  mutable std::mutex mutex_;
  /// Each holds the tables that do not vary, and memory that is already mapped.
  mutable std::vector<std::unique_ptr<Workspace<double>>> idle_;
};

/// Plans a query of a valid shape. Past the memory limit, the plan has only its cost.
std::shared_ptr<const Plan> make_plan(const Model& model, const QueryShape& shape,
                                      const QueryOptions& options);

}  // namespace hyperdo
