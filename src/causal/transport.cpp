#include "causal/transport.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hyperdo {
namespace {

/// The difference, or zero where it is only rounding.
double mass_left(double mass, double taken) {
  return mass - taken > 1e-14 * mass ? mass - taken : 0;
}

}  // namespace

double Transport::least_cost(std::span<const double> rows, std::span<const double> columns,
                             std::span<const double> costs) {
  columns_.resize(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) columns_[j] = {.room = columns[j]};
  flow_.assign(costs.size(), 0);
  // The largest row goes last, so that it bears the rounding of the two totals.
  order_.resize(rows.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::swap(order_[std::ranges::max_element(rows) - rows.begin()], order_.back());
  for (const std::size_t row : order_) {
    for (double mass = rows[row]; mass > 0;) {
      const std::size_t end = search(row, costs);
      if (end == columns.size()) break;
      mass = mass_left(mass, augment(row, end, mass));
    }
  }
  return std::inner_product(flow_.begin(), flow_.end(), costs.begin(), 0.0);
}

std::size_t Transport::search(std::size_t start, std::span<const double> costs) {
  const std::size_t width = columns_.size();
  const auto reduced = [&](std::size_t i, std::size_t j) {
    return costs[i * width + j] - columns_[j].price;
  };
  const auto leave = [&](std::size_t row, std::size_t previous, double distance) {
    for (std::size_t j = 0; j < width; ++j) {
      Column& column = columns_[j];
      if (column.is_settled || distance + reduced(row, j) >= column.distance) continue;
      column = {column.room, column.price, distance + reduced(row, j), row, previous};
    }
  };
  for (Column& column : columns_) column = {column.room, column.price, HUGE_VAL};
  leave(start, width, 0);
  for (std::size_t settled = 0; settled < width; ++settled) {
    const auto nearest = std::ranges::min_element(
        columns_, {}, [](const Column& c) { return c.is_settled ? HUGE_VAL : c.distance; });
    const auto j = static_cast<std::size_t>(nearest - columns_.begin());
    if (nearest->room > 0) {
      for (Column& column : columns_) {
        if (column.is_settled) column.price += column.distance - nearest->distance;
      }
      return j;
    }
    nearest->is_settled = true;
    for (std::size_t i = 0; i < order_.size(); ++i) {
      if (i != start && flow_[i * width + j] > 0) leave(i, j, nearest->distance - reduced(i, j));
    }
  }
  return width;
}

double Transport::augment(std::size_t start, std::size_t end, double mass) {
  const auto flow = [&](std::size_t via, std::size_t column) -> double& {
    return flow_[columns_[via].row * columns_.size() + column];
  };
  double moved = std::min(mass, columns_[end].room);
  for (std::size_t j = end; columns_[j].row != start; j = columns_[j].previous) {
    moved = std::min(moved, flow(j, columns_[j].previous));
  }
  columns_[end].room = mass_left(columns_[end].room, moved);
  for (std::size_t j = end;; j = columns_[j].previous) {
    flow(j, j) += moved;
    if (columns_[j].row == start) return moved;
    double& given_up = flow(j, columns_[j].previous);
    given_up = mass_left(given_up, moved);
  }
}

}  // namespace hyperdo
