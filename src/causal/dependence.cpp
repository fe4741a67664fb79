#include "causal/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace hyperdo {
namespace {

/// Below this a double starts to lose digits, so a relative gap would be noise.
constexpr double kLeastComparable = 1e-290;

std::size_t stride_of(const JointTable& margin, std::size_t axis) {
  return std::accumulate(margin.sizes.begin() + axis + 1, margin.sizes.end(), std::size_t{1},
                         std::multiplies());
}

/// Measures two-way tables that lie in a larger one.
class TwoWay {
 public:
  TwoWay(const JointTable& margin, std::size_t first, std::size_t second)
      : row_stride_(stride_of(margin, first)),
        column_stride_(stride_of(margin, second)),
        rows_(margin.sizes[first]),
        columns_(margin.sizes[second]) {}

  void measure(const double* corner) {
    std::ranges::fill(columns_, 0);
    double total = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      double sum = 0;
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        sum += cell(corner, i, j);
        columns_[j] += cell(corner, i, j);
      }
      rows_[i] = sum;
      total += sum;
    }
    if (total == 0) return;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double share = rows_[i] / total;
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        compare(cell(corner, i, j), share * columns_[j]);
      }
    }
  }
  double largest_gap() const { return largest_gap_; }

 private:
  double cell(const double* corner, std::size_t row, std::size_t column) const {
    return corner[row * row_stride_ + column * column_stride_];
  }
  void compare(double joint, double product) {
    const double larger = std::max(joint, product);
    const double gap = std::abs(joint - product);
    if (gap > largest_gap_ * larger && larger > kLeastComparable) largest_gap_ = gap / larger;
  }

  std::size_t row_stride_;
  std::size_t column_stride_;
  std::vector<double> rows_;
  std::vector<double> columns_;
  double largest_gap_ = 0;
};

}  // namespace

JointTable summed_over(const JointTable& margin, std::size_t axis) {
  const std::size_t size = margin.sizes[axis];
  const std::size_t stride = stride_of(margin, axis);
  JointTable sum{margin.sizes, std::vector<double>(margin.probabilities.size() / size)};
  sum.sizes.erase(sum.sizes.begin() + axis);
  for (std::size_t run = 0; run * stride < margin.probabilities.size(); ++run) {
    double* into = sum.probabilities.data() + run / size * stride;
    for (std::size_t i = 0; i < stride; ++i) into[i] += margin.probabilities[run * stride + i];
  }
  return sum;
}

double dependence(const JointTable& margin, std::size_t first, std::size_t second) {
  const std::size_t outer = stride_of(margin, first);
  const std::size_t inner = stride_of(margin, second);
  TwoWay table(margin, first, second);
  for (std::size_t i = 0; i < margin.probabilities.size(); i += outer * margin.sizes[first]) {
    for (std::size_t j = 0; j < outer; j += inner * margin.sizes[second]) {
      for (std::size_t k = 0; k < inner; ++k) table.measure(&margin.probabilities[i + j + k]);
    }
  }
  return table.largest_gap();
}

}  // namespace hyperdo
