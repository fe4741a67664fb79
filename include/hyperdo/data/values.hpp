#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace hyperdo {

/// A column of numbers that may stay in its source's memory, as copying a table can take longer
/// than fitting it.
class Values {
 public:
  using value_type = double;
  using const_iterator = const double*;

  Values() = default;
  Values(std::vector<double> own) : own_(std::move(own)) {}
  /// `owner` keeps the cells alive.
  Values(std::span<const double> cells, std::shared_ptr<const void> owner)
      : lent_(cells), owner_(std::move(owner)) {}

  const double* data() const { return owner_ ? lent_.data() : own_.data(); }
  std::size_t size() const { return owner_ ? lent_.size() : own_.size(); }
  bool empty() const { return size() == 0; }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size(); }
  double operator[](std::size_t row) const { return owner_ ? lent_[row] : own_[row]; }

  /// To change them. Lent cells are copied first.
  std::vector<double>& own() {
    if (owner_) *this = std::vector(lent_.begin(), lent_.end());
    return own_;
  }

 private:
  std::vector<double> own_;
  std::span<const double> lent_;
  std::shared_ptr<const void> owner_;
};

}  // namespace hyperdo
