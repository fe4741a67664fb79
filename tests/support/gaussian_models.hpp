#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "support/random_models.hpp"

namespace hyperdo::test {

struct GaussianRecipe {
  std::size_t measurements = 8;
  /// They come first, and have two or three states.
  std::size_t categories = 2;
  /// One gives a DAG.
  std::size_t largest_block = 4;
  std::size_t largest_tail = 3;
  /// The chance that a block of one measurement has no noise.
  double exact = 0;
};

/// A seeded chain model whose components are sums of overlapping hyperedges. Variables are "v0"
/// and on, and the measurements' ids say nothing of their causal order.
Model gaussian_model(Generator& generator, const GaussianRecipe& recipe = {});

/// A few settings, shifts of measurements and likelihoods, perhaps a linear policy, and evidence on
/// up to `most_seen` variables, which may overlap. The policy makes no cycle.
Conditions gaussian_conditions(Generator& generator, const Model& model, std::size_t most_seen = 3);

/// A mixed model by dense algebra in long doubles, with every setting of the categories enumerated.
/// An intervention strikes out a variable's row of (K - B) x = h + noise and writes another; the
/// library's redirection plays no part. Only measurements may be shifted or given a policy.
class DenseGaussian {
 public:
  /// Nothing if the evidence is impossible.
  static std::optional<DenseGaussian> of(const Model& model, const Conditions& conditions = {});

  double log_evidence() const { return log_evidence_; }
  /// Of the states of the categories among them.
  double probability(std::span<const Setting> settings) const;
  /// Of measurements, the first also given those states.
  double mean(VertexId variable, std::span<const Setting> settings = {}) const;
  double covariance(VertexId one, VertexId other) const;
  /// Given all the categories.
  double covariance_within(VertexId one, VertexId other) const;

 private:
  using Vector = std::vector<long double>;
  struct Part {
    /// By variable, as are the means.
    std::vector<std::size_t> states;
    long double weight;
    Vector means;

    bool agrees_with(std::span<const Setting> settings) const;
  };

  void observe(const Setting& seen, long double prior_variance);

  std::vector<Part> parts_;
  std::vector<Vector> within_;
  double log_evidence_ = 0;
};

}  // namespace hyperdo::test
