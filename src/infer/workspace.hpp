#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "infer/program.hpp"
#include "table/buffer.hpp"
#include "table/wide.hpp"

namespace hyperdo {

/// The memory in which one thread's query runs a program. `Number` is double, with a power of two
/// taken out of each table to keep it in range, or Wide, which is slower and cannot leave its
/// range.
template <class Number>
class Workspace {
 public:
  /// The program must outlive the workspace.
  explicit Workspace(const Program& program);

  /// `inputs` has a table for each of the program's, which must last until the results are read.
  /// Returns false if any double overflowed or underflowed; the results then mean nothing.
  bool run(std::span<const double* const> inputs, const Progress& progress);

  /// A table's entries, up to a positive factor.
  const Number* table(TensorId tensor) const { return slots_[tensor].table; }
  /// An entry's true value.
  Wide entry(TensorId tensor, std::size_t offset) const;

 private:
  struct Slot {
    Number* table;
    std::int64_t exponent;
  };

  void bind(std::span<const double* const> inputs);
  double add(const Step& step);
  bool run_large(const Step& step, double& largest, Reporter& reporter, double done, double total);

  const Program& program_;
  Buffer arena_;
  std::vector<Slot> slots_;
  std::vector<Number> converted_inputs_;
  bool has_constants_ = false;
};

extern template class Workspace<double>;
extern template class Workspace<Wide>;

}  // namespace hyperdo
