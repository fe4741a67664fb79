#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hyperdo {

/// What a number's spelling says about its points and commas.
enum class NumberForm : std::uint8_t {
  kNone,             // Not a finite number.
  kWhole,            // 12, 1 234, 1e-3
  kPoint,            // 1.5
  kComma,            // 1,5
  kDoubtfulPoint,    // 1.234, whose value is given as if the mark stood before decimals.
  kDoubtfulComma,    // 1,234, likewise.
  kGroupedByCommas,  // 1,234.5 and 1,234,567
  kGroupedByPoints,  // 1.234,5 and 1.234.567
};
inline constexpr std::size_t kNumberForms = 8;

struct WrittenNumber {
  double value = 0;
  NumberForm form = NumberForm::kNone;
};

/// A number as people write it, with no spaces around it. The value is correctly rounded.
WrittenNumber written_number(std::string_view text);

/// So many bytes after the text of an `ungrouped_number` must be readable.
inline constexpr std::size_t kNumberPadding = 8;
/// The same for the usual numbers only, which have an ASCII sign, one mark and an exponent at most.
WrittenNumber ungrouped_number(std::string_view text);

}  // namespace hyperdo
