#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/infer/query.hpp"

/// Questions that name a variable which was hidden in the model's fit. At best the data determine
/// it up to the labels of its states. These functions pass at once for any other model.
namespace hyperdo {

/// The hidden variables whose mechanisms, with those of their neighbours and children, have more
/// free parameters than the observed table can fix. The others are not thereby proven identified.
std::vector<VertexId> undetermined_variables(const Model& model);

/// The targets of a query that names none: all variables but the undetermined ones.
std::vector<VertexId> default_targets(const Model& model);

/// The hidden variables among the targets and the evidence, in increasing order.
std::vector<VertexId> hidden_in_query(const Model& model, std::span<const VertexId> targets,
                                      const Conditions& conditions,
                                      const EvidenceRows* rows = nullptr);

/// Throws NoAnswerError, with the counts, if one of these is undetermined.
void require_determined(const Model& model, std::span<const VertexId> hidden);

/// What to say with an answer about these hidden variables; nothing if there are none.
std::optional<std::string> label_notice(const Model& model, std::span<const VertexId> hidden);

}  // namespace hyperdo
