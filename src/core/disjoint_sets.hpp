#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace hyperdo {

/// The numbers below a count, in sets that can be joined.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : earlier_(count) {
    std::iota(earlier_.begin(), earlier_.end(), 0);
  }

  /// The least member of the set that holds `member`.
  std::size_t first(std::size_t member) {
    while (earlier_[member] != member) member = earlier_[member] = earlier_[earlier_[member]];
    return member;
  }

  void join(std::size_t a, std::size_t b) {
    a = first(a);
    b = first(b);
    earlier_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::size_t> earlier_;
};

}  // namespace hyperdo
