#include "infer/gaussian_evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Adds `row` to an echelon basis, unless it is in the span already.
bool extends_basis(std::map<std::uint32_t, NoisyCauses::Combination>& basis,
                   NoisyCauses::Combination row) {
  while (!row.empty()) {
    const auto [last, value] = *row.rbegin();
    const auto [found, is_new] = basis.try_emplace(last, row);
    if (is_new) return true;
    NoisyCauses::add(row, -value / found->second.at(last), found->second);
    row.erase(last);
  }
  return false;
}

void clear_cancelled(Panel& after, const Panel& before) {
  for (std::size_t i = 0; i < after.values.size(); ++i) {
    if (std::abs(after.values[i]) <= 1e-14 * std::abs(before.values[i])) after.values[i] = 0;
  }
}

}  // namespace

GaussianEvidence::GaussianEvidence(std::shared_ptr<const GaussianSystem> system,
                                   std::span<const VertexId> seen, double most_bytes)
    : system_(std::move(system)) {
  const NoisyCauses causes(*system_);
  for (const VertexId v : seen) {
    if (!causes.is_exact(system_->row(v))) informative_.push_back(v);
  }
  noisy_count_ = informative_.size();
  std::map<std::uint32_t, NoisyCauses::Combination> basis;
  for (const VertexId v : seen) {
    const std::uint32_t row = system_->row(v);
    if (!causes.is_exact(row)) continue;
    (extends_basis(basis, causes.slopes(row)) ? informative_ : determined_).push_back(v);
  }
  constexpr std::size_t kFew = 32;
  if (noisy_count_ <= kFew) return;
  const Cost dense = cost();
  std::vector<std::uint32_t> rows(noisy_count_);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = system_->row(informative_[i]);
  saddle_ = std::make_unique<SaddleSolver>(*system_, causes, rows, most_bytes);
  if (dense.bytes <= most_bytes && dense.operations < cost().operations) saddle_.reset();
}

Cost GaussianEvidence::dense_cost(std::size_t sparse_count) const {
  // The entries, Eigen's copies of them and the factor, for half of the square.
  constexpr double kEntryBytes = 36;
  const auto count = static_cast<double>(informative_.size() - sparse_count);
  return {count * (kEntryBytes * count + sizeof(double) * static_cast<double>(sparse_count)),
          count * (count * count / 6 + system_->sweep_operations()), count * count / 2};
}

Cost GaussianEvidence::cost() const {
  Cost total = dense_cost(saddle_ ? noisy_count_ : 0);
  if (saddle_) add_cost(total, saddle_->factor().cost());
  return total;
}

double GaussianEvidence::attempt(const QueryOptions& options) {
  require_memory(system_->cost().bytes + cost().bytes, options,
                 fmt::format("the evidence on {} measurements", informative_.size()),
                 "Leave some of it out");
  log_determinant_ = 0;
  if (saddle_) {
    log_determinant_ = saddle_->factor().log_determinant() - 2 * system_->log_determinant();
    if (!std::isfinite(log_determinant_)) return 1;
  }
  plan_dense(options);
  if (dense_) log_determinant_ += dense_->log_determinant();
  return std::isfinite(log_determinant_) ? probed_error() : 1;
}

double GaussianEvidence::probed_error() const {
  // Unrelated numbers, each in the inverse of its variable's units, must survive the round trip.
  const std::size_t sparse = saddle_ ? noisy_count_ : 0;
  std::vector<double> scales(informative_.size());
  Panel probe(scales.size(), 1);
  for (std::size_t i = 0; i < scales.size(); ++i) {
    scales[i] = std::sqrt(i < sparse ? system_->diagonal(system_->row(informative_[i]))
                                     : 1 / dense_variances_[i - sparse]);
    probe.values[i] = scales[i] * std::cos(static_cast<double>(i * i));
  }
  Panel again = covariances_with(probe);
  solve(again);
  double error = 0;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const double own = std::abs(again.values[i] - probe.values[i]) / scales[i];
    error = std::isnan(own) ? 1 : std::max(error, own);
  }
  return error;
}

Panel GaussianEvidence::covariances_with(const Panel& weights) const {
  Panel all = scattered(*system_, weights);
  system_->multiply_by_covariance(all);
  return gathered(*system_, all);
}

void GaussianEvidence::factorise(const QueryOptions& options) {
  constexpr double kSmallError = 1e-10;
  constexpr double kLargestError = 1e-5;
  if (informative_.empty()) return;
  double error = attempt(options);
  if (error > kLargestError && saddle_ && dense_cost(0).bytes <= options.memory_limit / 2) {
    saddle_.reset();
    error = attempt(options);
  }
  if (error > kSmallError) passes_ = 3;
  if (error <= kLargestError) return;
  throw LimitError(fmt::format(
      "some of {} follow so nearly from the others that rounding would spoil the answer; leave "
      "those out of the evidence, give a nearly exact mechanism the variance 0, or narrow a vague "
      "one",
      listed(system_->model().graph().names(), informative_)));
}

void GaussianEvidence::plan_dense(const QueryOptions& options) {
  const std::size_t sparse = saddle_ ? noisy_count_ : 0;
  const std::size_t count = informative_.size() - sparse;
  regression_ = Panel(sparse, count);
  dense_.reset();
  if (count == 0) return;
  std::vector<std::vector<SparseEntry>> parts((count + Panel::kWidth - 1) / Panel::kWidth);
  dense_variances_.resize(count);
  run_jobs(parts.size(), "weighing the evidence", options.progress, [&](auto job, const auto&) {
    const std::size_t first = job * Panel::kWidth;
    const std::size_t width = std::min(Panel::kWidth, count - first);
    Panel weights(informative_.size(), width);
    for (std::size_t k = 0; k < width; ++k) weights[sparse + first + k][k] = 1;
    Panel columns = covariances_with(weights);
    if (saddle_) {
      saddle_->solve(columns);
      for (std::size_t i = 0; i < sparse; ++i) {
        std::copy_n(columns[i], width, regression_[i] + first);
        add_multiple(weights[i], -1, columns[i], width);
      }
      columns = covariances_with(weights);
    }
    for (std::size_t k = 0; k < width; ++k) {
      const auto column = static_cast<std::uint32_t>(first + k);
      dense_variances_[column] = columns[sparse + column][k];
      for (std::uint32_t i = 0; i <= column; ++i) {
        if (columns[sparse + i][k] != 0) parts[job].push_back({i, column, columns[sparse + i][k]});
      }
    }
  });
  std::vector<SparseEntry> entries;
  for (const auto& part : std::exchange(parts, {})) {
    entries.insert(entries.end(), part.begin(), part.end());
  }
  dense_ = std::make_unique<SparseFactor>(count, entries, options.memory_limit);
}

double GaussianEvidence::log_peak() const {
  const auto count = static_cast<double>(informative_.size());
  return -0.5 * (log_determinant_ + count * std::log(2 * std::numbers::pi));
}

void GaussianEvidence::solve(Panel& panel) const {
  if (!saddle_) return dense_->solve(panel);
  const std::size_t width = panel.width;
  Panel rest(regression_.width, width);
  std::copy(panel[noisy_count_], panel[informative_.size()], rest[0]);
  for (std::size_t i = 0; i < noisy_count_; ++i) {
    for (std::size_t j = 0; j < regression_.width; ++j) {
      add_multiple(rest[j], -regression_[i][j], panel[i], width);
    }
  }
  saddle_->solve(panel);
  if (!dense_) return;
  dense_->solve(rest);
  std::ranges::copy(rest.values, panel[noisy_count_]);
  for (std::size_t i = 0; i < noisy_count_; ++i) {
    for (std::size_t j = 0; j < regression_.width; ++j) {
      add_multiple(panel[i], -regression_[i][j], rest[j], width);
    }
  }
}

Panel GaussianEvidence::gathered(const GaussianSystem& system, const Panel& panel) const {
  Panel own(informative_.size(), panel.width);
  for (std::size_t i = 0; i < informative_.size(); ++i) {
    std::copy_n(panel[system.row(informative_[i])], panel.width, own[i]);
  }
  return own;
}

Panel GaussianEvidence::scattered(const GaussianSystem& system, const Panel& panel) const {
  Panel all(system.size(), panel.width);
  for (std::size_t i = 0; i < informative_.size(); ++i) {
    std::copy_n(panel[i], panel.width, all[system.row(informative_[i])]);
  }
  return all;
}

Panel GaussianEvidence::condition(const GaussianSystem& system, Panel& panel,
                                  const Panel& seen) const {
  Panel solved(informative_.size(), panel.width);
  for (int pass = 0; pass <= passes_ && !informative_.empty(); ++pass) {
    Panel misfit = seen;
    add_multiple(misfit[0], -1, gathered(system, panel)[0], misfit.values.size());
    solve(misfit);
    add_multiple(solved[0], 1, misfit[0], misfit.values.size());
    Panel change = scattered(system, misfit);
    system.multiply_by_covariance(change);
    add_multiple(panel[0], 1, change[0], change.values.size());
  }
  return solved;
}

Panel GaussianEvidence::backward(const GaussianSystem& system, Panel& panel) const {
  if (informative_.empty()) return system.backward(panel);
  // What is left of w'x after its regression on the evidence. No variances are subtracted.
  Panel gradient = panel;
  const Panel noise = system.backward(gradient);
  Panel weights = panel;
  Panel left = noise;
  for (int pass = 0; pass < passes_; ++pass) {
    Panel covariances(system.size(), panel.width);
    system.forward(covariances, &left);
    Panel slopes = gathered(system, covariances);
    solve(slopes);
    add_multiple(weights[0], -1, scattered(system, slopes)[0], weights.values.size());
    panel = weights;
    left = system.backward(panel);
  }
  clear_cancelled(panel, gradient);
  clear_cancelled(left, noise);
  return left;
}

}  // namespace hyperdo
