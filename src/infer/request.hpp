#pragma once

#include <span>
#include <string>

#include "hyperdo/infer/query.hpp"
#include "infer/plan.hpp"

namespace hyperdo {

/// A query in the form that plans take. It points into the likelihoods that it was made from.
struct Request {
  QueryShape shape;
  QueryValues values;

  /// The checked intervention, sorted by variable.
  std::vector<Setting> intervention() const;
  /// Whether the evidence's probability can be less than one.
  bool has_evidence() const {
    return shape.fixed.size() > shape.intervened_count || !shape.weighted.empty();
  }
};

/// Throw InputError for a target that is unknown or repeated, and a limit that is not positive.
void check_targets(const Model& model, std::span<const VertexId> targets);
void check_memory_limit(const QueryOptions& options);

/// Throws InputError for a bad setting or likelihood, and NoAnswerError if settings contradict.
Request make_request(const Model& model, Goal goal, std::span<const VertexId> targets,
                     const Conditions& conditions);

/// The message for evidence of probability zero.
std::string impossible_evidence(const Model& model, const Conditions& conditions);

}  // namespace hyperdo
