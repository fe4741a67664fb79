#include "infer/backward.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <numeric>
#include <utility>

#include "core/jobs.hpp"
#include "infer/elimination.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

Ordering order_for_drawing(const Piece& piece, double most_entries, const Progress& progress) {
  if (piece.member_count == 1) {
    return {{0}, std::accumulate(piece.sizes.begin(), piece.sizes.end(), 1.0, std::multiplies())};
  }
  Network network{piece.sizes, std::vector<bool>(piece.sizes.size(), true), {}};
  std::fill_n(network.kept.begin(), piece.member_count, false);
  for (const LogTable& table : piece.tables) network.scopes.push_back(table.variables);

  constexpr std::array kRules{Rule::kWeightedFill, Rule::kSweep, Rule::kFill, Rule::kSize};
  constexpr std::size_t kMostTries = 64;
  constexpr double kSearchCyclesPerEntry = 10;
  Reporter reporter(progress, "planning");
  std::minstd_rand random;
  Ordering best{{}, std::numeric_limits<double>::infinity()};
  double cycles = 0;
  for (std::size_t i = 0; i < kMostTries && cycles < kSearchCyclesPerEntry * best.entries; ++i) {
    // Noise can bring a near miss under the limit, but not a hopeless one.
    if (i == kRules.size() && std::isinf(best.entries)) break;
    Ordering tried = greedy_ordering(network, kRules[i % kRules.size()],
                                     std::min(best.entries, 16 * most_entries),
                                     i < kRules.size() ? 0 : 0.5, random, reporter);
    cycles += tried.cycles;
    if (tried.entries < best.entries) best = std::move(tried);
  }
  return best;
}

/// The product of the tables that hold one member, as a row over its states for each setting of
/// their other variables.
class MemberRows {
 public:
  MemberRows(const Piece& piece, std::uint32_t member, std::span<const LogTable* const> tables)
      : sizes_(piece.sizes), state_count_(piece.sizes[member]), tables_(tables) {
    for (const LogTable* table : tables) {
      others_.insert(others_.end(), table->variables.begin(), table->variables.end());
    }
    std::ranges::sort(others_);
    others_.erase(std::unique(others_.begin(), others_.end()), others_.end());
    std::erase(others_, member);
    strides_.assign(others_.size() + 1, std::vector<std::size_t>(tables.size()));
    for (std::size_t t = 0; t < tables.size(); ++t) {
      const auto& variables = tables[t]->variables;
      const auto own = row_major_strides(variables, [&](std::uint32_t v) { return sizes_[v]; });
      for (std::size_t i = 0; i < own.size(); ++i) {
        strides_[std::ranges::find(others_, variables[i]) - others_.begin()][t] = own[i];
      }
    }
  }

  const std::vector<std::uint32_t>& others() const { return others_; }

  /// Writes the thresholds, and the log of the sum, of the rows from `first` to `last`.
  void sum(std::size_t first, std::size_t last, std::int32_t* thresholds, double* sums) const {
    std::vector<std::size_t> digits(others_.size());
    std::vector<std::size_t> offsets(tables_.size());
    for (std::size_t i = others_.size(), rest = first; i-- > 0; rest /= sizes_[others_[i]]) {
      digits[i] = rest % sizes_[others_[i]];
      for (std::size_t t = 0; t < offsets.size(); ++t) offsets[t] += digits[i] * strides_[i][t];
    }
    std::vector<double> row(state_count_);
    for (std::size_t at = first; at < last; ++at, step(digits, offsets)) {
      std::ranges::fill(row, 0);
      for (std::size_t t = 0; t < offsets.size(); ++t) {
        const double* logs = &tables_[t]->logs[offsets[t]];
        for (std::size_t k = 0; k < row.size(); ++k) row[k] += logs[k * strides_.back()[t]];
      }
      sums[at] = accumulate_row(row, thresholds + at * (state_count_ - 1));
    }
  }

 private:
  void step(std::vector<std::size_t>& digits, std::vector<std::size_t>& offsets) const {
    for (std::size_t i = digits.size(); i-- > 0;) {
      for (std::size_t t = 0; t < offsets.size(); ++t) offsets[t] += strides_[i][t];
      if (++digits[i] < sizes_[others_[i]]) return;
      for (std::size_t t = 0; t < offsets.size(); ++t) offsets[t] -= digits[i] * strides_[i][t];
      digits[i] = 0;
    }
  }

  /// A row of zeros is never drawn from, and gets no thresholds.
  static double accumulate_row(std::vector<double>& row, std::int32_t* thresholds) {
    const double most = std::ranges::max(row);
    if (most == kLogZero) return kLogZero;
    double total = 0;
    for (double& entry : row) {
      if (entry > kLogZero) total += entry == most ? 1 : std::exp(entry - most);
      entry = total;
    }
    for (std::size_t k = 0; k + 1 < row.size(); ++k) {
      thresholds[k] = static_cast<std::int32_t>(std::llrint(row[k] / total * kThresholdScale) - 1);
    }
    return most + std::log(total);
  }

  const std::vector<std::uint32_t>& sizes_;
  std::size_t state_count_;
  std::span<const LogTable* const> tables_;
  std::vector<std::uint32_t> others_;
  /// For each of the others and then the member, its stride in each table.
  std::vector<std::vector<std::size_t>> strides_;
};

/// Fills `step`, and returns the message.
LogTable sum_out_member(const Piece& piece, std::uint32_t member,
                        std::span<const LogTable* const> tables, DrawStep& step,
                        const Progress& progress) {
  constexpr std::size_t kRowsPerJob = 1U << 14U;
  const MemberRows rows(piece, member, tables);
  step = {piece.ids[member], piece.sizes[member]};
  std::size_t count = 1;
  for (auto other = rows.others().rbegin(); other != rows.others().rend(); ++other) {
    step.axes.push_back({static_cast<std::uint32_t>(piece.ids[*other]),
                         static_cast<std::uint32_t>(count * (step.state_count - 1))});
    count *= piece.sizes[*other];
  }
  step.thresholds.resize(count * (step.state_count - 1));
  LogTable message{rows.others(), std::vector<double>(count)};
  run_jobs((count + kRowsPerJob - 1) / kRowsPerJob, "eliminating", progress,
           [&](std::size_t job, const Progress&) {
             rows.sum(job * kRowsPerJob, std::min(count, (job + 1) * kRowsPerJob),
                      step.thresholds.data(), message.logs.data());
           });
  return message;
}

}  // namespace

std::optional<Eliminated> eliminate_members(const Piece& piece, double most_entries,
                                            const Progress& progress) {
  most_entries = std::min(most_entries, kThresholdScale - 1);
  const Ordering order = order_for_drawing(piece, most_entries, progress);
  if (!(order.entries <= most_entries)) return std::nullopt;

  // Each table waits for the first of its members to go; the last bucket has those with none.
  const std::size_t count = piece.member_count;
  std::vector<std::size_t> turn(piece.ids.size(), count);
  for (std::size_t i = 0; i < count; ++i) turn[order.variables[i]] = i;
  std::vector<std::vector<const LogTable*>> buckets(count + 1);
  const auto put = [&](const LogTable& table) {
    std::size_t first = count;
    for (const std::uint32_t variable : table.variables) first = std::min(first, turn[variable]);
    buckets[first].push_back(&table);
  };
  std::ranges::for_each(piece.tables, put);

  Eliminated result{std::vector<DrawStep>(count), {}, order.entries};
  Reporter reporter(progress, "eliminating");
  std::deque<LogTable> messages;
  for (std::size_t i = 0; i < count; ++i) {
    const Progress overall = [&](std::string_view, double) {
      reporter.report(static_cast<double>(i) / static_cast<double>(count));
    };
    overall({}, 0);
    put(messages.emplace_back(sum_out_member(piece, order.variables[i], buckets[i],
                                             result.steps[count - 1 - i], overall)));
  }
  for (const LogTable* table : buckets.back()) {
    for (std::uint32_t& variable : result.normaliser.emplace_back(*table).variables) {
      variable = static_cast<std::uint32_t>(piece.ids[variable]);
    }
  }
  return result;
}

}  // namespace hyperdo
