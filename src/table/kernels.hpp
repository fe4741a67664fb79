#pragma once

#include <cstddef>

#include "table/loop.hpp"

namespace hyperdo {

/// Does what `run_plainly` does, on non-negative doubles, and returns the largest output.
using Kernel = double (*)(const Loop& loop, const double* a, const double* b, double* out,
                          std::size_t first, std::size_t last);

/// The kernel for loops of this shape, in the best instructions that the processor has.
Kernel kernel_for(const Loop& loop);

}  // namespace hyperdo
