#pragma once

#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "hyperdo/infer/sample.hpp"

namespace hyperdo::cli {

/// How to sample, as typed. The members are bound, so this must outlive the parsing.
struct SamplingArguments {
  /// --seed and --max-sweeps.
  void add_to(Arguments& arguments);
  /// Those, --method and --precision.
  void add_method_to(Arguments& arguments);

  SampleOptions resolve(const QueryOptions& query) const;
  /// Nothing for the exact method.
  std::optional<SampleOptions> resolve_method(const QueryOptions& query) const;

  std::optional<std::string> method, precision, seed, max_sweeps;
};

}  // namespace hyperdo::cli
