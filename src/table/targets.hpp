#pragma once

// Vectors of unknown size cannot be held in arrays, and SSSE3 gains nothing on doubles.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
