#pragma once

#include <map>
#include <span>

#include "hyperdo/infer/engine.hpp"
#include "infer/request.hpp"
#include "model/noisy_chain.hpp"

namespace hyperdo {

/// An effect that is seen to be off was off all along its chain. Saying so cuts the chain apart, so
/// that any number of such findings cost no more than their links.
class NoisyEvidence {
 public:
  explicit NoisyEvidence(const Model& model);

  /// Adds what the request's evidence implies for the auxiliary variables of `expanded(model)`.
  void complete(Request& request) const;

  /// Whether the rows are better answered one at a time. A batch shares a plan between rows that
  /// are on and off, and so cannot cut the chains.
  bool favours_single_rows(const Engine& engine, std::span<const VertexId> targets,
                           const EvidenceRows& rows, const Conditions& conditions,
                           const QueryOptions& options) const;

 private:
  std::map<VertexId, NoisyChain> chains_;
};

/// `marginals_of_rows`, by a query for each row.
RowMarginals marginals_of_single_rows(const Engine& engine, std::span<const VertexId> targets,
                                      const EvidenceRows& rows, const Conditions& conditions,
                                      const QueryOptions& options);

}  // namespace hyperdo
