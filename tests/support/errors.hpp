#pragma once

#include <gmock/gmock.h>

#include <string>

#include "hyperdo/core/error.hpp"

namespace hyperdo::test {

/// Matches a callable that throws `ErrorType` with all of `parts` in its message.
template <class ErrorType, class... Parts>
auto fails_with(const Parts&... parts) {
  return testing::ThrowsMessage<ErrorType>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace hyperdo::test
