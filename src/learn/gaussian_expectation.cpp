#include "learn/gaussian_expectation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo::measured {
namespace {

constexpr double kMostFilledValues = 5e7;
constexpr std::size_t kMostWithMissing = 2000;

/// The density of the measurements under one regime, as independent standard residuals that are
/// linear in the columns.
class Residuals {
 public:
  Residuals(const Layout& layout, const MixedData& data, std::span<const Maximum> fits,
            const Batch& batch)
      : precision_(data.measurements.size(), data.measurements.size()),
        uses_(data.measurements.size()) {
    std::vector<Matrix> loadings;
    std::size_t count = 0;
    for (std::size_t c = 0; c < fits.size(); ++c) {
      const Component& component = layout.components[c];
      const Indices& free = component.responders[component.arm_of_regime[batch.regime]];
      Indices all(component.width);
      std::iota(all.begin(), all.end(), 0);
      const Matrix root = inverse_root(fits[c].numbers.part(free, free)).value();
      log_scale_ -= log_determinant(root);
      loadings.push_back(
          times_transposed(transposed(fits[c].numbers.part(free, all)), transposed(root)));
      add_measured(data, component, loadings.back(), count);
      count += free.size();
    }
    offsets_ = Matrix(batch.cells.size(), count);
    Indices ones;
    for (std::size_t i = 0; i < offsets_.rows; ++i) {
      std::span<double> rest = offsets_.row(i);
      for (std::size_t c = 0; c < fits.size(); ++c) {
        layout.components[c].ones_in(data.cells, batch.cells[i], ones);
        for (const std::size_t k : ones) add_multiple(rest, 1, loadings[c].row(k));
        rest = rest.subspan(loadings[c].columns);
      }
    }
  }

  /// Takes the places of the measurements that the next rows lack.
  void lack(const Indices& places) {
    places_ = &places;
    const std::optional<Matrix> root = inverse_root(precision_.part(places, places));
    if (!root) throw InputError("the measurements with missing cells are collinear; leave one out");
    log_volume_ = log_determinant(*root);
    covariance_ = times_transposed(*root, *root);
    pulls_.resize(places.size());
  }

  /// Of the lacking measurements, given the others.
  const Matrix& covariance() const { return covariance_; }

  /// Replaces the lacking values, which are 0, by their means. Returns the others' log density.
  double fill(std::span<double> values, std::size_t group) {
    residuals_.assign(offsets_.row(group).begin(), offsets_.row(group).end());
    for (std::size_t place = 0; place < values.size(); ++place) {
      for (const auto& [first, loadings] : uses_[place]) {
        add_multiple(std::span(residuals_).subspan(first), values[place], loadings);
      }
    }
    for (std::size_t i = 0; i < pulls_.size(); ++i) {
      pulls_[i] = 0;
      for (const auto& [first, loadings] : uses_[(*places_)[i]]) {
        pulls_[i] -= dot(loadings, std::span(residuals_).subspan(first));
      }
    }
    double squares = dot(residuals_, residuals_);
    for (std::size_t i = 0; i < pulls_.size(); ++i) {
      squares -= pulls_[i] * (values[(*places_)[i]] = dot(covariance_.row(i), pulls_));
    }
    return log_scale_ + log_volume_ - squares / 2;
  }

 private:
  /// What a unit of one measurement adds to one component's residuals.
  struct Use {
    std::size_t first;
    std::vector<double> loadings;
  };

  void add_measured(const MixedData& data, const Component& component, const Matrix& loadings,
                    std::size_t first) {
    for (std::size_t k = 0; k < component.measured.size(); ++k) {
      const std::size_t place = data.places[component.measured[k]];
      uses_[place].push_back({first, {loadings.row(k).begin(), loadings.row(k).end()}});
      for (std::size_t l = 0; l < component.measured.size(); ++l) {
        precision_(place, data.places[component.measured[l]]) +=
            dot(loadings.row(k), loadings.row(l));
      }
    }
  }

  Matrix precision_;
  std::vector<std::vector<Use>> uses_;
  /// For each of the batch's cells.
  Matrix offsets_;
  double log_scale_ = 0;

  const Indices* places_ = nullptr;
  Matrix covariance_;
  double log_volume_ = 0;
  std::vector<double> residuals_;
  std::vector<double> pulls_;
};

/// Turns logs into shares of one, and returns the log of their sum.
double to_shares(std::span<double> logs) {
  if (logs.size() == 1) return std::exchange(logs[0], 1);
  const double most = std::ranges::max(logs);
  double sum = 0;
  for (double& entry : logs) sum += entry = std::exp(entry - most);
  for (double& entry : logs) entry /= sum;
  return most + std::log(sum);
}

/// Appends a cell for each way to fill in the `parents` that the row lacks.
void append_cells(MixedData& data, std::size_t row, std::span<const VertexId> parents,
                  Indices& cells) {
  std::vector<VertexId> lacking;
  double count = 1;
  for (const VertexId v : parents) {
    if (data.lacks(row, v))
      count *= static_cast<double>(data.cells.state_counts[lacking.emplace_back(v)]);
  }
  if (lacking.empty()) return cells.push_back(data.cell_of_row[row]);
  if ((static_cast<double>(cells.size()) + count) * static_cast<double>(data.variables.size()) >
      kMostFilledValues) {
    throw LimitError(fmt::format(
        "EM lists every way to fill in the missing parents of measurements, and those take over "
        "{:.3g} values; one row lacks {} such as '{}'. Drop the rows with the most missing cells",
        kMostFilledValues, lacking.size(), data.variables[lacking[0]].name));
  }
  const Rows settings = all_settings(data, lacking);
  std::vector<Code> codes(data.keys.size());
  for (std::size_t setting = 0; setting < settings.size; ++setting) {
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const std::size_t v = data.keys[i];
      const bool is_filled = v < settings.columns.size() && !settings.columns[v].empty();
      codes[i] = is_filled ? settings.columns[v][setting] : data.rows->columns[v][row];
    }
    cells.push_back(data.cell_with(codes));
  }
}

}  // namespace

IncompleteRows::IncompleteRows(MixedData& data, const Indices& rows,
                               std::span<const VertexId> parents)
    : batch_(completions(data, rows, parents)) {}

Batch IncompleteRows::completions(MixedData& data, const Indices& rows,
                                  std::span<const VertexId> parents) {
  if (data.measurements.size() > kMostWithMissing) {
    throw LimitError(fmt::format(
        "with missing cells the limit is {} measurements, and there are {}; drop or fill in the "
        "incomplete rows",
        kMostWithMissing, data.measurements.size()));
  }
  std::map<Indices, Indices> by_pattern;
  Indices places;
  for (const std::size_t row : rows) {
    places.clear();
    for (const std::size_t v : data.measurements) {
      if (data.lacks(row, VertexId(v))) places.push_back(data.places[v]);
    }
    by_pattern[places].push_back(row);
  }
  Indices sources;
  Indices cells;
  for (const auto& [lacking, own] : by_pattern) {
    patterns_.push_back({lacking, own.size()});
    for (const std::size_t row : own) {
      starts_.push_back(cells.size());
      append_cells(data, row, parents, cells);
      sources.resize(cells.size(), row);
    }
  }
  starts_.push_back(cells.size());
  return {data, std::move(sources), cells};
}

double IncompleteRows::cycles(const MixedData& data) const {
  const auto width = static_cast<double>(data.measurements.size());
  double total = static_cast<double>(batch_.sources.size()) * width * (width + 100);
  for (const Pattern& pattern : patterns_) total += 2000 + std::pow(pattern.places.size() + 5, 3);
  return total;
}

void IncompleteRows::add_to(Expected& expected, const Layout& layout, const MixedData& data,
                            std::span<const Maximum> fits, std::span<const double> weights,
                            std::span<const double> cell_logs, const Progress& progress) const {
  Residuals residuals(layout, data, fits, batch_);
  Rows filled = *batch_.rows;
  std::vector<double> shares(filled.size);
  std::vector<double> values(data.measurements.size());
  const auto complete = [&](std::size_t entry, const Indices& lacking) {
    for (std::size_t place = 0; place < values.size(); ++place) {
      const MeasuredCells& spread = data.spreads[place];
      values[place] = (filled.values[data.measurements[place]][entry] - spread.mean) /
                      spread.standard_deviation;
    }
    for (const std::size_t place : lacking) values[place] = 0;
    shares[entry] = residuals.fill(values, batch_.groups[entry]);
    for (const std::size_t place : lacking) {
      filled.values[data.measurements[place]].own()[entry] =
          data.spreads[place].mean + data.spreads[place].standard_deviation * values[place];
    }
  };
  std::vector<double> priors;
  const auto add_row = [&](std::size_t first, std::size_t last, const Indices& lacking) {
    const double weight = weights.empty() ? 1 : weights[batch_.sources[first]];
    priors.clear();
    for (std::size_t entry = first; entry < last; ++entry) {
      complete(entry, lacking);
      priors.push_back(last - first > 1 ? cell_logs[batch_.cells[batch_.groups[entry]]] : 0);
      shares[entry] += priors.back();
    }
    const double log_density = to_shares(std::span(shares).subspan(first, last - first));
    expected.log_likelihood += weight * (log_density - to_shares(priors));
    for (std::size_t entry = first; entry < last; ++entry) {
      expected.cell_weights[batch_.cells[batch_.groups[entry]]] += shares[entry] *= weight;
    }
    return weight;
  };

  Matrix covariance(values.size(), values.size());
  Reporter reporter(progress, "completing rows");
  std::size_t row = 0;
  for (const auto& [lacking, row_count] : patterns_) {
    reporter.report(static_cast<double>(row) / static_cast<double>(starts_.size()));
    residuals.lack(lacking);
    double weight = 0;
    for (const std::size_t end = row + row_count; row < end; ++row) {
      weight += add_row(starts_[row], starts_[row + 1], lacking);
    }
    for (std::size_t i = 0; i < lacking.size(); ++i) {
      for (std::size_t j = 0; j < lacking.size(); ++j) {
        covariance(lacking[i], lacking[j]) += weight * residuals.covariance()(i, j);
      }
    }
  }
  BatchSums sums(layout, data, batch_, filled, shares, true);
  sums.add_covariance(covariance);
  sums.add_to(expected.sums);
}

}  // namespace hyperdo::measured
