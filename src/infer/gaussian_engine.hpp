#pragma once

#include <array>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "infer/gaussian_posterior.hpp"
#include "infer/gaussian_rows.hpp"

namespace hyperdo {

/// What `Engine` does for a model with measurements, without its guard. It reads only the settings
/// and the evidence of the conditions, and keeps recent factors. Safe to share between threads.
class GaussianEngine {
 public:
  /// A changed model takes its factors from the cache of the original.
  explicit GaussianEngine(Model model,
                          std::shared_ptr<FactorCache> factors = std::make_shared<FactorCache>());

  const std::shared_ptr<FactorCache>& factors() const { return factors_; }

  /// Targets may be of both kinds. Throws as `Engine` does.
  GaussianPosterior posterior(std::span<const VertexId> targets, const Conditions& conditions,
                              const QueryOptions& options);
  /// An impossible row has a log evidence of minus infinity.
  RowMarginals marginals_by_row(std::span<const VertexId> targets, const EvidenceRows& rows,
                                const Conditions& conditions, const QueryOptions& options);
  /// Of the factors and of one sweep for each measured target; and of the categories' own query.
  Cost cost(Question question, std::span<const VertexId> targets, const Conditions& conditions,
            const QueryOptions& options);

 private:
  struct Query;
  /// The measurements that are seeds, set and seen.
  using Shape = std::array<std::vector<VertexId>, 3>;
  template <class Value>
  using Recent = std::list<std::pair<Shape, std::shared_ptr<const Value>>>;

  Query checked(std::span<const VertexId> targets, const Conditions& conditions,
                const QueryOptions& options) const;
  template <class Value, class Make>
  std::shared_ptr<const Value> remembered(Recent<Value>& recent, const Shape& shape,
                                          const QueryOptions& options, Make make);
  std::shared_ptr<const GaussianSystem> system_for(const Shape& shape, const QueryOptions& options);

  /// Nothing unless that is the quicker way to these rows, and a safe one.
  std::optional<DenseRows> dense_rows(std::span<const VertexId> targets, const EvidenceRows& rows,
                                      const Conditions& conditions, const QueryOptions& options);

  Model model_;
  std::shared_ptr<FactorCache> factors_;
  /// Absent if the model has no category.
  std::optional<Engine> categories_;
  std::mutex mutex_;
  Recent<GaussianSystem> systems_;
  Recent<GaussianEvidence> evidence_;
};

/// The posterior under all of the conditions, shifts and policy too, from an engine of its own.
GaussianPosterior gaussian_posterior(const Model& model, std::span<const VertexId> targets,
                                     const Conditions& conditions, const QueryOptions& options);

}  // namespace hyperdo
