#include "cli/sampling_arguments.hpp"

#include <fmt/core.h>

#include "cli/values.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo::cli {

void SamplingArguments::add_to(Arguments& arguments) {
  arguments.add("--seed N", &seed, "The same seed gives the same draws (default: 0)");
  arguments.add("--max-sweeps N", &max_sweeps,
                "Fail if Gibbs chains need more to mix (default: 50000)");
}

void SamplingArguments::add_method_to(Arguments& arguments) {
  arguments.add("--method NAME", &method,
                "exact (the default), or sample for a model that is too large");
  arguments.add("--precision ERROR", &precision,
                "Sample down to this standard error (default: 0.005)");
  add_to(arguments);
}

SampleOptions SamplingArguments::resolve(const QueryOptions& query) const {
  SampleOptions options{.query = query};
  if (seed) options.seed = parse_count("--seed", *seed);
  if (precision) options.precision = parse_number("--precision", *precision);
  if (max_sweeps) options.most_sweeps = parse_count("--max-sweeps", *max_sweeps);
  return options;
}

std::optional<SampleOptions> SamplingArguments::resolve_method(const QueryOptions& query) const {
  if (method == "sample") return resolve(query);
  if (method && method != "exact") {
    throw InputError(fmt::format("--method {}: write exact or sample", *method));
  }
  if (precision || seed || max_sweeps) {
    throw InputError("--precision, --seed and --max-sweeps are for sampling; add --method sample");
  }
  return std::nullopt;
}

}  // namespace hyperdo::cli
