#pragma once

#include <string_view>

#include "hyperdo/core/progress.hpp"

namespace hyperdo::cli {

/// Ends the command early and successfully: the help was printed, or the reader has gone.
struct Finished {};

/// Writes a result and a newline to standard output. Throws Finished if the pipe is closed, and
/// Error if the write fails in another way.
void print(std::string_view text);

/// Writes the program's own text and a newline to standard error.
void print_to_error(std::string_view text);

/// Writes "kind: message" to standard error, as one line without control characters.
void report(std::string_view kind, std::string_view message);

/// Shows long work on standard error if that is a terminal, and is empty otherwise.
Progress terminal_progress();

/// Erases the line of progress, if there is one. Safe in a signal handler.
void clear_progress();

}  // namespace hyperdo::cli
