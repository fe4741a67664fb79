#include "search/count_score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "hyperdo/core/parallel.hpp"
#include "search/family_rows.hpp"
#include "table/flag_rows.hpp"

namespace hyperdo::search {
namespace {

/// The log-likelihood, less a price for each parameter.
class PenalisedRule {
 public:
  PenalisedRule(double price, std::size_t rows)
      : price_(price), terms_(std::min<std::size_t>(rows + 1, 1U << 16U)) {
    for (std::size_t n = 0; n < terms_.size(); ++n) terms_[n] = term(static_cast<double>(n), {});
  }

  struct Shape {};
  static Shape shape(double /*cells*/) { return {}; }
  double penalty(double cells) const { return price_ * cells; }
  static double term(double count, Shape) { return count > 0 ? count * std::log(count) : 0; }
  double term(std::uint32_t count, Shape) const {
    return count < terms_.size() ? terms_[count] : term(static_cast<double>(count), {});
  }

 private:
  double price_;
  std::vector<double> terms_;
};

struct DirichletRule {
  struct Shape {
    double share;
    double log_gamma_share;
  };
  Shape shape(double cells) const { return {sample_size / cells, log_gamma(sample_size / cells)}; }
  static double penalty(double /*cells*/) { return 0; }
  static double term(double count, Shape shape) {
    return count > 0 ? log_gamma(count + shape.share) - shape.log_gamma_share : 0;
  }
  static double log_gamma(double x) {
    int sign = 0;  // std::lgamma keeps it in a global, which threads would share.
    return lgamma_r(x, &sign);
  }

  double sample_size;
};

/// Scores all of a family's neighbours in one pass. Each variable has a flag for every state but
/// its last, so the sum of a cell's rows of flags counts that cell against every variable.
///
/// A `Rule` gives a table's score as the sum of `term(count, shape(cells))` over its cells, less
/// `penalty(cells)`. A family scores its table less its parents', so equivalent DAGs tie.
template <class Rule, class Count>
class CountScore final : public Score {
 public:
  CountScore(const Rows& rows, const Regimes& regimes, Rule rule)
      : rows_(rows),
        regimes_(regimes),
        rule_(std::move(rule)),
        states_(rows.state_counts.data(), rows.columns.size() - (regimes.size() > 1)),
        flags_(rows.size, std::reduce(states_.begin(), states_.end()) - states_.size()),
        totals_(flags_.padded_width()) {
    lay_out_flags();
    set_flags();
    std::vector<std::uint32_t> all(rows.size);
    std::iota(all.begin(), all.end(), 0);
    count_flags(all, totals_);
  }

  std::size_t variable_count() const override { return states_.size(); }

  Neighbourhood around(VertexId child, std::span<const VertexId> parents) const override {
    thread_local FamilyRows family;
    family.sort(rows_, regimes_, child, parents);
    std::vector<Count> table(family.cell_count());
    for (std::size_t cell = 0; cell < table.size(); ++cell)
      table[cell] = weight_of(family.in(cell));

    Neighbourhood near{family_score(table, states_[child]), grown(family, table, states_[child])};
    std::size_t stride = table.size();
    for (const VertexId parent : parents) {
      stride /= states_[parent];
      near.gains[parent] = family_score(summed(table, stride, states_[parent]), states_[child]);
    }
    for (double& gain : near.gains) gain -= near.score;
    near.gains[child] = -std::numeric_limits<double>::infinity();
    return near;
  }

 private:
  /// Flags lie state by state, and within a state by `by_states_`, so that loops over them are
  /// long.
  void lay_out_flags() {
    by_states_.resize(states_.size());
    std::iota(by_states_.begin(), by_states_.end(), 0);
    std::ranges::stable_sort(by_states_, std::greater(), [&](std::size_t v) { return states_[v]; });
    for (const std::size_t states : states_) {
      flags_of_state_.resize(std::max(flags_of_state_.size(), states - 1));
      for (std::size_t state = 0; state + 1 < states; ++state) ++flags_of_state_[state];
    }
  }

  void set_flags() {
    std::vector<std::vector<FlagRows::Column>> columns(states_.size());
    std::size_t position = 0;
    for (const std::size_t count : flags_of_state_) {
      for (std::size_t i = 0; i < count; ++i) columns[i].push_back(flags_.column(position++));
    }
    for (auto& of_state : columns) of_state.push_back({flags_.column(0).first, 0});
    constexpr std::size_t kRowsInCache = 512;
    const auto set_block = [&, stride = flags_.stride()](std::size_t begin, std::size_t end) {
      for (std::size_t i = 0; i < flags_of_state_[0]; ++i) {
        const Code* codes = rows_.columns[by_states_[i]].data();
        const FlagRows::Column* of_state = columns[i].data();
        for (std::size_t row = begin, offset = begin * stride, step = stride; row < end;
             ++row, offset += step) {
          const auto [first, unit] = of_state[codes[row]];
          first[offset] += unit;
        }
      }
    };
    if (flags_of_state_.empty()) return;
    parallel_for((rows_.size + kRowsInCache - 1) / kRowsInCache, [&](auto begin, auto end) {
      for (std::size_t block = begin; block < end; ++block) {
        set_block(block * kRowsInCache, std::min((block + 1) * kRowsInCache, rows_.size));
      }
    });
  }

  Count weight_of(std::span<const std::uint32_t> rows) const {
    if (rows_.weights.empty()) return static_cast<Count>(rows.size());
    Count total = 0;
    for (const std::uint32_t row : rows) total += rows_.weights[row];
    return total;
  }

  void count_flags(std::span<const std::uint32_t> rows, std::vector<Count>& counts) const {
    if constexpr (std::is_integral_v<Count>) {
      flags_.sum(rows, counts);
    } else {
      flags_.sum(rows, rows_.weights, counts);
    }
  }

  /// The table summed over one axis.
  static std::vector<Count> summed(std::span<const Count> table, std::size_t stride,
                                   std::size_t states) {
    std::vector<Count> sums(table.size() / states);
    const Count* next = table.data();
    for (std::size_t start = 0; start < sums.size(); start += stride) {
      for (std::size_t state = 0; state < states; ++state) {
        for (std::size_t i = 0; i < stride; ++i) sums[start + i] += *next++;
      }
    }
    return sums;
  }

  double table_score(std::span<const Count> table) const {
    const auto cells = static_cast<double>(table.size());
    const auto shape = rule_.shape(cells);
    double score = -rule_.penalty(cells);
    for (const Count count : table) score += rule_.term(count, shape);
    return score;
  }

  double family_score(std::span<const Count> table, std::size_t child_states) const {
    return table_score(table) - table_score(summed(table, 1, child_states));
  }

  /// For each variable in the order of `by_states_`, the score of a table with it as one more axis.
  class Extensions {
   public:
    Extensions(const CountScore& owner, std::size_t cells)
        : owner_(owner),
          shapes_(owner.states_.size()),
          scores_(shapes_.size()),
          last_(shapes_.size()) {
      for (std::size_t i = 0; i < scores_.size(); ++i) {
        const auto all = static_cast<double>(cells * owner.states_[owner.by_states_[i]]);
        shapes_[i] = owner.rule_.shape(all);
        scores_[i] = -owner.rule_.penalty(all);
      }
    }

    void add_cell(const Count* flag_counts, Count weight) {
      std::ranges::fill(last_, weight);
      for (const std::size_t size : owner_.flags_of_state_) {
        add_terms(flag_counts, size);
        for (std::size_t i = 0; i < size; ++i) last_[i] -= flag_counts[i];
        flag_counts += size;
      }
      add_terms(last_.data(), last_.size());
    }

    double operator[](std::size_t i) const { return scores_[i]; }

   private:
    void add_terms(const Count* counts, std::size_t size) {
      for (std::size_t i = 0; i < size; ++i) scores_[i] += owner_.rule_.term(counts[i], shapes_[i]);
    }

    const CountScore& owner_;
    std::vector<typename Rule::Shape> shapes_;
    std::vector<double> scores_;
    std::vector<Count> last_;
  };

  /// The family's score with each variable as one more parent.
  std::vector<double> grown(const FamilyRows& family, std::span<const Count> table,
                            std::size_t child_states) const {
    const std::size_t settings = table.size() / child_states;
    Extensions joint(*this, table.size());
    Extensions margin(*this, settings);
    std::vector<Count> counts(totals_.size());
    std::vector<Count> of_setting(totals_.size());
    // The fullest cell is visited last. Whole counts are then what the others leave.
    const std::size_t fullest = std::ranges::max_element(table) - table.begin();
    count_flags(family.in(table.size()), counts);
    std::vector<Count> left(totals_.size());
    std::ranges::transform(totals_, counts, left.begin(), std::minus());
    for (std::size_t i = 1; i <= settings; ++i) {
      const std::size_t start = (fullest / child_states + i) % settings * child_states;
      Count weight = 0;
      for (std::size_t k = 1; k <= child_states; ++k) {
        const std::size_t cell = start + (fullest + k) % child_states;
        if (table[cell] == 0) continue;
        if (std::is_integral_v<Count> && cell == fullest) {
          counts = left;
        } else {
          count_flags(family.in(cell), counts);
        }
        std::ranges::transform(left, counts, left.begin(), std::minus());
        std::ranges::transform(of_setting, counts, of_setting.begin(), std::plus());
        joint.add_cell(counts.data(), table[cell]);
        weight += table[cell];
      }
      if (weight == 0) continue;
      margin.add_cell(of_setting.data(), weight);
      std::ranges::fill(of_setting, 0);
    }
    std::vector<double> scores(states_.size(), -std::numeric_limits<double>::infinity());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const std::size_t v = by_states_[i];
      // A constant would tie with leaving it out.
      if (states_[v] > 1 && child_states > 1 && table.size() * states_[v] <= kMostFamilyCells) {
        scores[v] = joint[i] - margin[i];
      }
    }
    return scores;
  }

  const Rows& rows_;
  Regimes regimes_;
  Rule rule_;
  std::span<const std::size_t> states_;
  std::vector<std::size_t> by_states_;
  std::vector<std::size_t> flags_of_state_;
  FlagRows flags_;
  std::vector<Count> totals_;
};

template <class Rule>
std::unique_ptr<Score> score_by(Rule rule, const Rows& rows, const Regimes& regimes) {
  if (rows.weights.empty()) {
    return std::make_unique<CountScore<Rule, std::uint32_t>>(rows, regimes, std::move(rule));
  }
  return std::make_unique<CountScore<Rule, double>>(rows, regimes, std::move(rule));
}

}  // namespace

std::unique_ptr<Score> count_score(const Rows& rows, const Regimes& regimes, Criterion criterion,
                                   double sample_size) {
  if (criterion == Criterion::kBdeu) return score_by(DirichletRule{sample_size}, rows, regimes);
  const Prices prices = prices_of(criterion, total_weight(rows), rows.columns.size());
  return score_by(PenalisedRule(prices.parameter, rows.size), rows, regimes);
}

}  // namespace hyperdo::search
