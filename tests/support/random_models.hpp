#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "hyperdo/infer/query.hpp"

namespace hyperdo::test {

struct Recipe {
  std::size_t variables = 6;
  std::size_t fewest_states = 1;
  std::size_t most_states = 3;
  /// One gives a Bayesian network's structure, and `variables` with no tails a Markov network's.
  std::size_t largest_block = 4;
  std::size_t largest_head = 3;
  std::size_t largest_tail = 2;
  std::size_t extra_hyperedges = 3;
  /// The chance that an entry is zero.
  double zeros = 0;
  /// Entries range over this many powers of ten on each side of one.
  double decades = 1;
  /// The chance that a table sums to one over its head.
  double normalised = 0.3;
};

/// Seeded models and queries, the same with every standard library.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t count) { return random_() % count; }
  double uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }
  /// Up to `count` of them, in random order.
  std::vector<VertexId> some_of(std::vector<VertexId> vertices, std::size_t count);

  Model model(const Recipe& recipe);
  /// Up to two each of interventions, observations and likelihoods, which may overlap.
  Conditions conditions(const Model& model);
  /// The same variables, with new states and weights.
  Conditions redrawn(const Model& model, Conditions conditions);

 private:
  std::vector<double> table(const Recipe& recipe, std::size_t rows, std::size_t row_size);

  std::mt19937_64 random_;
};

}  // namespace hyperdo::test
