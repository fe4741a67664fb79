#pragma once

#include <span>

#include "hyperdo/model/intervention.hpp"

namespace hyperdo {

/// `intervene`, without the record of a fit, whose resamples each take as long again.
Model intervene_bare(const Model& model, std::span<const Setting> settings,
                     std::span<const Shift> shifts = {}, std::span<const Potential> policy = {});

}  // namespace hyperdo
