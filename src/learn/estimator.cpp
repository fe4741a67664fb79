#include <fmt/core.h>

#include "hyperdo/core/error.hpp"
#include "hyperdo/learn/fit.hpp"

namespace hyperdo {

Estimator estimator_named(std::string_view name) {
  if (name == "auto") return Estimator::kAuto;
  if (name == "exact") return Estimator::kExact;
  if (name == "pseudo") return Estimator::kPseudo;
  throw InputError(fmt::format("there is no estimator '{}'; write auto, exact or pseudo", name));
}

}  // namespace hyperdo
