#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "infer/layout.hpp"
#include "table/loop.hpp"

namespace hyperdo {

using TensorId = std::uint32_t;

/// Offsets within a table are 32 bits.
constexpr double kMostEntries = 0x1p32 - 1;

struct Axis {
  std::uint32_t variable;
  std::uint32_t size;
  std::uint32_t stride;
};

/// A table that a plan reads or computes, before it has any numbers.
struct Tensor {
  /// Slowest first.
  std::span<const Axis> axes;
  OperandTraits traits;
  /// The latest copy with the axes in another order, or the tensor itself.
  TensorId latest;

  /// Zero if the tensor lacks the variable.
  std::uint32_t stride_of(std::uint32_t variable) const;
};

/// An axis of a loop, with its stride in both operands.
struct LoopAxis {
  std::uint32_t size;
  OffsetPair strides;
};

enum class Arithmetic : std::uint8_t {
  kProduct,     ///< Runs the loop.
  kReciprocal,  ///< One over each entry of `a`, with zero for 1/0.
  kAddition,    ///< Adds the two entries at each of the loop's rows.
};

struct Operation {
  TensorId a;
  TensorId b;
  TensorId out;
  Arithmetic arithmetic;
  /// Without its lists of offsets, which these axes generate.
  Loop loop;
  std::span<const LoopAxis> rows;
  std::span<const LoopAxis> terms;
  double cycles;
};

/// Records arithmetic on tables, and chooses the layout of each. Nothing is computed.
class Circuit {
 public:
  /// The number one.
  static constexpr TensorId kOne = 0;

  /// Variables are numbered below `variable_count`. That number itself is the batch variable,
  /// which tells rows of evidence apart and is never reduced.
  explicit Circuit(std::size_t variable_count);

  std::uint32_t batch_variable() const { return static_cast<std::uint32_t>(variables_.size() - 1); }

  /// A table supplied at run time. What depends on no input that `varies` is computed only once.
  TensorId input(std::span<const Axis> axes, double density, bool varies);

  /// Multiplies two tensors and reduces over every variable that is not in `kept`.
  TensorId contract(TensorId a, TensorId b, std::span<const std::uint32_t> kept,
                    Reduction reduction = Reduction::kSum);
  /// One over each entry, with zero for 1/0.
  TensorId reciprocal(TensorId tensor);
  /// Entry by entry, over the variables of both.
  TensorId add(TensorId a, TensorId b);

  /// From now on, lay out variables of higher rank faster. Those reduced last should rank highest.
  void set_rank(std::uint32_t variable, std::uint32_t rank) { variables_[variable].rank = rank; }

  const Tensor& operator[](TensorId id) const { return tensors_[id]; }
  std::size_t tensor_count() const { return tensors_.size(); }
  std::span<const TensorId> inputs() const { return inputs_; }
  std::span<const Operation> operations() const { return operations_; }

 private:
  struct VariableState {
    std::uint32_t rank = 0;
    std::uint32_t kept_in = 0;  // The number of the latest call that keeps it.
    std::uint32_t position = 0;
  };

  template <class T>
  std::span<T> allocate(std::size_t count);
  TensorId add_tensor(std::span<const Axis> axes, const OperandTraits& traits);
  void list_dimensions(TensorId a, TensorId b, Dimensions& dimensions);
  TensorId copy_for_run(TensorId source, std::size_t side, const Layout& layout,
                        Dimensions& dimensions);
  TensorId emit(TensorId a, TensorId b, const Dimensions& dimensions, const Layout& layout,
                Reduction reduction);

  std::pmr::monotonic_buffer_resource memory_{8192};
  std::vector<VariableState> variables_;
  std::uint32_t call_ = 0;
  std::vector<Tensor> tensors_;
  std::vector<TensorId> inputs_;
  std::vector<Operation> operations_;
};

}  // namespace hyperdo
