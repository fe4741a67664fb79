#pragma once

namespace hyperdo::cli {

/// The `hyperdo` command. Returns its exit status: 0 answered, 2 bad usage or input, 3 no answer or
/// past a limit. While it runs it handles the process's signals, and Ctrl-C ends the process.
int run(int argc, const char* const* argv);

}  // namespace hyperdo::cli
