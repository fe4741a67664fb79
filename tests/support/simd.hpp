#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace hyperdo::test {

/// Runs `check` once with each instruction set that is compiled in and that the processor has.
template <class Check>
void on_each_simd_target(Check check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace hyperdo::test
