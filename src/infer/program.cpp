#include "infer/program.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "table/strides.hpp"

namespace hyperdo {
namespace {

constexpr double kStepCycles = 30;

/// Hands out ranges of an arena, and takes them back. Sizes are doubles, which cannot wrap around.
class ArenaMap {
 public:
  double size() const { return end_; }

  double take(double entries) {
    if (entries < kSmall) return std::exchange(end_, end_ + entries);
    entries = aligned(entries);
    auto best = holes_.end();
    const auto searched = static_cast<std::ptrdiff_t>(std::min(holes_.size(), kMostSearched));
    for (auto hole = holes_.end() - searched; hole != holes_.end(); ++hole) {
      if (hole->size >= entries && (best == holes_.end() || hole->size < best->size)) best = hole;
    }
    if (best != holes_.end()) {
      const double start = std::exchange(best->start, best->start + entries);
      best->size -= entries;
      if (best->size == 0) holes_.erase(best);
      return start;
    }
    if (!holes_.empty() && holes_.back().start + holes_.back().size == end_) {
      end_ = holes_.back().start;
      holes_.pop_back();
    }
    end_ = aligned(end_) + entries;
    return end_ - entries;
  }

  void give_back(double start, double entries) {
    if (entries < kSmall) return;
    auto hole = holes_.insert(std::ranges::lower_bound(holes_, start, {}, &Hole::start),
                              {start, aligned(entries)});
    if (hole != holes_.begin() && touches_next(hole - 1)) hole = join_next(hole - 1);
    if (touches_next(hole)) join_next(hole);
  }

 private:
  static constexpr double kSmall = 64;  // Smaller tables are not worth tracking.
  static constexpr std::size_t kMostSearched = 64;
  struct Hole {
    double start;
    double size;
  };
  using Position = std::vector<Hole>::iterator;

  static double aligned(double entries) { return 8 * std::ceil(entries / 8); }
  bool touches_next(Position hole) {
    return hole + 1 != holes_.end() && hole->start + hole->size == hole[1].start;
  }
  Position join_next(Position hole) {
    hole->size += hole[1].size;
    return holes_.erase(hole + 1) - 1;
  }

  std::vector<Hole> holes_;
  double end_ = 0;
};

double count_of(std::span<const LoopAxis> axes) {
  double count = 1;
  for (const LoopAxis& axis : axes) count *= axis.size;
  return count;
}

/// How many of the slowest row axes make blocks, so that both lists of offsets are short.
std::size_t block_axes(std::span<const LoopAxis> rows) {
  const double all = count_of(rows);
  std::size_t slow = rows.size();
  for (double fast = 1; slow > 0 && (fast < 64 || fast * fast < all);) fast *= rows[--slow].size;
  return slow;
}

/// Appends the offsets of all settings of `axes` to `offsets`, whose capacity must hold them.
std::span<const OffsetPair> append_offsets(std::vector<OffsetPair>& offsets,
                                           std::span<const LoopAxis> axes) {
  static constexpr OffsetPair kOrigin = 0;
  if (axes.empty()) return {&kOrigin, 1};
  const std::size_t first = offsets.size();
  offsets.push_back(0);
  for (const LoopAxis& axis : axes) append_axis(offsets, first, axis.size, axis.strides);
  return std::span(offsets).subspan(first);
}

/// The operations that `outputs` depend on, with those that do not vary first.
std::vector<const Operation*> needed_operations(const Circuit& circuit,
                                                std::span<const TensorId> outputs) {
  std::vector<std::uint8_t> needed(circuit.tensor_count());
  for (const TensorId output : outputs) needed[output] = 1;
  const auto all = circuit.operations();
  for (auto operation = all.rbegin(); operation != all.rend(); ++operation) {
    if (needed[operation->out] != 0) needed[operation->a] = needed[operation->b] = 1;
  }
  std::vector<const Operation*> kept;
  kept.reserve(all.size());
  for (const bool varies : {false, true}) {
    for (const Operation& operation : all) {
      if (needed[operation.out] != 0 && circuit[operation.out].traits.varies == varies) {
        kept.push_back(&operation);
      }
    }
  }
  return kept;
}

/// Gives each operation's table a place, which is reused after the table's last use. Returns the
/// arena's size.
double place_tables(const Circuit& circuit, std::span<const Operation* const> operations,
                    std::span<const TensorId> outputs, std::vector<double>& places) {
  constexpr auto kNever = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> last_use(circuit.tensor_count());
  for (std::uint32_t i = 0; i < operations.size(); ++i) {
    const bool varies = circuit[operations[i]->out].traits.varies;
    for (const TensorId operand : {operations[i]->a, operations[i]->b}) {
      last_use[operand] = varies && !circuit[operand].traits.varies ? kNever : i;
    }
  }
  for (const auto& lasting : {outputs, circuit.inputs()}) {
    for (const TensorId tensor : lasting) last_use[tensor] = kNever;
  }
  ArenaMap arena;
  places.resize(circuit.tensor_count());
  for (std::uint32_t i = 0; i < operations.size(); ++i) {
    places[operations[i]->out] = arena.take(circuit[operations[i]->out].traits.entries);
    for (const TensorId operand : {operations[i]->a, operations[i]->b}) {
      if (last_use[operand] != i) continue;
      arena.give_back(places[operand], circuit[operand].traits.entries);
      last_use[operand] = kNever;
    }
  }
  return arena.size();
}

Step compile(const Operation& operation, const Tensor& out, std::vector<OffsetPair>& offsets) {
  const std::size_t slow = block_axes(operation.rows);
  const auto blocks = append_offsets(offsets, operation.rows.first(slow));
  const auto rows = append_offsets(offsets, operation.rows.subspan(slow));
  const auto terms = append_offsets(offsets, operation.terms);
  Loop loop = operation.loop;
  loop.rows = rows.data();
  loop.terms = terms.data();
  loop.term_count = static_cast<std::uint32_t>(terms.size());
  return {kernel_for(loop),
          loop,
          blocks.data(),
          static_cast<std::uint32_t>(blocks.size()),
          operation.arithmetic == Arithmetic::kReciprocal
              ? static_cast<std::uint32_t>(out.traits.entries)
              : static_cast<std::uint32_t>(rows.size()),
          operation.a,
          operation.b,
          operation.out,
          operation.arithmetic,
          static_cast<float>(kStepCycles + operation.cycles)};
}

}  // namespace

Program::Program(const Circuit& circuit, std::span<const TensorId> outputs, double memory_limit)
    : tensor_count(circuit.tensor_count()) {
  const std::vector<const Operation*> operations = needed_operations(circuit, outputs);
  double offset_count = 0;
  for (const Operation* operation : operations) {
    const OperandTraits& out = circuit[operation->out].traits;
    const double blocks = count_of(operation->rows.first(block_axes(operation->rows)));
    const double rows = count_of(operation->rows);
    const double terms = count_of(operation->terms);
    offset_count += blocks + rows / blocks + terms;
    cost.operations += operation->arithmetic == Arithmetic::kReciprocal
                           ? out.entries
                           : rows * terms * operation->loop.width;
    cost.largest_table = std::max({cost.largest_table, out.entries, terms});
    cycles += kStepCycles + operation->cycles;
    varying_cycles += out.varies ? kStepCycles + operation->cycles : 0;
    first_varying += out.varies ? 0 : 1;
  }
  std::vector<double> tensor_places;
  const double arena = place_tables(circuit, operations, outputs, tensor_places);
  cost.bytes = sizeof(double) * arena + sizeof(OffsetPair) * offset_count;
  if (!is_addressable() || cost.bytes > memory_limit) return;

  arena_entries = static_cast<std::size_t>(arena);
  offsets.reserve(static_cast<std::size_t>(offset_count));
  steps.reserve(operations.size());
  places.reserve(operations.size());
  for (const Operation* operation : operations) {
    steps.push_back(compile(*operation, circuit[operation->out], offsets));
    places.push_back(static_cast<std::size_t>(tensor_places[operation->out]));
  }
  inputs.reserve(circuit.inputs().size());
  for (const TensorId input : circuit.inputs()) {
    std::uint32_t extent = 1;
    for (const Axis& axis : circuit[input].axes) extent += (axis.size - 1) * axis.stride;
    inputs.push_back({input, extent});
    input_entries += extent;
  }
}

}  // namespace hyperdo
