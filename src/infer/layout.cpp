#include "infer/layout.hpp"

#include <algorithm>
#include <cmath>

namespace hyperdo {
namespace {

constexpr double kLoopStepCycles = 60;
constexpr double kWidest = 512;  // A few runs of this width fit in the first cache.

class LayoutSearch {
 public:
  LayoutSearch(const Dimensions& dimensions, const std::array<OperandTraits, 2>& operands)
      : dimensions_(dimensions), operands_(operands) {
    for (const Dimension& dimension : dimensions) {
      (dimension.is_kept ? outputs_ : terms_) *= dimension.size;
    }
    best_.cycles = scalar_cycles(outputs_, terms_);
    largest_ = std::max({4096.0, outputs_, operands[0].entries, operands[1].entries});
  }

  const Layout& best() const { return best_; }

  /// Tries each run that the operand `lead` already holds.
  void try_in_place(std::size_t lead) {
    start(lead);
    while (width_ < kWidest) {
      const auto next = std::ranges::find_if(
          dimensions_, [&](const Dimension& d) { return d.strides[lead] == width_; });
      if (next == dimensions_.end()) return;
      extend(next - dimensions_.begin());
      consider();
    }
  }

  /// Tries a run of the highest-ranking dimensions of one kind, wherever they now are.
  void try_gathering(std::size_t lead, bool shared, bool kept) {
    start(lead);
    for (std::size_t i = dimensions_.size(); i-- > 0 && width_ < kWidest / 2;) {
      const Dimension& d = dimensions_[i];
      if (d.strides[lead] != 0 && (d.strides[1 - lead] != 0) == shared && d.is_kept == kept) {
        extend(i);
      }
    }
    consider();
  }

 private:
  void start(std::size_t lead) {
    trial_.lead = lead;
    trial_.axes.clear();
    trial_.copies = {};
    width_ = kept_width_ = other_width_ = 1;
  }

  void extend(std::size_t position) {
    const Dimension& dimension = dimensions_[position];
    trial_.axes.push_back(static_cast<std::uint8_t>(position));
    for (const std::size_t side : {0, 1}) trial_.copies[side] |= dimension.strides[side] != width_;
    width_ *= dimension.size;
    if (dimension.is_kept) kept_width_ *= dimension.size;
    if (dimension.strides[1 - trial_.lead] != 0) other_width_ *= dimension.size;
  }

  double copy_cycles(std::size_t side, double entries) const {
    const bool made_once = !operands_[side].varies && operands_[1 - side].varies;
    return (kLoopStepCycles + 1.5 * entries) * (made_once ? 0.3 : 1);
  }

  void consider() {
    if (width_ < kNarrowestRun) return;
    const std::size_t other = 1 - trial_.lead;
    const bool scaled = other_width_ == 1;
    const Run run = scaled ? Run::kScaled : kept_width_ == 1 ? Run::kReduced : Run::kPaired;
    const double rows = outputs_ / kept_width_;
    const double terms = terms_ * kept_width_ / width_;
    const double vectors = std::ceil(width_ / 4);

    double cycles = 10;
    bool skips_zeros = false;
    if (run == Run::kReduced) {
      cycles += rows * (10 + terms * (2 + 1.3 * vectors));
    } else {
      double per_term = std::max(1 + vectors * (scaled ? 0.7 : 1.2), terms > 8 ? 3.5 : 0);
      const double sparse_per_term = 1.3 + 12 / terms + per_term * operands_[other].density;
      skips_zeros = scaled && sparse_per_term < per_term;
      if (skips_zeros) per_term = sparse_per_term;
      cycles += rows * (5 + vectors + terms * per_term);
      if (kept_width_ != width_) {
        if (rows * width_ > largest_ / 2) return;
        cycles += kLoopStepCycles + scalar_cycles(outputs_, width_ / kept_width_);
      }
    }
    const bool copies_other = !scaled && trial_.copies[other];
    if (copies_other) {
      const double entries = operands_[other].entries * width_ / other_width_;
      if (entries > largest_) return;
      cycles += copy_cycles(other, entries);
    }
    if (trial_.copies[trial_.lead]) {
      cycles += copy_cycles(trial_.lead, operands_[trial_.lead].entries);
    }
    if (cycles >= best_.cycles) return;
    best_ = trial_;
    best_.run = run;
    best_.copies[other] = copies_other;
    best_.skips_zeros = skips_zeros;
    best_.cycles = cycles;
  }

  const Dimensions& dimensions_;
  std::array<OperandTraits, 2> operands_;
  double outputs_ = 1;
  double terms_ = 1;
  double largest_;  // No helper table may be larger, so that no clique is ever stored.
  Layout best_;
  Layout trial_;
  double width_ = 1;
  double kept_width_ = 1;
  double other_width_ = 1;  // Of the run's dimensions that the other operand has.
};

}  // namespace

Layout choose_layout(const Dimensions& dimensions, const std::array<OperandTraits, 2>& operands) {
  LayoutSearch search(dimensions, operands);
  for (const std::size_t lead : {0, 1}) search.try_in_place(lead);
  if (search.best().cycles > 4 * kLoopStepCycles) {
    for (const std::size_t lead : {0, 1}) search.try_gathering(lead, false, true);
    for (const bool kept : {false, true}) search.try_gathering(0, true, kept);
  }
  return search.best();
}

}  // namespace hyperdo
