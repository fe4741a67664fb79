#include "infer/gaussian_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/gaussian.hpp"

namespace hyperdo {
namespace {

/// The entries, with row `order[i]` numbered `first + i`.
std::vector<SparseEntry> renumbered_entries(const ComponentFactor& component, std::uint32_t first) {
  std::vector<std::uint32_t> numbers(component.order.size());
  for (const std::uint32_t position : component.order) numbers[position] = first++;
  std::vector<SparseEntry> entries = component.precision;
  for (auto& [row, column, value] : entries) {
    row = numbers[row];
    column = numbers[column];
  }
  return entries;
}

/// Clears numbers that have decayed to the slow end of the range, if there are no others.
bool clear_if_negligible(std::span<double> values) {
  if (!std::ranges::all_of(values, [](double x) { return std::abs(x) < 1e-290; })) return false;
  std::ranges::fill(values, 0.0);
  return true;
}

}  // namespace

std::shared_ptr<const ComponentFactor> FactorCache::get(std::span<const VertexId> members,
                                                        std::vector<SparseEntry> precision,
                                                        double most_bytes) {
  std::unique_lock lock(mutex_);
  for (auto [entry, end] = by_first_member_.equal_range(members[0]); entry != end;) {
    auto held = entry->second.lock();
    if (held && held->order.size() == members.size() && held->precision == precision) return held;
    entry = held ? std::next(entry) : by_first_member_.erase(entry);
  }
  lock.unlock();
  auto made = std::make_shared<ComponentFactor>();
  made->order = fill_reducing_order(members.size(), precision);
  made->precision = std::move(precision);
  made->factor =
      std::make_unique<SparseFactor>(members.size(), renumbered_entries(*made, 0), most_bytes);
  lock.lock();
  if (std::isfinite(made->factor->cost().bytes)) by_first_member_.emplace(members[0], made);
  return made;
}

GaussianSystem::GaussianSystem(const Model& model, std::span<const VertexId> seeds,
                               std::span<const VertexId> set, std::span<const VertexId> seen,
                               FactorCache& cache, double most_bytes)
    : model_(model), rows_(model.variable_count(), kNoRow) {
  std::vector<bool> is_known = flags_of(model.graph(), set);
  for (VertexId v; v < model.variable_count(); ++v) {
    if (!model.is_measurement(v)) is_known[v] = true;
  }
  const Components found = anterior_components(model.graph(), seeds, is_known);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto members = found.members[i];
    add_block({members.begin(), members.end()}, found.hyperedges[i], cache, most_bytes);
  }
  for (const VertexId variable : seen) is_known[variable] = true;
  add_slopes(is_known);
  sweep_operations_ += static_cast<double>(slopes_.values().size() + size());
}

void GaussianSystem::add_block(std::vector<VertexId> members, std::span<const HyperedgeId> edges,
                               FactorCache& cache, double most_bytes) {
  const auto first = static_cast<std::uint32_t>(size());
  std::sort(members.begin(), members.end());
  for (std::uint32_t i = 0; i < members.size(); ++i) rows_[members[i]] = i;
  std::vector<double> diagonal(members.size());
  std::vector<SparseEntry> entries;
  for (const HyperedgeId edge : edges) {
    hyperedges_.push_back(edge);
    const auto head = model_.graph().head(edge);
    const auto precision = gaussian_term(model_, edge).precision;
    for (std::size_t i = 0; i < head.size(); ++i) {
      if (!has_row(head[i])) continue;
      diagonal[row(head[i])] += precision[i * head.size() + i];
      for (std::size_t j = 0; j < i; ++j) {
        const double value = precision[i * head.size() + j];
        if (has_row(head[j]) && value != 0) entries.push_back({row(head[i]), row(head[j]), value});
      }
    }
  }
  Block& block = blocks_.emplace_back(Block{first, first, {}, false});
  block.is_exact = !edges.empty() && model_.is_exact(edges[0]);
  if (members.size() > 1) {
    for (std::uint32_t i = 0; i < members.size(); ++i) entries.push_back({i, i, diagonal[i]});
    entries.shrink_to_fit();
    block.component = cache.get(members, std::move(entries), most_bytes);
    add_cost(cost_, block.component->factor->cost());
    sweep_operations_ += 2 * block.component->factor->cost().largest_table;
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::size_t position = block.component ? block.component->order[i] : 0;
    rows_[members[position]] = block.end++;
    variables_.push_back(members[position]);
    diagonal_.push_back(diagonal[position]);
  }
}

void GaussianSystem::add_slopes(const std::vector<bool>& is_known) {
  std::vector<Input> all;
  for (const HyperedgeId edge : hyperedges_) {
    const auto head = model_.graph().head(edge);
    const auto [precision, slopes, intercepts] = gaussian_term(model_, edge);
    const auto parents = measurements_among(model_, model_.graph().tail(edge));
    for (std::size_t i = 0; i < head.size(); ++i) {
      if (!has_row(head[i])) continue;
      for (std::size_t j = 0; j < parents.size(); ++j) {
        const Input input{row(head[i]), parents[j], slopes[i * parents.size() + j]};
        if (input.slope != 0) (is_known[parents[j]] ? inputs_ : all).push_back(input);
      }
      for (std::size_t j = 0; j < head.size(); ++j) {
        if (has_row(head[j])) continue;
        inputs_.push_back({row(head[i]), head[j], -precision[i * head.size() + j]});
      }
    }
  }
  slopes_ = Lists<Slope>::grouped(size(), [&](auto add) {
    for (const Input& input : all) add(input.row, Slope{row(input.variable), input.slope});
  });
}

void GaussianSystem::factorise(const QueryOptions& options) {
  require_memory(cost_.bytes, options, "the factors of the measurements' precisions",
                 "Use a sparser model");
  inverse_pivots_.resize(size());
  noise_scales_.resize(size());
  std::vector<const SparseFactor*> factors;
  for (const Block& block : blocks_) {
    if (block.component) factors.push_back(block.component->factor.get());
  }
  run_jobs(factors.size(), "factorising", options.progress,
           [&](std::size_t i, const Progress&) { factors[i]->pivots(); });
  for (const Block& block : blocks_) {
    const auto pivots = block.component ? block.component->factor->pivots()
                                        : std::span<const double>(&diagonal_[block.first], 1);
    const double rounding =
        8 * std::numeric_limits<double>::epsilon() * static_cast<double>(pivots.size());
    for (std::size_t i = block.first; i < block.end; ++i) {
      const double pivot = pivots[i - block.first];
      if (!(pivot > rounding * std::abs(diagonal_[i]))) refuse_block(block, i);
      inverse_pivots_[i] = 1 / pivot;
      noise_scales_[i] = block.is_exact ? 0 : std::sqrt(inverse_pivots_[i]);
    }
  }
}

void GaussianSystem::refuse_block(const Block& block, std::size_t failed_row) const {
  const VertexId failed = variable(failed_row);
  if (model_.graph().incoming(failed).empty()) {
    throw InputError(fmt::format(
        "the measurement '{}' is in no head, so it has no distribution; give it a hyperedge with a "
        "mean and a variance, or set it with do",
        model_.name(failed)));
  }
  if (!(diagonal_[failed_row] > 0)) {
    throw InputError(fmt::format(
        "the precision of '{}' adds up to {}, so it has no distribution; make it positive",
        model_.name(failed), diagonal_[failed_row]));
  }
  // The rows so far that are joined to the failed one are at fault, whatever the others hold.
  std::vector<VertexId> at_fault{failed};
  std::vector<bool> is_listed(size());
  is_listed[failed_row] = true;
  for (std::size_t i = 0; i < at_fault.size(); ++i) {
    for (const HyperedgeId edge : model_.graph().incoming(at_fault[i])) {
      for (const VertexId v : model_.graph().head(edge)) {
        if (row(v) < block.first || row(v) > failed_row || is_listed[row(v)]) continue;
        is_listed[row(v)] = true;
        at_fault.push_back(v);
      }
    }
  }
  std::sort(at_fault.begin(), at_fault.end());
  throw InputError(fmt::format(
      "the precision of {} is not positive definite, so they have no distribution; raise its "
      "diagonal, or weaken the entries between them",
      listed(model_.graph().names(), at_fault)));
}

std::vector<SparseEntry> GaussianSystem::precision() const {
  std::vector<SparseEntry> entries;
  for (const Block& block : blocks_) {
    if (block.component) {
      const auto own = renumbered_entries(*block.component, block.first);
      entries.insert(entries.end(), own.begin(), own.end());
    } else if (!block.is_exact) {
      entries.push_back({block.first, block.first, diagonal_[block.first]});
    }
  }
  return entries;
}

double GaussianSystem::log_determinant() const {
  double sum = 0;
  for (const double scale : noise_scales_) sum -= scale > 0 ? 2 * std::log(scale) : 0;
  return sum;
}

void GaussianSystem::forward(Panel& panel, const Panel* noise) const {
  const std::size_t width = panel.width;
  for (const auto& [first, end, component, is_exact] : blocks_) {
    for (std::size_t i = first; i < end; ++i) {
      for (const auto& [parent, value] : slopes_[i]) {
        add_multiple(panel[i], value, panel[parent], width);
      }
    }
    const bool is_zero = clear_if_negligible({panel[first], panel[end]});
    if (component && !is_zero) component->factor->solve_lower(panel[first], width);
    for (std::size_t i = first; i < end; ++i) {
      for (double& value : std::span(panel[i], width)) value *= inverse_pivots_[i];
      if (noise != nullptr) add_multiple(panel[i], noise_scales_[i], (*noise)[i], width);
    }
    if (component && !clear_if_negligible({panel[first], panel[end]})) {
      component->factor->solve_upper(panel[first], width);
    }
  }
}

Panel GaussianSystem::backward(Panel& panel) const {
  const std::size_t width = panel.width;
  Panel noise(size(), width);
  for (std::size_t b = blocks_.size(); b-- > 0;) {
    const auto& [first, end, component, is_exact] = blocks_[b];
    if (clear_if_negligible({panel[first], panel[end]})) continue;
    if (component) component->factor->solve_lower(panel[first], width);
    for (std::size_t i = first; i < end; ++i) {
      add_multiple(noise[i], noise_scales_[i], panel[i], width);
      for (double& value : std::span(panel[i], width)) value *= inverse_pivots_[i];
    }
    if (component) component->factor->solve_upper(panel[first], width);
    for (std::size_t i = first; i < end; ++i) {
      for (const auto& [parent, value] : slopes_[i]) {
        add_multiple(panel[parent], value, panel[i], width);
      }
    }
  }
  return noise;
}

void GaussianSystem::multiply_by_covariance(Panel& panel) const {
  const Panel noise = backward(panel);
  std::ranges::fill(panel.values, 0.0);
  forward(panel, &noise);
}

std::vector<double> GaussianSystem::inverse_diagonal(const Block& block) const {
  if (block.component) return block.component->factor->inverse_diagonal();
  return {inverse_pivots_[block.first]};
}

}  // namespace hyperdo
