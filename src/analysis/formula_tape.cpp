#include "analysis/formula_tape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "graph/vertex_sets.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Follows a formula from causes to effects, through the settings of positive probability only.
class TapeRecorder {
 public:
  using Slot = std::uint32_t;
  /// Settings, each with the place of its value.
  using Entries = std::vector<std::pair<CellKey, Slot>>;
  static constexpr Slot kOne = 0;

  TapeRecorder(const Formula& formula, const SparseTable& table, const Progress& progress)
      : terms_(formula.terms),
        table_(table),
        known_(terms_.size()),
        indexed_(terms_.size()),
        slot_count_(1 + table.cells().size()),
        most_bytes_(kMostBytes + 10 * table.cells().size() * entry_bytes()),
        reporter_(progress, "evaluating the formula") {}

  /// The term's nonzero values that agree with `context`, which sets all that the term is given.
  const Entries& entries(std::size_t position, const CellKey& context) {
    const FormulaTerm& term = terms_[position];
    const CellKey key = only(context, sets::either(term.subject, term.given));
    if (const auto found = known_[position].find(key); found != known_[position].end()) {
      return found->second;
    }
    if (term.kind == FormulaTerm::Kind::kProbability) return probability(position, key);
    Entries found = term.kind == FormulaTerm::Kind::kSum ? sum(term, key) : ratio(term, key);
    return known_[position][key] = std::move(found);
  }

  Slot new_slot() {
    spend(entry_bytes());
    return static_cast<Slot>(slot_count_++);
  }

  void record(Slot out, Slot left, Slot right, bool divides = false) {
    spend(sizeof(FormulaTape::Step));
    steps_.push_back({out, left, right, divides});
  }

  std::size_t slot_count() const { return slot_count_; }
  std::vector<FormulaTape::Step> take_steps() { return std::move(steps_); }

 private:
  using Slots = std::unordered_map<CellKey, Slot>;
  static constexpr std::size_t kMostBytes = 1'000'000'000;

  std::size_t entry_bytes() const { return 96 + 2 * table_.cells()[0].size(); }

  void spend(std::size_t bytes) {
    bytes_ += bytes;
    if (++calls_ % 4096 == 0) {
      reporter_.report(static_cast<double>(bytes_) / static_cast<double>(most_bytes_));
    }
    if (bytes_ <= most_bytes_) return;
    throw LimitError(
        "the formula sums over too many settings to evaluate; merge states, or fit a model");
  }

  CellKey only(const CellKey& key, const sets::Set& variables) const {
    CellKey result(key.size(), kMissingCode);
    for (const VertexId variable : variables) {
      const std::size_t column = table_.column_of(variable);
      result[column] = key[column];
    }
    return result;
  }

  Slot slot_for(Slots& slots, const CellKey& key) {
    const auto [entry, is_new] = slots.try_emplace(key);
    if (is_new) entry->second = new_slot();
    return entry->second;
  }

  const Slots& margin(const sets::Set& variables) {
    const auto [entry, is_new] = margins_.try_emplace(variables);
    for (std::size_t cell = 0; is_new && cell < table_.cells().size(); ++cell) {
      const Slot total = slot_for(entry->second, only(table_.cells()[cell], variables));
      record(total, static_cast<Slot>(1 + cell), kOne);
    }
    return entry->second;
  }

  [[noreturn]] void refuse_stratum(const CellKey& stratum) const {
    throw NoAnswerError(fmt::format(
        "the formula needs rows with {}, and the data have none, so they do not determine the "
        "effect. Merge rare states, ask about a subgroup that has such rows, or gather more data",
        table_.describe_key(stratum)));
  }

  /// Lists the term's values for every context that sets the same variables as `key`.
  const Entries& probability(std::size_t position, const CellKey& key) {
    const FormulaTerm& term = terms_[position];
    const Slots& strata = margin(term.given);
    if (!strata.contains(only(key, term.given))) refuse_stratum(only(key, term.given));
    const sets::Set variables = sets::either(term.subject, term.given);
    sets::Set fixed = variables;
    std::erase_if(fixed, [&](VertexId v) { return key[table_.column_of(v)] == kMissingCode; });
    if (indexed_[position].insert(fixed).second) {
      for (const auto& [cell, total] : margin(variables)) {
        const Slot share = new_slot();
        record(share, total, strata.at(only(cell, term.given)), true);
        known_[position][only(cell, fixed)].emplace_back(cell, share);
      }
    }
    return known_[position][key];
  }

  /// Each variable is summed as soon as no later factor is given it.
  Entries sum(const FormulaTerm& term, const CellKey& key) {
    std::vector<sets::Set> finished(term.operands.size());
    sets::Set open = term.summed;
    for (std::size_t i = term.operands.size(); i-- > 0;) {
      const FormulaTerm& factor = terms_[term.operands[i]];
      finished[i] = sets::both(open, sets::either(factor.subject, factor.given));
      open = sets::without(open, finished[i]);
    }
    Slots running{{key, kOne}};
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      Slots next;
      for (const auto& [context, weight] : running) {
        for (auto [joined, value] : entries(term.operands[i], context)) {
          // Where one key has a code, the other has the same or all ones.
          for (std::size_t c = 0; c < joined.size(); ++c) joined[c] &= context[c];
          for (const VertexId v : finished[i]) joined[table_.column_of(v)] = kMissingCode;
          record(slot_for(next, joined), weight, value);
        }
      }
      running = std::move(next);
    }
    return {running.begin(), running.end()};
  }

  Entries ratio(const FormulaTerm& term, const CellKey& key) {
    const Entries& below = entries(term.operands[1], key);
    if (below.empty()) refuse_stratum(only(key, term.given));
    const Slot divisor = below[0].second;
    Entries result = entries(term.operands[0], key);
    for (auto& [settings, value] : result) {
      const Slot dividend = std::exchange(value, new_slot());
      record(value, dividend, divisor, true);
    }
    return result;
  }

  const std::vector<FormulaTerm>& terms_;
  const SparseTable& table_;
  std::map<sets::Set, Slots> margins_;
  /// By term and context.
  std::vector<std::unordered_map<CellKey, Entries>> known_;
  std::vector<std::set<sets::Set>> indexed_;
  std::vector<FormulaTape::Step> steps_;
  std::size_t slot_count_;
  std::size_t bytes_ = 0;
  std::size_t calls_ = 0;
  std::size_t most_bytes_;
  Reporter reporter_;
};

}  // namespace

FormulaTape::FormulaTape(const Formula& formula, const SparseTable& table,
                         std::span<const Setting> settings, std::span<const Setting> events,
                         const Progress& progress) {
  TapeRecorder recorder(formula, table, progress);
  const auto& distribution = recorder.entries(formula.terms.size() - 1, table.key_of(settings));
  const TapeRecorder::Slot result = recorder.new_slot();
  for (const Setting& event : events) {
    for (const auto& [key, value] : distribution) {
      if (key[table.column_of(event.variable)] == event.state)
        recorder.record(result, value, TapeRecorder::kOne);
    }
  }
  value_count_ = recorder.slot_count();
  steps_ = recorder.take_steps();
}

double FormulaTape::run(std::span<const double> counts) const {
  std::vector<double> values(value_count_);
  values[0] = 1;
  std::ranges::copy(counts, values.begin() + 1);
  for (const auto& [out, left, right, divides] : steps_) {
    values[out] += divides ? values[left] / values[right] : values[left] * values[right];
  }
  return values.back();
}

}  // namespace hyperdo
