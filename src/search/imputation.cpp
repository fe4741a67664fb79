#include "search/imputation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "search/gaussian_family.hpp"

namespace hyperdo::search {

/// A child's distribution given its parents, smoothed by one row spread over the table.
class FamilyTable {
 public:
  FamilyTable() = default;

  template <class Counts>
  FamilyTable(const Rows& rows, VertexId child, const Parents& parents, const Counts& counts)
      : scope_(parents) {
    scope_.push_back(child);
    std::size_t size = 1;
    for (const VertexId v : scope_) size *= rows.state_counts[v];
    values_.assign(size, 1 / static_cast<double>(size));
    for (std::size_t row = 0; row < rows.size; ++row) {
      if (counts(row)) values_[cell(rows, row)] += rows.weight(row);
    }
    const std::size_t states = rows.state_counts[child];
    for (auto first = values_.begin(); first != values_.end(); first += states) {
      const double total = std::reduce(first, first + states);
      std::for_each(first, first + states, [&](double& value) { value /= total; });
    }
  }

  /// Multiplies in the row's probability for each state of `variable`, and rescales.
  void weigh(const Rows& rows, std::size_t row, VertexId variable, std::span<double> odds) const {
    std::size_t stride = 1;
    for (std::size_t i = scope_.size(); scope_[--i] != variable;)
      stride *= rows.state_counts[scope_[i]];
    const std::size_t first = cell(rows, row) - rows.columns[variable][row] * stride;
    double total = 0;
    for (std::size_t s = 0; s < odds.size(); ++s) total += odds[s] *= values_[first + s * stride];
    for (double& value : odds) value /= total;
  }

 private:
  std::size_t cell(const Rows& rows, std::size_t row) const {
    std::size_t index = 0;
    for (const VertexId v : scope_) index = index * rows.state_counts[v] + rows.columns[v][row];
    return index;
  }

  std::vector<VertexId> scope_;
  std::vector<double> values_;
};

namespace {

Code drawn_state(std::span<const double> probabilities, Random& random) {
  double left = random.uniform();
  Code state = 0;
  while (state + 1U < probabilities.size() && (left -= probabilities[state]) >= 0) ++state;
  return state;
}

bool is_incomplete(const Rows& rows, std::size_t row) {
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    if (lacks_cell(rows, column, row)) return true;
  }
  return false;
}

}  // namespace

Imputation::Imputation(const Rows& rows, const Regimes& regimes, std::uint64_t seed)
    : rows_(rows),
      regimes_(regimes),
      seed_(seed),
      missing_(rows.columns.size() - (regimes.size() > 1 ? 1 : 0)),
      both_missing_(variable_count() * variable_count()),
      total_(total_weight(rows)) {
  if (!rows_.weights.empty()) split_incomplete_rows();
  std::vector<VertexId> lacking;
  for (std::uint32_t row = 0; row < rows_.size; ++row) {
    lacking.clear();
    for (VertexId v; v < variable_count(); ++v) {
      if (lacks_cell(rows_, v, row)) lacking.push_back(v);
    }
    for (const VertexId v : lacking) {
      missing_[v].push_back(row);
      for (const VertexId other : lacking)
        both_missing_[v * variable_count() + other] += rows_.weight(row);
    }
  }
  for (VertexId v; v < variable_count(); ++v) draw_from_margin(v);
}

void Imputation::draw_from_margin(VertexId variable) {
  Random random(seed_, Purpose::kImputation, 0, variable);
  if (rows_.is_measurement(variable)) {
    NormalBelief belief;
    LinearFamily(rows_, Regimes(1), variable, {}).weigh(rows_, 0, variable, belief);
    std::vector<double>& values = rows_.values[variable].own();
    // A resample may hold one value, or none.
    const auto seen = std::ranges::find_if(values, [](double x) { return !std::isnan(x); });
    const double only = seen == values.end() ? 0 : *seen;
    for (const std::uint32_t row : missing_[variable]) {
      values[row] = belief.precision > 0 ? belief.draw(random) : only;
    }
    return;
  }
  std::vector<Code>& codes = rows_.columns[variable];
  const FamilyTable margin(rows_, variable, {},
                           [&](std::size_t row) { return codes[row] != kMissingCode; });
  for (const std::uint32_t row : missing_[variable]) {
    std::vector<double> odds(rows_.state_counts[variable], 1);
    codes[row] = 0;
    margin.weigh(rows_, row, variable, odds);
    codes[row] = drawn_state(odds, random);
  }
}

/// One draw for many observations would pass for evidence.
void Imputation::split_incomplete_rows() {
  double observations = 0;
  for (std::size_t row = 0, size = rows_.size; row < size; ++row) {
    if (rows_.weights[row] <= 1 || !is_incomplete(rows_, row)) continue;
    const double copies = std::ceil(rows_.weights[row]);
    observations += copies;
    if (observations > kMostImputedRows) {
      throw LimitError(fmt::format(
          "the rows with missing cells stand for over {:.0f} observations; scale the weights to "
          "the size of the sample, or learn from a sample of it",
          kMostImputedRows));
    }
    rows_.size += static_cast<std::size_t>(copies) - 1;
    rows_.weights[row] /= copies;
    rows_.weights.resize(rows_.size, double{rows_.weights[row]});
    for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
      const auto repeat = [&]<class Cell>(std::vector<Cell>& cells) {
        cells.resize(rows_.size, Cell{cells[row]});
      };
      rows_.is_measurement(column) ? repeat(rows_.values[column].own())
                                   : repeat(rows_.columns[column]);
    }
  }
}

bool Imputation::counts_for(std::size_t row, VertexId child) const {
  return regimes_.size() == 1 ||
         !std::ranges::binary_search(regimes_[rows_.columns.back()[row]], child);
}

/// By child, each in the list for its kind.
struct Imputation::Fitted {
  std::vector<FamilyTable> tables;
  std::vector<LinearFamily> regressions;
  /// For each variable, itself and its children.
  std::vector<std::vector<VertexId>> families;
};

Imputation::Fitted Imputation::fit(const Dag& dag) const {
  Fitted fitted{std::vector<FamilyTable>(dag.size()), std::vector<LinearFamily>(dag.size()),
                std::vector<std::vector<VertexId>>(dag.size())};
  parallel_for(dag.size(), [&](std::size_t begin, std::size_t end) {
    for (VertexId v(begin); v < end; ++v) {
      if (rows_.is_measurement(v)) {
        fitted.regressions[v] = {rows_, regimes_, v, dag[v]};
      } else {
        fitted.tables[v] = {rows_, v, dag[v], [&](std::size_t row) { return counts_for(row, v); }};
      }
    }
  });
  for (VertexId child; child < dag.size(); ++child) {
    fitted.families[child].push_back(child);
    for (const VertexId parent : dag[child]) fitted.families[parent].push_back(child);
  }
  return fitted;
}

void Imputation::redraw_cell(const Fitted& fitted, VertexId v, std::size_t row, Random& random) {
  if (rows_.is_measurement(v)) {
    NormalBelief belief;
    for (const VertexId child : fitted.families[v]) {
      if (counts_for(row, child)) fitted.regressions[child].weigh(rows_, row, v, belief);
    }
    // Without its own family, a weak child could send it anywhere.
    if (counts_for(row, v) && belief.precision > 0)
      rows_.values[v].own()[row] = belief.draw(random);
    return;
  }
  thread_local std::vector<double> odds;
  odds.assign(rows_.state_counts[v], 1 / static_cast<double>(rows_.state_counts[v]));
  for (const VertexId child : fitted.families[v]) {
    if (!counts_for(row, child)) continue;
    rows_.is_measurement(child) ? fitted.regressions[child].weigh(rows_, row, v, odds)
                                : fitted.tables[child].weigh(rows_, row, v, odds);
  }
  rows_.columns[v][row] = drawn_state(odds, random);
}

void Imputation::redraw(const Dag& dag) {
  const Fitted fitted = fit(dag);
  constexpr std::size_t kRowsPerJob = 1024;
  const auto redraw_rows = [&](std::size_t job) {
    Random random(seed_, Purpose::kImputation, sweeps_, job);
    for (VertexId v; v < dag.size(); ++v) {
      const auto first = std::ranges::lower_bound(missing_[v], job * kRowsPerJob);
      const auto last = std::ranges::lower_bound(missing_[v], (job + 1) * kRowsPerJob);
      for (const std::uint32_t row : std::span(first, last)) redraw_cell(fitted, v, row, random);
    }
  };
  ++sweeps_;
  parallel_for(rows_.size / kRowsPerJob + 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t job = begin; job < end; ++job) redraw_rows(job);
  });
}

double Imputation::share_observed(VertexId first, VertexId second) const {
  const auto lacking = [&](VertexId a, VertexId b) {
    return both_missing_[a * variable_count() + b];
  };
  const double lost = lacking(first, first) + lacking(second, second) - lacking(first, second);
  return std::max(1 - lost / total_, 1e-9);
}

ImputedScore::ImputedScore(const Score& score, const Imputation& imputation, double parameter_price)
    : score_(score), price_(parameter_price) {
  for (VertexId v; v < score.variable_count(); ++v) {
    const double share = imputation.share_observed(v, v);
    is_measurement_.push_back(imputation.rows().is_measurement(v));
    states_.push_back(is_measurement_[v] ? 2
                                         : static_cast<double>(imputation.rows().state_counts[v]));
    inflated_states_.push_back(1 + (states_[v] - 1) * (2 - share) / share);
  }
}

Neighbourhood ImputedScore::around(VertexId child, std::span<const VertexId> parents) const {
  // The parameters' price with each vertex toggled, and last with none.
  const auto prices = [&](const std::vector<double>& states) {
    double settings = 1;
    double slopes = 0;
    const auto count = [&](VertexId v, bool adds) {
      if (is_measurement_[v])
        return std::pair(settings, slopes + (adds ? 1 : -1) * (states[v] - 1));
      return std::pair(adds ? settings * states[v] : settings / states[v], slopes);
    };
    for (const VertexId parent : parents) std::tie(settings, slopes) = count(parent, true);
    const double each = price_ * (states[child] - 1);
    std::vector<double> all(states.size() + 1, each * (settings + slopes));
    for (VertexId v; v < states.size(); ++v) {
      const auto [new_settings, new_slopes] = count(v, !std::ranges::binary_search(parents, v));
      all[v] = each * (new_settings + new_slopes);
    }
    return all;
  };
  const std::vector<double> plain = prices(states_);
  const std::vector<double> inflated = prices(inflated_states_);
  Neighbourhood near = score_.around(child, parents);
  const double surcharge = inflated.back() - plain.back();
  near.score -= surcharge;
  for (VertexId v; v < states_.size(); ++v) near.gains[v] += surcharge - (inflated[v] - plain[v]);
  return near;
}

}  // namespace hyperdo::search
