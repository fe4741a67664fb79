#include "infer/gaussian_likelihood.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "infer/gaussian_intercepts.hpp"

namespace hyperdo {
namespace {

/// With the copies that the categories' engine takes.
constexpr double kFactorEntryBytes = 6 * sizeof(double);

std::vector<std::size_t> regions_of_rows(const GaussianSystem& system) {
  const Hypergraph& graph = system.model().graph();
  DisjointSets sets(system.size());
  std::vector<bool> is_constant(system.size());
  for (const auto& [first, end, component, is_exact] : system.blocks()) {
    is_constant[first] = is_exact && graph.tail(graph.incoming(system.variable(first))[0]).empty();
    for (std::size_t row = first; row < end; ++row) {
      sets.join(first, row);
      for (const auto& [parent, value] : system.slopes(row)) {
        if (!is_constant[parent]) sets.join(parent, row);
      }
    }
  }
  std::vector<std::size_t> regions(system.size());
  for (std::size_t row = 0; row < regions.size(); ++row) regions[row] = sets.first(row);
  return regions;
}

struct EvidenceRegion {
  /// Positions among the informative variables, and among the determined ones.
  std::vector<std::size_t> informative;
  std::vector<std::size_t> determined;
  std::vector<const InterceptGroup*> groups;
  /// Each group's setting s > 0 has the column `offsets[group] + s`. Column 0 is for the base.
  std::vector<std::size_t> offsets;
  std::size_t last_column = 0;
};

/// Everything is linear in h, so a setting's numbers are sums of columns. Regions do not act on one
/// another, and so share the columns.
class EvidenceMisfits {
 public:
  EvidenceMisfits(const GaussianEvidence& evidence, std::span<const Setting> known,
                  const QueryOptions& options)
      : evidence_(evidence), system_(evidence.system()), known_(known), options_(options) {
    const std::vector<std::size_t> region_of = regions_of_rows(system_);
    intercepts_ = intercepts_of(system_, known, region_of);
    const auto informative = evidence.informative();
    const auto determined = evidence.determined();
    for (std::size_t i = 0; i < informative.size(); ++i) {
      regions_[region_of[system_.row(informative[i])]].informative.push_back(i);
    }
    for (std::size_t i = 0; i < determined.size(); ++i) {
      regions_[region_of[system_.row(determined[i])]].determined.push_back(i);
    }
    std::size_t columns = 1;
    for (const InterceptGroup& group : intercepts_.groups) {
      const auto found = regions_.find(group.region);
      if (found == regions_.end()) continue;
      EvidenceRegion& region = found->second;
      region.groups.push_back(&group);
      region.offsets.push_back(region.last_column);
      region.last_column += group.setting_count - 1;
      columns = std::max(columns, region.last_column + 1);
    }
    require_memory(2.0 * sizeof(double) * static_cast<double>(columns) *
                       static_cast<double>(informative.size() + determined.size()),
                   options, "the categories that act on the measured evidence", "Observe some");
    misfits_ = solved_ = Panel(informative.size(), columns);
    contradictions_ = Panel(determined.size(), columns);
    magnitudes_.resize(determined.size());
    Reporter reporter(options.progress, "weighing the evidence");
    for (std::size_t first = 0; first < columns; first += Panel::kWidth) {
      reporter.report(static_cast<double>(first) / static_cast<double>(columns));
      fill_columns(first, std::min(Panel::kWidth, columns - first));
    }
  }

  std::vector<LogFactor> factors() const {
    std::map<std::vector<VertexId>, std::vector<double>> sums{{{}, {evidence_.log_peak()}}};
    double bytes = 0;
    for (const auto& [first_row, region] : regions_) {
      const auto [scope, count] = joint_scope(system_.model(), region.groups);
      if (!sums.contains(scope)) bytes += kFactorEntryBytes * count;
      const double passing = sizeof(double) * count * static_cast<double>(region.groups.size());
      if (bytes + passing > options_.memory_limit) {
        require_memory(bytes + passing, options_,
                       fmt::format("the {:.3g} settings of {}, which the measured evidence ties "
                                   "together,",
                                   count, listed(system_.model().graph().names(), scope)),
                       "Observe some of them");
      }
      std::vector<double>& logs = sums[scope];
      logs.resize(static_cast<std::size_t>(count));
      add_region(region, scope, logs);
    }
    std::vector<LogFactor> found;
    found.reserve(sums.size());
    for (auto& [scope, logs] : sums) found.push_back({scope, std::move(logs)});
    return found;
  }

 private:
  Panel columns_of_h(std::size_t first, std::size_t width) const {
    Panel panel(system_.size(), width);
    for (std::size_t row = 0; first == 0 && row < system_.size(); ++row) {
      panel[row][0] = intercepts_.base[row];
    }
    for (const auto& [first_row, region] : regions_) {
      for (std::size_t g = 0; g < region.groups.size(); ++g) {
        const std::size_t offset = region.offsets[g];
        const std::size_t end = std::min(first + width, offset + region.groups[g]->setting_count);
        for (std::size_t column = std::max(first, offset + 1); column < end; ++column) {
          region.groups[g]->add_to(panel, column - first, column - offset);
        }
      }
    }
    return panel;
  }

  void fill_columns(std::size_t first, std::size_t width) {
    Panel prior = columns_of_h(first, width);
    system_.forward(prior);
    const auto informative = evidence_.informative();
    Panel seen(informative.size(), width);
    for (std::size_t i = 0; i < informative.size(); ++i) {
      if (first == 0) seen[i][0] = find_setting(known_, informative[i])->value;
      std::copy_n(seen[i], width, misfits_[i] + first);
      add_multiple(misfits_[i] + first, -1, prior[system_.row(informative[i])], width);
    }
    Panel means = prior;
    const Panel solved = evidence_.condition(system_, means, seen);
    for (std::size_t i = 0; i < informative.size(); ++i) {
      std::copy_n(solved[i], width, solved_[i] + first);
    }
    if (!evidence_.determined().empty()) fill_contradictions(first, prior, means);
  }

  void fill_contradictions(std::size_t first, const Panel& prior, const Panel& means) {
    std::vector<double> sizes(system_.size());
    for (const auto& [first_row, end, component, is_exact] : system_.blocks()) {
      for (std::size_t row = first_row; row < end; ++row) {
        for (std::size_t k = 0; k < means.width; ++k) {
          sizes[row] = std::max({sizes[row], std::abs(prior[row][k]), std::abs(means[row][k])});
        }
      }
      if (!is_exact) continue;
      double terms = intercepts_.magnitudes[first_row];
      for (const auto& [parent, value] : system_.slopes(first_row)) {
        terms += std::abs(value) * sizes[parent];
      }
      sizes[first_row] += terms / system_.diagonal(first_row);
    }
    for (std::size_t i = 0; i < evidence_.determined().size(); ++i) {
      const VertexId variable = evidence_.determined()[i];
      std::copy_n(means[system_.row(variable)], means.width, contradictions_[i] + first);
      if (first == 0) contradictions_[i][0] -= find_setting(known_, variable)->value;
      magnitudes_[i] = std::max(magnitudes_[i], sizes[system_.row(variable)]);
    }
  }

  void add_region(const EvidenceRegion& region, std::span<const VertexId> scope,
                  std::span<double> logs) const {
    std::vector<std::vector<std::size_t>> settings;
    settings.reserve(region.groups.size());
    for (const InterceptGroup* group : region.groups) {
      settings.push_back(part_settings(system_.model(), scope, group->scope));
    }
    std::vector<std::size_t> columns;
    const auto sum_of = [&](const double* row) {
      double sum = row[0];
      for (const std::size_t column : columns) sum += row[column];
      return sum;
    };
    Reporter reporter(options_.progress, "weighing the evidence");
    for (std::size_t s = 0; s < logs.size(); ++s) {
      if (s % 256 == 255)
        reporter.report(static_cast<double>(s) / static_cast<double>(logs.size()));
      columns.clear();
      for (std::size_t g = 0; g < settings.size(); ++g) {
        if (settings[g][s] > 0) columns.push_back(region.offsets[g] + settings[g][s]);
      }
      for (const std::size_t i : region.informative) {
        logs[s] -= 0.5 * sum_of(misfits_[i]) * sum_of(solved_[i]);
      }
      for (const std::size_t i : region.determined) {
        if (is_rounding(sum_of(contradictions_[i]), magnitudes_[i])) continue;
        logs[s] = -std::numeric_limits<double>::infinity();
      }
    }
  }

  const GaussianEvidence& evidence_;
  const GaussianSystem& system_;
  std::span<const Setting> known_;
  const QueryOptions& options_;
  Intercepts intercepts_;
  std::map<std::size_t, EvidenceRegion> regions_;
  /// Of the informative variables: seen less expected, and that times their inverse covariance.
  Panel misfits_;
  Panel solved_;
  /// Of the determined ones: implied less seen, and the size of its terms.
  Panel contradictions_;
  std::vector<double> magnitudes_;
};

}  // namespace

Cost likelihood_cost(const GaussianEvidence& evidence, std::span<const Setting> known) {
  const GaussianSystem& system = evidence.system();
  const Intercepts intercepts = intercepts_of(system, known, regions_of_rows(system));
  std::map<std::size_t, std::vector<const InterceptGroup*>> by_region;
  for (const InterceptGroup& group : intercepts.groups) by_region[group.region].push_back(&group);
  Cost total;
  for (const auto& [region, groups] : by_region) {
    const double count = joint_scope(system.model(), groups).setting_count;
    add_cost(total, {kFactorEntryBytes * count, count * static_cast<double>(groups.size()), count});
  }
  return total;
}

bool is_rounding(double misfit, double magnitude) { return std::abs(misfit) <= 1e-11 * magnitude; }

std::vector<LogFactor> measured_likelihood(const GaussianEvidence& evidence,
                                           std::span<const Setting> known,
                                           const QueryOptions& options) {
  if (evidence.system().size() == 0) return {};
  return EvidenceMisfits(evidence, known, options).factors();
}

}  // namespace hyperdo
