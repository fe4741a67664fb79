#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "infer/gaussian_likelihood.hpp"

namespace hyperdo {

/// Adds a variable whose second state has the probabilities `weights`, and returns it.
VertexId add_witness(const Model& model, std::vector<Variable>& variables,
                     std::vector<Potential>& potentials, const Potential& weights);

/// The categories of a mixed model given all the evidence, as an ordinary question to an ordinary
/// engine: the measured evidence becomes likelihoods, and observed children that follow the model's
/// own variables. Safe to share between threads.
class CategoryPosterior {
 public:
  /// `prior` has the `categorical_part`, and `conditions` name only categories. Nothing if the
  /// measured evidence is impossible.
  static std::optional<CategoryPosterior> of(const Engine& prior, const Conditions& conditions,
                                             std::span<const LogFactor> measured,
                                             const QueryOptions& options);

  const Engine& engine() const { return engine_; }
  const Conditions& conditions() const { return conditions_; }
  /// Of all the evidence.
  LogEvidence log_evidence() const { return log_evidence_; }

  /// The joint distribution of `scope`, which is kept.
  std::span<const double> margin(const std::vector<VertexId>& scope,
                                 const QueryOptions& options) const;
  /// Finds the margins of these single variables in one pass.
  void keep_marginals(std::span<const VertexId> variables, const QueryOptions& options) const;
  /// A number for each variable of the model. Those of `variables` that differ in it are
  /// independent.
  std::vector<std::size_t> clusters(std::span<const VertexId> variables) const;

 private:
  struct Kept {
    std::mutex mutex;
    std::map<std::vector<VertexId>, std::vector<double>> margins;
  };

  CategoryPosterior(Engine engine, Conditions conditions);
  /// Each factor keeps `pieces` times the range of a double. Returns whether that cut one short.
  bool weigh(std::span<const LogFactor> measured, double pieces);

  Engine engine_;
  Conditions conditions_;
  LogEvidence log_evidence_ = 0;
  std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
};

}  // namespace hyperdo
