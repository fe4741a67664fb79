#pragma once

#include <cstdint>

namespace hyperdo {

/// How a DAG is scored, on n rows of p variables.
enum class Criterion : std::uint8_t {
  /// The log-likelihood, less 1 for each parameter and log(p √n) for each edge. BIC lets too many
  /// edges in among binary variables, and too few into large tables.
  kSparse,
  /// The log-likelihood, less log(n) / 2 for each parameter.
  kBic,
  /// The log marginal likelihood under a uniform Dirichlet prior (Heckerman and others 1995).
  kBdeu,
};

}  // namespace hyperdo
