#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "infer/gaussian_categories.hpp"
#include "infer/gaussian_evidence.hpp"
#include "infer/gaussian_intercepts.hpp"

namespace hyperdo {

/// A mixed model's distribution under settings and evidence. Given the categories the measurements
/// are normal, and only their means depend on the states. Panels have a row for each of
/// `system()`'s: the targets that it was made for, what is seen, and all that acts on those. A set
/// measurement has no row. Safe to share between threads.
class GaussianPosterior {
 public:
  /// `known` is in increasing order. `categories` is absent if the model has none.
  GaussianPosterior(std::shared_ptr<const GaussianSystem> system,
                    std::shared_ptr<const GaussianEvidence> evidence, std::vector<Setting> known,
                    std::optional<CategoryPosterior> categories, LogEvidence log_evidence,
                    const QueryOptions& options);

  const GaussianSystem& system() const { return *system_; }
  const Intercepts& intercepts() const { return intercepts_; }
  /// Null if the model has no category.
  const CategoryPosterior* categories() const { return categories_ ? &*categories_ : nullptr; }
  LogEvidence log_evidence() const { return log_evidence_; }
  /// Null unless the variable is set or seen.
  const Setting* known(VertexId variable) const { return find_setting(known_, variable); }

  /// Turns columns of h into the means given the evidence or, with `noise`, into draws. A column of
  /// h is `intercepts().base`, with one setting of each group added.
  void forward(Panel& panel, const Panel* noise = nullptr) const;
  /// `GaussianSystem::backward`, given the evidence and the categories.
  Panel backward(Panel& panel) const { return evidence_->backward(*system_, panel); }
  /// The variance of the sum of each column of weights times the rows' variables.
  std::vector<double> variances_of_sums(Panel weights, const QueryOptions& options) const;

  /// Targets of these three are measurements.
  std::vector<double> means(std::span<const VertexId> targets) const;
  std::vector<double> variances(std::span<const VertexId> targets,
                                const QueryOptions& options) const;
  Mixture mixture(std::span<const VertexId> targets, const QueryOptions& options) const;
  Marginals marginals(std::span<const VertexId> targets, const QueryOptions& options) const;

 private:
  /// What each setting of a group adds to some mean, beyond the average setting.
  struct Effect {
    const InterceptGroup* group;
    std::vector<double> by_setting;
  };

  /// A column for each target, which is empty if it is known.
  Panel unit_columns(std::span<const VertexId> targets) const;
  /// Of the groups that move the mean whose gradient is in that column.
  std::vector<Effect> effects(const Panel& gradients, std::size_t column) const;
  double variance_between(std::vector<Effect> effects, const QueryOptions& options) const;
  void add_parts(Mixture& mixture, std::span<const std::vector<Effect>> effects,
                 const QueryOptions& options) const;

  std::shared_ptr<const GaussianSystem> system_;
  std::shared_ptr<const GaussianEvidence> evidence_;
  std::vector<Setting> known_;
  std::optional<CategoryPosterior> categories_;
  LogEvidence log_evidence_;
  Intercepts intercepts_;
  /// Each group's distribution.
  std::vector<std::span<const double>> margins_;
  std::vector<std::size_t> clusters_;
};

}  // namespace hyperdo
