#pragma once

#include <string>

namespace hyperdo {

/// A size for people, in powers of 1,000: "640 B", "1.5 GB", "3.2e+21 B".
std::string format_bytes(double bytes);

}  // namespace hyperdo
