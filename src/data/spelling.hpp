#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hyperdo {

/// Without the spaces, tabs, line ends and no-break spaces around it.
std::string_view trimmed(std::string_view text);

/// Trimmed, with one form for what looks alike: Unicode's NFKC, less invisible characters. Bytes
/// that are not UTF-8 stay as they are, for the reader to report.
std::string normal_form(std::string_view text);
/// The same, with Unicode's case folding.
std::string lower_case(std::string_view text);

/// In quotes, and cut short if long.
std::string quoted_cell(std::string_view text);

/// The value of a finite number, written with a decimal point or comma.
std::optional<double> number_in(std::string_view text);

/// Whether `text` is like 1,000, whose `mark` may stand before decimals or between thousands.
bool is_doubtful_number(std::string_view text, char mark = ',');

/// One spelling for each number: 1 for 1.0, +1 and 1,0. Other text stays as it is, and so do ids
/// such as 007 and 1E5, and numbers with a doubtful comma.
std::string plain_spelling(std::string_view text);

}  // namespace hyperdo
