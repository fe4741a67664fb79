#include "infer/anchor.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "hyperdo/core/lists.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

class AnchorSearch {
 public:
  explicit AnchorSearch(const Piece& piece) : piece_(piece), left_(piece.sizes.size()) {
    for (std::size_t v = 0; v < left_.size(); ++v) {
      left_[v].resize(piece.sizes[v]);
      std::iota(left_[v].begin(), left_[v].end(), 0);
    }
    for (const LogTable& table : piece.tables) {
      if (std::ranges::min(table.logs) == kLogZero) with_zeros_.push_back(&table);
    }
    tables_of_ = Lists<const LogTable*>::grouped(left_.size(), [&](auto add) {
      for (const LogTable* table : with_zeros_) {
        for (const std::uint32_t variable : table->variables) add(variable, table);
      }
    });
  }

  std::optional<Anchor> run() {
    std::deque<std::uint32_t> waiting(piece_.member_count);
    std::iota(waiting.begin(), waiting.end(), 0);
    std::vector<bool> is_waiting(left_.size(), true);  // Parents stay so, and are never taken.
    for (; !waiting.empty(); waiting.pop_front()) {
      const std::uint32_t member = waiting.front();
      if (left_[member].size() > 1 && narrow(member)) {
        for (const LogTable* table : tables_of_[member]) {
          for (const std::uint32_t other : table->variables) {
            if (!is_waiting[other]) waiting.push_back(other);
            is_waiting[other] = true;
          }
        }
      }
      is_waiting[member] = false;
    }
    Anchor anchor;
    for (std::size_t member = 0; member < piece_.member_count; ++member) {
      if (left_[member].size() > 1) return std::nullopt;
      anchor.states.push_back(left_[member][0]);
    }
    anchor.is_always_possible = std::ranges::all_of(with_zeros_, [&](const LogTable* table) {
      return std::ranges::all_of(offsets_left(*table, kNoMember).offsets,
                                 [&](std::size_t at) { return table->logs[at] > kLogZero; });
    });
    return anchor;
  }

 private:
  static constexpr std::uint32_t kNoMember = ~0U;

  struct EntriesLeft {
    std::vector<std::size_t> offsets{0};
    std::size_t member_stride = 0;
  };

  /// The entries for the states that are left of all variables but `member`.
  EntriesLeft offsets_left(const LogTable& table, std::uint32_t member) const {
    const auto strides =
        row_major_strides(table.variables, [&](std::uint32_t v) { return piece_.sizes[v]; });
    EntriesLeft found;
    for (std::size_t i = 0; i < strides.size(); ++i) {
      if (table.variables[i] == member) {
        found.member_stride = strides[i];
        continue;
      }
      std::vector<std::size_t> longer;
      for (const std::size_t offset : found.offsets) {
        for (const std::size_t state : left_[table.variables[i]]) {
          longer.push_back(offset + state * strides[i]);
        }
      }
      found.offsets = std::move(longer);
    }
    return found;
  }

  /// Drops the states that some table rules out altogether. If one is possible wherever any is,
  /// keeps that alone. Returns whether a state went.
  bool narrow(std::uint32_t member) {
    std::vector<std::uint16_t> states = left_[member];
    std::vector<std::uint16_t> safe = states;
    for (const LogTable* table : tables_of_[member]) {
      const EntriesLeft entries = offsets_left(*table, member);
      const auto is_possible = [&](std::size_t offset, std::size_t state) {
        return table->logs[offset + state * entries.member_stride] > kLogZero;
      };
      std::erase_if(states, [&](std::size_t state) {
        return std::ranges::none_of(entries.offsets,
                                    [&](std::size_t at) { return is_possible(at, state); });
      });
      for (const std::size_t at : entries.offsets) {
        if (std::ranges::none_of(states, [&](std::size_t k) { return is_possible(at, k); }))
          continue;
        std::erase_if(safe, [&](std::size_t state) { return !is_possible(at, state); });
      }
    }
    // With no state left nothing is possible, and any will do to show it.
    if (states.empty() || !safe.empty()) states = {safe.empty() ? left_[member][0] : safe[0]};
    if (states.size() == left_[member].size()) return false;
    left_[member] = std::move(states);
    if (left_[member].size() > 1) narrow(member);
    return true;
  }

  const Piece& piece_;
  /// The states of each variable that are still considered.
  std::vector<std::vector<std::uint16_t>> left_;
  std::vector<const LogTable*> with_zeros_;
  Lists<const LogTable*> tables_of_;
};

}  // namespace

std::optional<Anchor> find_anchor(const Piece& piece) { return AnchorSearch(piece).run(); }

}  // namespace hyperdo
