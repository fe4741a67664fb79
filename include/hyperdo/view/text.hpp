#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace hyperdo {

/// As a view's `max_rows`, leaves nothing out. A view that is cut short says how much is missing.
inline constexpr std::size_t kAllRows = std::numeric_limits<std::size_t>::max();

/// `text` made safe for a terminal: control characters, marks that reorder text and bytes that are
/// not UTF-8 become escapes such as "\n" and "\x1b".
std::string printable(std::string_view text);

/// Six decimals, or four significant digits below 0.0001, so that only zero prints as zero.
std::string format_probability(double probability);

/// `format_probability` from a natural log, which reaches far below the smallest double.
std::string format_log_probability(double log_probability);

}  // namespace hyperdo
