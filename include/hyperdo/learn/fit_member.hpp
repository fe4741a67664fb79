#pragma once

#include "hyperdo/graph/class_member.hpp"
#include "hyperdo/learn/fit.hpp"

namespace hyperdo {

/// `fit`, with the undecided edges in the record. The model then answers what all members of the
/// class agree on, and throws NoAnswerError for an intervention on which they may not.
Model fit(const ClassMember& member, const DataSource& data, const FitOptions& options = {});

}  // namespace hyperdo
