#include "infer/gaussian_saddle.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hyperdo {

NoisyCauses::NoisyCauses(const GaussianSystem& system) : system_(system) {
  for (const GaussianSystem::Block& block : system.blocks()) {
    if (!block.is_exact) continue;
    Combination own;
    add(own, 1 / system.diagonal(block.first), slopes(block.first));
    exact_.emplace(block.first, std::move(own));
  }
}

NoisyCauses::Combination NoisyCauses::slopes(std::uint32_t row) const {
  Combination sum;
  for (const auto& [parent, value] : system_.slopes(row)) {
    const auto exact = exact_.find(parent);
    add(sum, value, exact != exact_.end() ? exact->second : Combination{{parent, 1}});
  }
  return sum;
}

void NoisyCauses::add(Combination& sum, double multiple, const Combination& terms) {
  for (const auto& [row, value] : terms) {
    const double term = multiple * value;
    const double total = sum[row] += term;
    if (std::abs(total) <= 1e-12 * std::abs(term)) sum.erase(row);
  }
}

SaddleSolver::SaddleSolver(const GaussianSystem& system, const NoisyCauses& causes,
                           std::span<const std::uint32_t> seen, double most_bytes)
    : seen_count_(seen.size()) {
  std::vector<SparseEntry> skeleton = system.precision();
  const std::size_t lines = skeleton.size();
  for (std::uint32_t row = 0; row < system.size(); ++row) {
    if (causes.is_exact(row)) continue;
    for (const auto& [parent, slope] : causes.slopes(row))
      skeleton.push_back({row, parent, -slope});
  }
  constexpr std::uint32_t kUnseen = UINT32_MAX;
  std::vector<std::uint32_t> positions(system.size(), kUnseen);
  for (std::uint32_t i = 0; i < seen.size(); ++i) positions[seen[i]] = i;
  std::vector<std::uint32_t> duals(system.size());
  for (const std::uint32_t row : fill_reducing_order(system.size(), skeleton)) {
    if (causes.is_exact(row)) continue;
    duals[row] = size_;
    size_ += positions[row] == kUnseen ? 2 : 1;
  }

  std::vector<SparseEntry> entries;
  const auto add_to_a = [&](std::uint32_t row, std::uint32_t column, double value) {
    if (positions[column] == kUnseen) {
      entries.push_back({duals[row], duals[column] + 1, value});
    } else {
      coupling_.push_back({duals[row], positions[column], value});
    }
  };
  for (const auto& [row, column, value] : skeleton) add_to_a(row, column, value);
  for (const auto& [one, other, value] : std::span(skeleton).first(lines)) {
    entries.push_back({duals[one], duals[other], -value});
    if (one != other) add_to_a(other, one, value);
  }
  factor_ = std::make_unique<SparseFactor>(size_, entries, most_bytes);
}

void SaddleSolver::solve(Panel& panel) const {
  Panel sides(size_, panel.width);
  for (const auto& [dual, position, value] : coupling_) {
    add_multiple(sides[dual], -value, panel[position], panel.width);
  }
  factor_->solve(sides);
  std::fill(panel[0], panel[seen_count_], 0.0);
  for (const auto& [dual, position, value] : coupling_) {
    add_multiple(panel[position], value, sides[dual], panel.width);
  }
}

}  // namespace hyperdo
