#include "infer/workspace.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <mutex>
#include <type_traits>
#include <utility>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo {
namespace {

constexpr double kParallelCycles = 6e4;
constexpr double kCyclesBetweenReports = 2e7;

/// Whether this thread's arithmetic has stayed in the range of doubles since the last call. With
/// non-negative numbers nothing cancels, so results are otherwise right to rounding.
bool stayed_in_range() {
  constexpr int kFlags = FE_UNDERFLOW | FE_OVERFLOW;
  if (std::fetestexcept(kFlags) == 0) return true;
  std::feclearexcept(kFlags);
  return false;
}

/// Brings the largest entry near one, and returns the power of two that was taken out.
int rescale(std::span<double> table, double largest) {
  if (largest == 0 || !std::isfinite(largest)) return 0;
  const int exponent = std::clamp(std::ilogb(largest), -1000, 1000);
  const double factor = std::ldexp(1.0, -exponent);
  for (double& entry : table) entry *= factor;
  return exponent;
}

/// Computes the step's rows [first, last), and returns the largest output if they are doubles.
template <class Number>
double run_rows(const Step& step, const Number* a, const Number* b, Number* out, std::size_t first,
                std::size_t last) {
  double largest = 0;
  if (step.arithmetic == Arithmetic::kReciprocal) {
    for (std::size_t i = first; i < last; ++i) {
      out[i] = Number() < a[i] ? Number(1) / a[i] : Number();
      if constexpr (std::is_same_v<Number, double>) largest = std::max(largest, out[i]);
    }
    return largest;
  }
  for (std::size_t block = first / step.rows_per_block; first < last; ++block) {
    const std::size_t start = block * step.rows_per_block;
    const std::size_t end = std::min(last, start + step.rows_per_block);
    const Number* x = a + in_a(step.blocks[block]);
    const Number* y = b + in_b(step.blocks[block]);
    Number* z = out + start * step.loop.outputs_per_row();
    if constexpr (std::is_same_v<Number, double>) {
      largest = std::max(largest, step.kernel(step.loop, x, y, z, first - start, end - start));
    } else {
      run_plainly(step.loop, x, y, z, first - start, end - start);
    }
    first = end;
  }
  return largest;
}

/// Checks the range before the report, since a listener's own arithmetic may set or clear the
/// flags.
template <class Number>
bool report_in_range(Reporter& reporter, double fraction) {
  if (std::is_same_v<Number, double> && !stayed_in_range()) return false;
  reporter.report(fraction);
  stayed_in_range();
  return true;
}

}  // namespace

template <class Number>
Workspace<Number>::Workspace(const Program& program)
    : program_(program),
      arena_(allocate(program.arena_entries * sizeof(Number))),
      slots_(program.tensor_count) {
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    slots_[program.steps[i].out].table = static_cast<Number*>(arena_.get()) + program.places[i];
  }
}

template <class Number>
void Workspace<Number>::bind(std::span<const double* const> inputs) {
  if constexpr (std::is_same_v<Number, double>) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      slots_[program_.inputs[i].tensor].table = const_cast<double*>(inputs[i]);  // Only read.
    }
  } else {
    converted_inputs_.clear();
    converted_inputs_.reserve(program_.input_entries);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      for (const double value : std::span(inputs[i], program_.inputs[i].extent)) {
        converted_inputs_.emplace_back(value);
      }
    }
    Number* next = converted_inputs_.data();
    for (const auto& [tensor, extent] : program_.inputs) {
      slots_[tensor].table = std::exchange(next, next + extent);
    }
  }
}

/// Brings both operands to the larger power of two. Returns the largest output if they are doubles.
template <class Number>
double Workspace<Number>::add(const Step& step) {
  const Slot a = slots_[step.a];
  const Slot b = slots_[step.b];
  const std::int64_t exponent = slots_[step.out].exponent = std::max(a.exponent, b.exponent);
  if (exponent - std::min(a.exponent, b.exponent) > 1000) std::feraiseexcept(FE_UNDERFLOW);
  const auto scale_a = static_cast<Number>(Wide(1, a.exponent - exponent));
  const auto scale_b = static_cast<Number>(Wide(1, b.exponent - exponent));
  Number* out = slots_[step.out].table;
  double largest = 0;
  for (const OffsetPair block : std::span(step.blocks, step.block_count)) {
    for (const OffsetPair row : std::span(step.loop.rows, step.rows_per_block)) {
      const Number sum =
          scale_a * a.table[in_a(block + row)] + scale_b * b.table[in_b(block + row)];
      if constexpr (std::is_same_v<Number, double>) largest = std::max(largest, sum);
      *out++ = sum;
    }
  }
  return largest;
}

/// Runs a step on all threads, a slab at a time so that it can be interrupted.
template <class Number>
bool Workspace<Number>::run_large(const Step& step, double& largest, Reporter& reporter,
                                  double done, double total) {
  const std::size_t rows = step.row_count();
  const double row_cycles = step.cycles / static_cast<double>(rows);
  const auto rows_in = [&](double cycles) {
    return static_cast<std::size_t>(cycles / row_cycles) + 1;
  };
  const std::size_t slab = std::max(rows_in(kCyclesBetweenReports), threads());
  const std::size_t grain = rows_in(kParallelCycles / 4);
  std::mutex mutex;
  bool in_range = true;
  for (std::size_t start = 0; start < rows && in_range; start += slab) {
    const double fraction = (done + row_cycles * static_cast<double>(start)) / total;
    if (!report_in_range<Number>(reporter, fraction)) return false;
    const std::size_t end = std::min(rows, start + slab);
    parallel_for((end - start + grain - 1) / grain, [&](std::size_t first, std::size_t last) {
      stayed_in_range();
      const double here = run_rows(step, table(step.a), table(step.b), slots_[step.out].table,
                                   start + first * grain, std::min(end, start + last * grain));
      const bool stayed = stayed_in_range() || std::is_same_v<Number, Wide>;
      const std::scoped_lock lock(mutex);
      largest = std::max(largest, here);
      in_range = in_range && stayed;
    });
  }
  return in_range;
}

template <class Number>
bool Workspace<Number>::run(std::span<const double* const> inputs, const Progress& progress) {
  constexpr bool kDoubles = std::is_same_v<Number, double>;
  bind(inputs);
  const auto steps = std::span(program_.steps).subspan(has_constants_ ? program_.first_varying : 0);
  const double total = has_constants_ ? program_.varying_cycles : program_.cycles;
  Reporter reporter(progress, kDoubles ? "computing" : "computing in a wider range");
  double done = 0;
  double next_report = kCyclesBetweenReports;
  stayed_in_range();
  for (const Step& step : steps) {
    const Slot a = slots_[step.a];
    const Slot b = slots_[step.b];
    Slot& out = slots_[step.out];
    double largest = 0;
    const bool is_reciprocal = step.arithmetic == Arithmetic::kReciprocal;
    out.exponent = is_reciprocal ? -a.exponent : a.exponent + b.exponent;
    if (step.arithmetic == Arithmetic::kAddition) {
      largest = add(step);
    } else if (step.cycles >= kParallelCycles) {
      if (!run_large(step, largest, reporter, done, total)) return false;
    } else if (!kDoubles || step.block_count > 1 || is_reciprocal) {
      largest = run_rows(step, a.table, b.table, out.table, 0, step.row_count());
    } else if constexpr (kDoubles) {
      largest = step.kernel(step.loop, a.table, b.table, out.table, 0, step.rows_per_block);
    }
    if constexpr (kDoubles) {
      if (largest < 0x1p-64 || largest > 0x1p64) {
        out.exponent += rescale({out.table, step.output_count()}, largest);
      }
    }
    done += step.cycles;
    if (done > next_report) {
      if (!report_in_range<Number>(reporter, std::min(1.0, done / total))) return false;
      next_report = done + kCyclesBetweenReports;
    }
  }
  if (kDoubles && !stayed_in_range()) return false;
  has_constants_ = true;
  return true;
}

template <class Number>
Wide Workspace<Number>::entry(TensorId tensor, std::size_t offset) const {
  if constexpr (std::is_same_v<Number, double>) {
    return Wide(table(tensor)[offset], slots_[tensor].exponent);
  } else {
    return table(tensor)[offset];
  }
}

template class Workspace<double>;
template class Workspace<Wide>;

}  // namespace hyperdo
