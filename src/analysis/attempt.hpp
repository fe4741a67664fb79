#pragma once

#include <type_traits>

#include "hyperdo/analysis/report.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {

/// What `ask` returns, or why it has no answer or is past a limit. Bad input still throws.
template <class Ask>
Finding<std::invoke_result_t<Ask>> attempt(Ask ask) {
  try {
    return {ask()};
  } catch (const NoAnswerError& error) {
    return {{}, error.what()};
  } catch (const LimitError& error) {
    return {{}, error.what()};
  }
}

}  // namespace hyperdo
