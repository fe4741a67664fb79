#include "search/term_screen.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo::search {
namespace {

std::vector<std::size_t> first_flags(const Rows& rows, std::size_t variable_count) {
  std::vector<std::size_t> firsts{0};
  for (std::size_t v = 0; v < variable_count; ++v) {
    const bool is_complete = std::ranges::count(rows.columns[v], kMissingCode) == 0;
    firsts.push_back(firsts.back() + rows.state_counts[v] - (is_complete ? 1 : 0));
  }
  return firsts;
}

/// The kept rows, in the order of `Strata::counts`.
struct RowsByCount {
  explicit RowsByCount(const Strata& strata)
      : starts(strata.counts.size() + 2), sorted(strata.kept.size()) {
    const Code* codes = strata.rows->columns[strata.child].data();
    const auto cell = [&, states = strata.child_states()](std::size_t i) {
      return strata.stratum_of[i] * states + codes[strata.kept[i]];
    };
    for (std::size_t i = 0; i < sorted.size(); ++i) ++starts[cell(i) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t i = 0; i < sorted.size(); ++i) sorted[starts[cell(i) + 1]++] = strata.kept[i];
  }

  std::span<const std::uint32_t> in(std::size_t cell) const {
    return {sorted.data() + starts[cell], sorted.data() + starts[cell + 1]};
  }

  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> sorted;
};

}  // namespace

/// By the child's state and then by flag: the count less its expectation, and its variance.
struct TermScreen::Residuals {
  void add(std::span<const double> flag_counts, std::size_t seen, const double* probabilities) {
    for (std::size_t k = 0; k < states; ++k) {
      const double share = probabilities[k];
      const double residual = (k == seen ? 1 : 0) - share;
      const double variance = share * (1 - share);
      double* sum = &sums[k * flag_counts.size()];
      double* spread = &variances[k * flag_counts.size()];
      for (std::size_t flag = 0; flag < flag_counts.size(); ++flag) {
        sum[flag] += residual * flag_counts[flag];
        spread[flag] += variance * flag_counts[flag];
      }
    }
  }

  std::size_t states;
  std::vector<double> sums;
  std::vector<double> variances;
};

TermScreen::TermScreen(const Rows& rows, std::size_t variable_count)
    : rows_(rows),
      firsts_(first_flags(rows, variable_count)),
      flags_(rows.size, firsts_.back() + 1) {
  std::vector<FlagRows::Column> columns;
  for (std::size_t flag = 0; flag <= firsts_.back(); ++flag) columns.push_back(flags_.column(flag));
  const auto set_flag = [&, stride = flags_.stride()](std::size_t row, std::size_t flag) {
    columns[flag].first[row * stride] += columns[flag].unit;
  };
  parallel_for(rows.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t v = 0; v < variable_count; ++v) {
      for (std::size_t row = begin; row < end; ++row) {
        const std::size_t flag = firsts_[v] + rows.columns[v][row];
        if (flag < firsts_[v + 1]) set_flag(row, flag);
      }
    }
    for (std::size_t row = begin; row < end; ++row) set_flag(row, firsts_.back());
  });
}

std::vector<double> TermScreen::gains(const Strata& strata, const Regression& fitted,
                                      const sets::Set& anchor) const {
  const Strata finer = strata.split(anchor);
  const RowsByCount rows(finer);
  std::map<std::size_t, std::vector<std::size_t>> by_anchor;
  for (std::size_t s = 0; s < finer.size(); ++s) by_anchor[finer.cell(s, anchor)].push_back(s);

  const std::size_t states = strata.child_states();
  const std::size_t width = firsts_.back() + 1;
  std::vector<double> found(firsts_.size() - 1);
  std::vector<std::uint32_t> whole(flags_.padded_width());
  std::vector<double> counts(whole.size());
  for (const auto& entry : by_anchor) {
    Residuals residuals{states, std::vector<double>(states * width),
                        std::vector<double>(states * width)};
    for (const std::size_t s : entry.second) {
      const auto place = std::ranges::lower_bound(strata.kept, finer.examples[s]);
      const std::size_t coarse = strata.stratum_of[place - strata.kept.begin()];
      for (std::size_t k = 0; k < states; ++k) {
        if (rows.in(s * states + k).empty()) continue;
        count_flags(rows.in(s * states + k), whole, counts);
        residuals.add(std::span(counts).first(width), k, &fitted.probabilities[coarse * states]);
      }
    }
    add_gains(residuals, found);
  }
  return found;
}

double TermScreen::cost(const Strata& strata) const {
  const auto width = static_cast<double>(flags_.padded_width());
  const std::size_t cells = std::min(2 * strata.counts.size(), strata.kept.size());
  return static_cast<double>(strata.kept.size()) * (8 + width / 64) +
         static_cast<double>((cells + 32) * strata.child_states()) * width / 2;
}

void TermScreen::count_flags(std::span<const std::uint32_t> rows, std::vector<std::uint32_t>& whole,
                             std::vector<double>& counts) const {
  if (!rows_.weights.empty()) return flags_.sum(rows, rows_.weights, counts);
  flags_.sum(rows, whole);
  std::ranges::copy(whole, counts.begin());
}

/// Half of Pearson's statistic, with each cell's own variance.
void TermScreen::add_gains(const Residuals& residuals, std::vector<double>& gains) const {
  static constexpr double kLeastVariance = 0.01;
  const auto states = static_cast<double>(residuals.states);
  const auto gain_of = [scale = (states - 1) / states / 2](double sum, double variance) {
    return scale * sum * sum / std::max(variance, kLeastVariance);
  };
  const std::size_t all = firsts_.back();
  for (std::size_t k = 0; k < residuals.states; ++k) {
    const double* sums = &residuals.sums[k * (all + 1)];
    const double* variances = &residuals.variances[k * (all + 1)];
    for (std::size_t v = 0; v < gains.size(); ++v) {
      double sum_left = sums[all];
      double variance_left = variances[all];
      for (std::size_t flag = firsts_[v]; flag < firsts_[v + 1]; ++flag) {
        gains[v] += gain_of(sums[flag], variances[flag]);
        sum_left -= sums[flag];
        variance_left -= variances[flag];
      }
      if (firsts_[v + 1] - firsts_[v] < rows_.state_counts[v]) {
        gains[v] += gain_of(sum_left, variance_left);
      }
    }
  }
}

}  // namespace hyperdo::search
