#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"
#include "infer/circuit.hpp"
#include "table/kernels.hpp"

namespace hyperdo {

/// An operation, ready to run. Its rows are `block_count` blocks, each of `rows_per_block`.
struct Step {
  Kernel kernel;
  Loop loop;
  const OffsetPair* blocks;
  std::uint32_t block_count;
  std::uint32_t rows_per_block;
  TensorId a;
  TensorId b;
  TensorId out;
  Arithmetic arithmetic;
  float cycles;

  std::size_t row_count() const { return std::size_t{block_count} * rows_per_block; }
  std::size_t output_count() const { return row_count() * loop.outputs_per_row(); }
};

/// The part of a circuit that its outputs need, as a flat list of steps over one arena.
struct Program {
  /// Has no steps, only a cost, if that is past the limit or some table is past kMostEntries.
  Program(const Circuit& circuit, std::span<const TensorId> outputs, double memory_limit);
  Program(const Program&) = delete;  // Steps point into `offsets`.
  Program& operator=(const Program&) = delete;

  bool is_addressable() const { return cost.largest_table <= kMostEntries; }
  bool can_run() const { return !inputs.empty(); }

  struct Input {
    TensorId tensor;
    /// One past the furthest entry that is read.
    std::uint32_t extent;
  };
  /// In the circuit's order, starting with Circuit::kOne.
  std::vector<Input> inputs;
  std::size_t input_entries = 0;
  /// The steps before `first_varying` give the same tables on every run.
  std::vector<Step> steps;
  std::size_t first_varying = 0;
  /// Where each step's table starts in the arena.
  std::vector<std::size_t> places;
  std::size_t arena_entries = 0;
  std::size_t tensor_count = 0;
  std::vector<OffsetPair> offsets;
  Cost cost;
  /// The estimated time of the first run, and of each later one.
  double cycles = 0;
  double varying_cycles = 0;
};

}  // namespace hyperdo
