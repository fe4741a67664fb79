#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace hyperdo {

/// A sequence of short lists in one allocation.
template <class T>
class Lists {
 public:
  /// Sorts values into `count` lists. `visit(add)` is called twice, and must make the same calls
  /// `add(list, value)` both times.
  template <class Visit>
  static Lists grouped(std::size_t count, Visit visit) {
    Lists lists;
    lists.starts_.assign(count + 2, 0);
    visit([&](std::size_t list, const T&) { ++lists.starts_[list + 2]; });
    std::partial_sum(lists.starts_.begin(), lists.starts_.end(), lists.starts_.begin());
    lists.values_.resize(lists.starts_.back());
    visit([&](std::size_t list, const T& value) {
      lists.values_[lists.starts_[list + 1]++] = value;
    });
    lists.starts_.pop_back();
    return lists;
  }

  void push_back(std::span<const T> list) {
    values_.insert(values_.end(), list.begin(), list.end());
    starts_.push_back(values_.size());
  }

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const T> operator[](std::size_t list) const {
    return {values_.data() + starts_[list], values_.data() + starts_[list + 1]};
  }
  /// All the lists, end to end.
  std::span<const T> values() const { return values_; }

 private:
  std::vector<T> values_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace hyperdo
