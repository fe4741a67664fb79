#pragma once

#include <gtest/gtest.h>

#include "table/targets.hpp"

namespace hyperdo::test {

/// Runs `check` once with each instruction set that the processor has, ending with the best.
template <class Check>
void on_each_simd_target(Check check) {
  for (int level = 0; level <= static_cast<int>(processor_instruction_set()); ++level) {
    SCOPED_TRACE(testing::Message() << "instruction set " << level);
    instruction_set() = static_cast<InstructionSet>(level);
    check();
  }
}

}  // namespace hyperdo::test
