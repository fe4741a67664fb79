#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "infer/gaussian_posterior.hpp"
#include "infer/sampler.hpp"

namespace hyperdo {

/// Draws a mixed model's measurements exactly, once a Sampler has drawn its categories. Threads
/// may share it.
class GaussianSampler {
 public:
  GaussianSampler(const Model& model, std::span<const VertexId> targets,
                  const Conditions& conditions, const SampleOptions& options);

  /// For the categories that are targets or act on them, given all the evidence.
  Sampler category_sampler(const SampleOptions& options) const;
  /// Gives values to the rows of batch `number`, which have their states.
  void draw(std::size_t number, SampledRows& rows) const;

 private:
  Panel intercepts_in(const SampledRows& rows, std::size_t first, std::size_t count) const;

  GaussianPosterior posterior_;
  std::vector<VertexId> categories_;
  std::vector<VertexId> measurements_;
  std::uint64_t seed_;
};

}  // namespace hyperdo
