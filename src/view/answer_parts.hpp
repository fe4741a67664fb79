#pragma once

#include <span>
#include <string>

#include "hyperdo/infer/query.hpp"

/// What the views of both families' answers share.
namespace hyperdo::view {

std::string evidence_note(const Model& model, const LogEvidence& log_evidence);

/// Six significant digits.
std::string format_measured(double value);
/// With more if it takes them to resolve the standard deviation; and 0 for what rounding leaves.
std::string format_mean(double mean, double variance);

/// The labels of a variable's numbers in `Marginals`: its states, or "mean" and "variance".
std::span<const std::string> marginal_labels(const Model& model, VertexId variable);

}  // namespace hyperdo::view
