#include "learn/pseudo_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo {
namespace {

class PseudoLikelihood {
 public:
  PseudoLikelihood(const FittedComponent& component, const Statistics& statistics)
      : component_(component), statistics_(statistics), uses_(component.sizes.size()) {
    for (std::size_t edge = 0; edge < component.scopes.size(); ++edge) {
      for (std::size_t axis = 0; axis < component.scopes[edge].size(); ++axis) {
        uses_[component.scopes[edge][axis]].push_back({edge, component.strides[edge][axis]});
      }
    }
    Batch together;
    for (std::size_t v = component.first_member; v < uses_.size(); ++v) {
      if (!add_own_batch(v)) together.members.push_back(v);
    }
    if (together.members.empty()) return;
    together.edges = edges_at(together.members);
    for (std::size_t row = 0; row < statistics.rows.size; ++row) {
      together.rows.push_back({row, statistics.rows.weights[row]});
    }
    batches_.push_back(std::move(together));
  }

  double cycles() const {
    std::size_t total = 0;
    for (const Batch& batch : batches_) {
      for (const std::size_t v : batch.members) {
        total += batch.rows.size() * uses_[v].size() * (4 + 4 * component_.sizes[v]);
      }
    }
    return static_cast<double>(total);
  }

  /// The parts depend only on the rows, so the sum is the same on any threads.
  double operator()(const Tables& logs, Tables& residuals) const {
    const auto parts = static_cast<std::size_t>(std::clamp(cycles() / 50'000, 1.0, 8.0));
    std::vector<Tables> part_residuals(parts, component_.filled(0));
    std::vector<double> totals(parts);
    parallel_for(parts, [&](std::size_t first, std::size_t last) {
      for (std::size_t part = first; part < last; ++part) {
        totals[part] = add_part(part, parts, logs, part_residuals[part]);
      }
    });
    residuals = std::move(part_residuals[0]);
    for (const Tables& part : std::span(part_residuals).subspan(1)) {
      for (std::size_t i = 0; i < part.size(); ++i) {
        std::ranges::transform(residuals[i], part[i], residuals[i].begin(), std::plus());
      }
    }
    return std::accumulate(totals.begin(), totals.end(), 0.0);
  }

 private:
  struct Use {
    std::size_t edge;
    std::size_t stride;
  };
  struct WeightedRow {
    std::size_t row = 0;
    double weight = 0;
  };
  /// Members whose conditionals are summed over the same rows.
  struct Batch {
    std::vector<std::size_t> members = {};
    std::vector<std::size_t> edges = {};
    std::vector<WeightedRow> rows = {};
  };

  static std::vector<std::size_t> distinct(std::vector<std::size_t> values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  }

  std::vector<std::size_t> edges_at(std::span<const std::size_t> members) const {
    std::vector<std::size_t> edges;
    for (const std::size_t v : members) {
      for (const Use& use : uses_[v]) edges.push_back(use.edge);
    }
    return distinct(std::move(edges));
  }

  bool responds(std::size_t row, std::size_t v) const {
    return component_.responds[statistics_.regimes[row]][v];
  }

  /// If the member's neighbourhood has far fewer settings than there are rows, one row stands for
  /// all that show the same setting.
  bool add_own_batch(std::size_t member) {
    const Rows& rows = statistics_.rows;
    Batch batch{{member}, edges_at({&member, 1})};
    std::vector<std::size_t> near;
    for (const std::size_t edge : batch.edges) {
      near.insert(near.end(), component_.scopes[edge].begin(), component_.scopes[edge].end());
    }
    near = distinct(std::move(near));
    std::size_t settings = 1;
    for (const std::size_t v : near) {
      settings *= component_.sizes[v];
      if (settings > rows.size / 2) return false;
    }
    std::vector<std::size_t> keys(rows.size);
    for (const std::size_t v : near) {
      const Code* codes = rows.columns[v].data();
      for (std::size_t& key : keys) key = key * component_.sizes[v] + *codes++;
    }
    batch.rows.resize(settings);
    for (std::size_t row = 0; row < rows.size; ++row) {
      WeightedRow& kept = batch.rows[keys[row]];
      if (responds(row, member)) kept = {row, kept.weight + rows.weights[row]};
    }
    std::erase_if(batch.rows, [](const WeightedRow& kept) { return kept.weight == 0; });
    batches_.push_back(std::move(batch));
    return true;
  }

  double add_part(std::size_t part, std::size_t parts, const Tables& logs,
                  Tables& residuals) const {
    std::vector<std::size_t> cells(logs.size());
    std::vector<double> line;
    double total = 0;
    for (const auto& [members, edges, rows] : batches_) {
      for (std::size_t i = rows.size() * part / parts; i < rows.size() * (part + 1) / parts; ++i) {
        const auto [row, weight] = rows[i];
        for (const std::size_t edge : edges)
          cells[edge] = component_.cell(edge, statistics_.rows, row);
        for (const std::size_t v : members) {
          if (responds(row, v))
            total += weight * add_conditional(v, rows[i], cells, logs, line, residuals);
        }
      }
    }
    return total;
  }

  /// Returns the log probability of the member's state. `line` is room to work in.
  double add_conditional(std::size_t v, WeightedRow row, std::span<const std::size_t> cells,
                         const Tables& logs, std::vector<double>& line, Tables& residuals) const {
    const std::size_t seen = statistics_.rows.columns[v][row.row];
    line.assign(component_.sizes[v], 0);
    for (const auto& [edge, stride] : uses_[v]) {
      const double* entries = logs[edge].data() + cells[edge] - seen * stride;
      for (std::size_t s = 0; s < line.size(); ++s) line[s] += entries[s * stride];
    }
    const double log_probability = to_residuals(line, seen, row.weight);
    for (const auto& [edge, stride] : uses_[v]) {
      double* entries = residuals[edge].data() + cells[edge] - seen * stride;
      for (std::size_t s = 0; s < line.size(); ++s) entries[s * stride] += line[s];
    }
    return log_probability;
  }

  /// Replaces log weights by observed less expected counts, and returns the log probability.
  static double to_residuals(std::vector<double>& line, std::size_t seen, double weight) {
    const double peak = std::ranges::max(line);
    const double log_seen = line[seen] - peak;
    double normaliser = 0;
    for (double& entry : line) normaliser += entry = std::exp(entry - peak);
    for (double& entry : line) entry *= -weight / normaliser;
    line[seen] += weight;
    return log_seen - std::log(normaliser);
  }

  const FittedComponent& component_;
  const Statistics& statistics_;
  std::vector<std::vector<Use>> uses_;
  std::vector<Batch> batches_;
};

}  // namespace

Objective pseudo_likelihood(const FittedComponent& component, const Statistics& statistics) {
  const auto pseudo = std::make_shared<const PseudoLikelihood>(component, statistics);
  return {[pseudo](const Tables& logs, Tables& residuals) { return (*pseudo)(logs, residuals); },
          pseudo->cycles()};
}

}  // namespace hyperdo
