#pragma once

#include <cstddef>
#include <vector>

namespace hyperdo {

/// The stride of each of `axes` in a table whose last axis is fastest.
template <class Axes, class SizeOf>
std::vector<std::size_t> row_major_strides(const Axes& axes, SizeOf size_of) {
  std::vector<std::size_t> strides(axes.size());
  std::size_t stride = 1;
  for (std::size_t i = axes.size(); i-- > 0;) {
    strides[i] = stride;
    stride *= size_of(axes[i]);
  }
  return strides;
}

/// `offsets`, from `first` on, lists the entries of a table. Adds an axis, as the fastest.
template <class Offset>
void append_axis(std::vector<Offset>& offsets, std::size_t first, std::size_t size,
                 std::size_t stride) {
  const std::size_t count = offsets.size() - first;
  offsets.resize(first + count * size);
  Offset* list = offsets.data() + first;
  for (std::size_t i = count; i-- > 0;) {
    const std::size_t base = list[i];
    for (std::size_t k = 0; k < size; ++k)
      list[i * size + k] = static_cast<Offset>(base + k * stride);
  }
}

}  // namespace hyperdo
