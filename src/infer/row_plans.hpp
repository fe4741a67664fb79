#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "infer/plan_cache.hpp"
#include "infer/request.hpp"

namespace hyperdo {

/// `conditions`, with one row's cells seen too.
Conditions with_row(Conditions conditions, const EvidenceRows& rows, std::size_t row);

/// One finished run, whose lanes hold some of the rows.
struct Batch {
  const Plan& plan;
  const QueryValues& values;
  std::span<const std::size_t> rows;
  /// Batches of one stripe are read one at a time, in an order that does not depend on the threads.
  std::size_t stripe;
};

/// The plans for many rows of evidence. Rows share one plan, side by side in vector lanes, unless
/// it is quicker to slice each row's cells out of the tables, with a plan for each pattern of
/// missing cells. Rows that contradict the other conditions may be passed over.
class RowPlans {
 public:
  static constexpr std::size_t kStripes = 16;

  /// Refers to `plans`, `rows` and `conditions`. `runs` is how often it is likely to be run. Throws
  /// LimitError if a plan does not fit.
  RowPlans(PlanCache& plans, Goal goal, std::span<const VertexId> targets, const EvidenceRows& rows,
           const Conditions& conditions, QueryOptions options, double runs);
  RowPlans(const RowPlans&) = delete;  // Jobs point into the groups.
  RowPlans& operator=(const RowPlans&) = delete;

  /// The estimated time of one run.
  double cycles() const { return cycles_; }

  /// Whether the rows are enough work to share between threads, if there are several.
  bool is_worth_sharing() const { return cycles_ > 2e5 && jobs_.size() > 1; }

  /// Calls `read(batch, workspace)` on several threads. `tables` is as in QueryValues.
  template <class Read>
  void run(std::span<const std::vector<double>> tables, Read read) const {
    run_all(tables, [&](const Batch& batch, AnyWorkspace any) {
      std::visit([&](const auto* workspace) { read(batch, *workspace); }, any);
    });
  }

 private:
  using AnyWorkspace = std::variant<const Workspace<double>*, const Workspace<Wide>*>;
  using Reader = std::function<void(const Batch&, AnyWorkspace)>;
  static constexpr double kSlabCycles = 2e8;  // Between reports.

  struct Group {
    QueryShape shape;
    std::size_t lanes;
    std::vector<std::size_t> rows = {};
    /// With one lane, each row's fixed states.
    Lists<StateId> states = {};
    /// Null if too many are kept already.
    std::shared_ptr<const Plan> plan = {};
    double cycles = 0;
  };
  struct Job {
    const Group* group;
    std::size_t first;
  };

  std::optional<Request> request_for(std::size_t row) const;
  double patterns_worth_planning(const QueryShape& batched, double runs) const;
  void add_sliced_group(std::span<const std::size_t> rows);
  void plan_groups();
  std::vector<double> lane_weights(std::span<const std::size_t> rows, QueryValues& values) const;
  void run_job(std::size_t job, std::span<const std::vector<double>> tables,
               const QueryOptions& options, const Reader& read) const;
  void run_all(std::span<const std::vector<double>> tables, const Reader& read) const;

  PlanCache& plans_;
  const EvidenceRows& rows_;
  const Conditions& conditions_;
  QueryOptions options_;
  Request common_;
  std::vector<Group> groups_;
  std::vector<Job> jobs_;
  /// Small plans run on a thread each; a large one has all threads to itself.
  bool side_by_side_ = false;
  double cycles_ = 0;
};

}  // namespace hyperdo
