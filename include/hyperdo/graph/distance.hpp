#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/graph/pattern_text.hpp"

namespace hyperdo {

/// How many things of one kind were found, how many are true, and how many both.
struct Recovery {
  std::size_t found = 0;
  std::size_t truth = 0;
  std::size_t both = 0;

  /// Nothing if none was found, or none is true.
  std::optional<double> precision() const;
  std::optional<double> recall() const;
};

enum class PairMark : std::uint8_t { kAbsent, kForward, kBackward, kUndirected };

struct DifferingPair {
  Edge pair;
  PairMark found = PairMark::kAbsent;
  PairMark truth = PairMark::kAbsent;
};

struct StructureDistance {
  /// Those of either graph.
  Names names;
  /// The vertices that only one of them has. In the other they count as isolated.
  std::vector<std::string> unshared = {};
  bool is_between_classes = true;
  std::vector<DifferingPair> differences = {};
  Recovery adjacencies = {};
  Recovery arrows = {};
  /// Of the maximal hyperedges with several vertices; between classes, tail and head are not told
  /// apart. Nothing if neither graph has explicit hyperedges, or one leaves arrows undecided.
  std::optional<Recovery> hyperedges = {};

  /// The structural Hamming distance: the pairs that are joined in different ways.
  std::size_t hamming() const { return differences.size(); }
};

/// Compares Markov equivalence classes: CPDAGs or, if either has lines, largest chain graphs. With
/// `as_written` it compares the graphs themselves. Throws InputError for hidden causes.
StructureDistance distance_between(const StructureOrPattern& found, const StructureOrPattern& truth,
                                   bool as_written = false, const Progress& progress = {});

}  // namespace hyperdo
