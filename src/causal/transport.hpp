#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hyperdo {

/// Solves small transportation problems by shortest augmenting paths, reusing its memory.
class Transport {
 public:
  /// The least expected cost over all joint distributions with these two margins. `costs` is
  /// row-major, and may be negative.
  double least_cost(std::span<const double> rows, std::span<const double> columns,
                    std::span<const double> costs);

 private:
  struct Column {
    double room = 0;
    double price = 0;
    double distance = 0;
    /// The shortest path arrives from `row`, which gives up its mass in the column `previous`.
    std::size_t row = 0;
    std::size_t previous = 0;
    bool is_settled = false;
  };

  /// The nearest column with room, or the number of columns if rounding has left none.
  std::size_t search(std::size_t start, std::span<const double> costs);
  /// Moves up to `mass` along the path, and returns how much.
  double augment(std::size_t start, std::size_t end, double mass);

  std::vector<Column> columns_;
  std::vector<double> flow_;
  std::vector<std::size_t> order_;
};

}  // namespace hyperdo
