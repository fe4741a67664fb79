#pragma once

#include <memory>
#include <span>

#include "hyperdo/infer/query.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Answers queries on one model exactly. It plans when first asked, and keeps recent plans for
/// queries on the same variables. Safe to share between threads; copies share their plans.
///
/// Every query throws InputError for a bad argument; NoAnswerError if the evidence is impossible,
/// or the intervention leaves no distribution; and LimitError if it would pass the memory limit.
/// Targets are distinct, and may be observed or intervened on.
class Engine {
 public:
  explicit Engine(Model model);

  const Model& model() const { return model_; }

  /// Each target's distribution. With no targets, only the evidence's probability is computed.
  Marginals marginals(std::span<const VertexId> targets, const Conditions& conditions = {},
                      const QueryOptions& options = {}) const;

  /// `marginals` for each row, whose cells are seen in addition to `conditions`. An error names the
  /// first row that has it, counting from 1.
  RowMarginals marginals_by_row(std::span<const VertexId> targets, const EvidenceRows& rows,
                                const Conditions& conditions = {},
                                const QueryOptions& options = {}) const;

  /// The targets' means alone, which for many measurements is far quicker than `marginals`. All
  /// must be measurements, as for `mixture`.
  std::vector<double> means(std::span<const VertexId> targets, const Conditions& conditions = {},
                            const QueryOptions& options = {}) const;
  Mixture mixture(std::span<const VertexId> targets, const Conditions& conditions = {},
                  const QueryOptions& options = {}) const;

  /// Of categories, as is `most_probable`.
  Joint joint(std::span<const VertexId> targets, const Conditions& conditions = {},
              const QueryOptions& options = {}) const;

  /// The targets' most probable joint setting, with all other variables summed out: marginal MAP,
  /// or the most probable explanation when every variable is a target.
  Explanation most_probable(std::span<const VertexId> targets, const Conditions& conditions = {},
                            const QueryOptions& options = {}) const;

  /// The natural log of a Markov network's sum of products, over the settings that agree with the
  /// evidence. Throws InputError if a hyperedge has a tail, or there is an intervention.
  double log_partition(const Conditions& conditions = {}, const QueryOptions& options = {}) const;

  /// What the query would take. Runs nothing, and is not refused past the memory limit.
  Cost cost(Question question, std::span<const VertexId> targets, const Conditions& conditions = {},
            const QueryOptions& options = {}) const;

 private:
  struct Cache;

  Model model_;
  std::shared_ptr<Cache> cache_;
};

}  // namespace hyperdo
