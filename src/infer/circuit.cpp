#include "infer/circuit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace hyperdo {
namespace {

constexpr double kFewestToVectorise = 100;  // Cycles.
constexpr double kCachedEntries = 4096;

/// An insertion sort: there are few dimensions, and they are mostly in order already.
void sort_by_rank(Dimensions& dimensions) {
  for (std::size_t i = 1; i < dimensions.size(); ++i) {
    for (std::size_t j = i; j > 0 && dimensions[j].rank < dimensions[j - 1].rank; --j) {
      std::swap(dimensions[j], dimensions[j - 1]);
    }
  }
}

Layout scalar_layout(const Dimensions& dimensions) {
  double outputs = 1;
  double terms = 1;
  for (const Dimension& d : dimensions) (d.is_kept ? outputs : terms) *= d.size;
  Layout layout;
  layout.cycles = scalar_cycles(outputs, terms);
  return layout;
}

bool in_run(const Layout& layout, std::size_t position) {
  return std::find(layout.axes.begin(), layout.axes.end(), position) != layout.axes.end();
}

}  // namespace

std::uint32_t Tensor::stride_of(std::uint32_t variable) const {
  const auto axis = std::ranges::find(axes, variable, &Axis::variable);
  return axis == axes.end() ? 0 : axis->stride;
}

Circuit::Circuit(std::size_t variable_count) : variables_(variable_count + 1) {
  variables_.back().rank = std::numeric_limits<std::uint32_t>::max();
  input({}, 1, false);
}

template <class T>
std::span<T> Circuit::allocate(std::size_t count) {
  return {static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T))), count};
}

TensorId Circuit::add_tensor(std::span<const Axis> axes, const OperandTraits& traits) {
  const auto id = static_cast<TensorId>(tensors_.size());
  tensors_.push_back({axes, traits, id});
  return id;
}

TensorId Circuit::input(std::span<const Axis> axes, double density, bool varies) {
  const std::span<Axis> stored = allocate<Axis>(axes.size());
  std::ranges::copy(axes, stored.begin());
  double entries = 1;
  for (const Axis& axis : axes) entries *= axis.size;
  return inputs_.emplace_back(add_tensor(stored, {entries, density, varies}));
}

TensorId Circuit::reciprocal(TensorId tensor) {
  if (std::ranges::binary_search(inputs_, tensor)) {
    // A slice of a table has gaps, which a copy closes.
    Dimensions dimensions;
    list_dimensions(tensor, kOne, dimensions);
    for (Dimension& dimension : dimensions) dimension.is_kept = true;
    tensor = emit(tensor, kOne, dimensions, scalar_layout(dimensions), Reduction::kSum);
  }
  const Tensor source = tensors_[tensor];
  const TensorId out = add_tensor(source.axes, source.traits);
  operations_.push_back(
      {tensor, kOne, out, Arithmetic::kReciprocal, {}, {}, {}, 4 * source.traits.entries});
  return out;
}

TensorId Circuit::add(TensorId a, TensorId b) {
  Dimensions dimensions;
  list_dimensions(a, b, dimensions);
  for (Dimension& dimension : dimensions) dimension.is_kept = true;
  const TensorId out = emit(a, b, dimensions, scalar_layout(dimensions), Reduction::kSum);
  operations_.back().arithmetic = Arithmetic::kAddition;
  tensors_[out].traits.density = std::max(tensors_[a].traits.density, tensors_[b].traits.density);
  return out;
}

void Circuit::list_dimensions(TensorId a, TensorId b, Dimensions& dimensions) {
  for (const std::size_t side : {0, 1}) {
    for (const Axis& axis : tensors_[side == 0 ? a : b].axes) {
      VariableState& state = variables_[axis.variable];
      if (state.position >= dimensions.size() ||
          dimensions[state.position].variable != axis.variable) {
        state.position = static_cast<std::uint32_t>(dimensions.size());
        dimensions.push_back({axis.variable, axis.size, {}, state.rank, state.kept_in == call_});
      }
      dimensions[state.position].strides[side] = axis.stride;
    }
  }
  sort_by_rank(dimensions);
}

TensorId Circuit::contract(TensorId a, TensorId b, std::span<const std::uint32_t> kept,
                           Reduction reduction) {
  ++call_;
  variables_.back().kept_in = call_;
  for (const std::uint32_t variable : kept) variables_[variable].kept_in = call_;
  if (a == kOne) std::swap(a, b);
  const auto is_kept = [&](const Axis& axis) { return variables_[axis.variable].kept_in == call_; };
  if (b == kOne && std::ranges::all_of(tensors_[a].axes, is_kept)) return a;

  std::array<TensorId, 2> operands{tensors_[a].latest, tensors_[b].latest};
  const std::array traits{tensors_[a].traits, tensors_[b].traits};
  Dimensions dimensions;
  list_dimensions(operands[0], operands[1], dimensions);
  Layout layout = scalar_layout(dimensions);
  if (layout.cycles > kFewestToVectorise &&
      std::max(traits[0].entries, traits[1].entries) <= kMostEntries) {
    layout = choose_layout(dimensions, traits);
  }
  for (const std::size_t side : {0, 1}) {
    if (layout.copies[side])
      operands[side] = copy_for_run(operands[side], side, layout, dimensions);
  }
  TensorId out = emit(operands[0], operands[1], dimensions, layout, reduction);
  if (layout.run == Run::kNone || std::ranges::all_of(tensors_[out].axes, is_kept)) return out;

  dimensions.clear();
  list_dimensions(out, kOne, dimensions);
  return emit(out, kOne, dimensions, scalar_layout(dimensions), reduction);
}

/// Copies an operand with the run as its fastest axes, repeating it along those that it lacks, and
/// points `dimensions` at the copy.
TensorId Circuit::copy_for_run(TensorId source, std::size_t side, const Layout& layout,
                               Dimensions& dimensions) {
  Dimensions order;
  const auto append = [&](const Dimension& d) {
    order.push_back({d.variable, d.size, {d.strides[side], 0}, d.rank, true});
  };
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    if (dimensions[i].strides[side] != 0 && !in_run(layout, i)) append(dimensions[i]);
  }
  if (tensors_[source].traits.entries > kCachedEntries) {
    // In the source's order, consecutive runs read the same cache lines.
    std::sort(order.begin(), order.end(),
              [](const Dimension& x, const Dimension& y) { return x.strides[0] > y.strides[0]; });
  }
  for (std::size_t i = layout.axes.size(); i-- > 0;) append(dimensions[layout.axes[i]]);

  const TensorId copy = emit(source, kOne, order, {}, Reduction::kSum);
  if (order.size() == tensors_[source].axes.size()) tensors_[source].latest = copy;
  for (Dimension& d : dimensions) d.strides[side] = tensors_[copy].stride_of(d.variable);
  return copy;
}

TensorId Circuit::emit(TensorId a, TensorId b, const Dimensions& dimensions, const Layout& layout,
                       Reduction reduction) {
  if (layout.lead == 1) std::swap(a, b);
  const OperandTraits of_a = tensors_[a].traits;
  const OperandTraits of_b = tensors_[b].traits;
  // Rows fill the list from the front, and terms from the back.
  const std::span<LoopAxis> loop_axes = allocate<LoopAxis>(dimensions.size() - layout.axes.size());
  const std::span<Axis> axes = allocate<Axis>(dimensions.size());
  std::size_t row_axes = 0;
  std::size_t term_axes = 0;
  double terms = 1;

  // Rows that differ only in b reuse the same part of a, so a large a has them fastest.
  const bool reuses = layout.run != Run::kNone && of_a.entries > kCachedEntries;
  for (const bool late : {false, true}) {
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
      const Dimension& d = dimensions[i];
      if ((reuses && d.strides[layout.lead] == 0) != late || in_run(layout, i)) continue;
      const LoopAxis axis{d.size, offset_pair(d.strides[layout.lead], d.strides[1 - layout.lead])};
      if (d.is_kept) {
        axes[row_axes] = {d.variable, d.size, 0};
        loop_axes[row_axes++] = axis;
      } else {
        loop_axes[loop_axes.size() - ++term_axes] = axis;
        terms *= d.size;
      }
    }
    if (!reuses) break;
  }

  Loop loop{.run = layout.run, .reduction = reduction, .skips_zeros = layout.skips_zeros};
  std::size_t out_axes = row_axes;
  for (std::size_t i = layout.axes.size(); i-- > 0;) {
    const Dimension& d = dimensions[layout.axes[i]];
    loop.width *= d.size;
    if (layout.run != Run::kReduced) axes[out_axes++] = {d.variable, d.size, 0};
  }
  double entries = 1;
  for (std::size_t i = out_axes; i-- > 0;) {
    axes[i].stride = static_cast<std::uint32_t>(std::min(entries, kMostEntries));
    entries *= axes[i].size;
  }
  if (layout.run == Run::kReduced) terms *= loop.width;
  const double density = std::min(1.0, of_a.density * of_b.density * terms);
  const TensorId out =
      add_tensor(axes.first(out_axes), {entries, density, of_a.varies || of_b.varies});
  operations_.push_back({a, b, out, Arithmetic::kProduct, loop, loop_axes.first(row_axes),
                         loop_axes.last(term_axes), layout.cycles});
  return out;
}

}  // namespace hyperdo
