#include "hyperdo/core/bytes.hpp"

#include <fmt/core.h>

#include <cmath>

namespace hyperdo {

std::string format_bytes(double bytes) {
  if (std::isinf(bytes)) return "more than 1e+24 B";
  double scaled = bytes;
  for (const char* unit : {"B", "kB", "MB", "GB", "TB", "PB"}) {
    if (scaled < 999.5) return fmt::format("{:.3g} {}", scaled, unit);
    scaled /= 1000;
  }
  return fmt::format("{:.2g} B", bytes);
}

}  // namespace hyperdo
