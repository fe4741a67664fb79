#pragma once

#include <string>
#include <string_view>

/// Strings in double quotes with backslash escapes, as in C and Java.
namespace hyperdo {

/// The quote that closes the one at `opening`, or null if there is none before `end`.
const char* closing_quote(const char* opening, const char* end, bool same_line);

/// Replaces `plain` with what `text`, from between quotes, stands for.
void unescape(std::string_view text, std::string& plain);

std::string in_quotes(std::string_view text);

}  // namespace hyperdo
