#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/structure.hpp"

/// Comparisons of two structures, whose vertices are matched by name. They throw InputError for a
/// structure with hidden vertices or confounded pairs.
namespace hyperdo {

/// Something that one of two structures has and the other lacks.
struct Witness {
  enum class Kind : std::uint8_t { kVertex, kAdjacency, kComplex, kArrow, kLine, kHyperedge };

  /// `x` and `y` are separated by `given` in exactly one of the structures.
  struct Statement {
    std::string x;
    std::string y;
    std::vector<std::string> given;
    bool holds_in_first;
  };

  Kind kind;
  bool is_in_first;
  /// A complex's path, or an edge's tail and then its head.
  std::vector<std::string> vertices;
  std::size_t tail_size = 0;
  /// Present for an adjacency or a complex.
  std::optional<Statement> separation = {};
};

struct Equivalence {
  enum class Sense : std::uint8_t { kMarkov, kFactorisation };

  Sense sense;
  /// Present exactly when the structures are not equivalent.
  std::optional<Witness> witness;

  explicit operator bool() const { return !witness; }
};

/// Whether the structures have the same separations: their shadows have the same skeleton and the
/// same minimal complexes (Frydenberg 1990).
Equivalence markov_equivalent(const Structure& first, const Structure& second,
                              const Progress& progress = {});

/// Whether the structures are the same once each has lost its intervened vertices: the paper's
/// Definition 2 for two chain graphs, and otherwise Definition 3, applied to a fixed point.
Equivalence factorisation_equivalent(const Structure& first, const Structure& second,
                                     std::span<const VertexId> intervened_in_first = {},
                                     std::span<const VertexId> intervened_in_second = {},
                                     const Progress& progress = {});

}  // namespace hyperdo
