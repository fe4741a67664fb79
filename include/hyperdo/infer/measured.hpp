#pragma once

#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"

/// What a front end needs to put a question to a model that may have measurements.
namespace hyperdo {

/// `default_targets`, of the kind that the question takes. A joint is of the measurements, if the
/// model has any.
std::vector<VertexId> default_targets(const Model& model, Question question);

/// Whether these targets' joint distribution is a Mixture, and not a table.
bool has_mixture(const Model& model, std::span<const VertexId> targets);

/// Throws InputError, which names the variables, unless every component's K is positive definite
/// once the conditions have intervened. Checks nothing if that would take more than a moment.
void check_precisions(const Model& model, const Conditions& conditions = {});

}  // namespace hyperdo
