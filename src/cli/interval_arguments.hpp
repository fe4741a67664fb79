#pragma once

#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "cli/values.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo::cli {

/// The level of "--interval [LEVEL]"; absent if the option is.
inline std::optional<double> parse_level(const std::optional<std::string>& typed) {
  if (!typed) return std::nullopt;
  return typed->empty() ? Intervals().level : parse_number("--interval", *typed);
}

/// --interval and --no-interval, for the verbs that give intervals whenever there are resamples.
struct IntervalArguments {
  /// Binds the members below, so this must outlive the parsing.
  void add_to(Arguments& arguments) {
    arguments.add("--interval [LEVEL]", &typed,
                  "Of bootstrap intervals (default: 0.95, if the fit has resamples)");
    arguments.add("--no-interval", &are_skipped, "Leave the resamples out");
  }

  /// Absent unless intervals were asked for.
  std::optional<double> level() const {
    if (typed && are_skipped) throw InputError("--interval and --no-interval clash; keep one");
    return parse_level(typed);
  }

  std::optional<std::string> typed;
  bool are_skipped = false;
};

}  // namespace hyperdo::cli
