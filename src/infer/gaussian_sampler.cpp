#include "infer/gaussian_sampler.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>

#include "core/random.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/gaussian_engine.hpp"

namespace hyperdo {

GaussianSampler::GaussianSampler(const Model& model, std::span<const VertexId> targets,
                                 const Conditions& conditions, const SampleOptions& options)
    : posterior_(gaussian_posterior(model, targets, conditions, options.query)),
      categories_(categories_among(model, targets)),
      measurements_(measurements_among(model, targets)),
      seed_(options.seed) {
  for (const InterceptGroup& group : posterior_.intercepts().groups) {
    categories_.insert(categories_.end(), group.scope.begin(), group.scope.end());
  }
  std::sort(categories_.begin(), categories_.end());
  categories_.erase(std::unique(categories_.begin(), categories_.end()), categories_.end());
}

Sampler GaussianSampler::category_sampler(const SampleOptions& options) const {
  if (const CategoryPosterior* found = posterior_.categories()) {
    return {found->engine().model(), categories_, found->conditions(), options};
  }
  return {categorical_part(posterior_.system().model()), {}, {}, options};
}

Panel GaussianSampler::intercepts_in(const SampledRows& rows, std::size_t first,
                                     std::size_t count) const {
  const Intercepts& intercepts = posterior_.intercepts();
  Panel panel(intercepts.base.size(), count);
  for (std::size_t i = 0; i < intercepts.base.size(); ++i)
    std::fill_n(panel[i], count, intercepts.base[i]);
  for (const InterceptGroup& group : intercepts.groups) {
    for (std::size_t k = 0; k < count; ++k) {
      std::size_t setting = 0;
      for (const VertexId category : group.scope) {
        setting = setting * posterior_.system().model().state_count(category) +
                  rows.states[category * rows.stride + first + k];
      }
      group.add_to(panel, k, setting);
    }
  }
  return panel;
}

void GaussianSampler::draw(std::size_t number, SampledRows& rows) const {
  constexpr std::size_t kRowsInCache = 128;
  constexpr std::uint64_t kNoisePart = 2;  // Apart from the streams of states and of arms.
  const GaussianSystem& system = posterior_.system();
  Random random(seed_, Purpose::kRows, number, kNoisePart);
  boost::random::normal_distribution<> normal;
  rows.values.resize(system.model().variable_count() * rows.stride);
  for (std::size_t first = 0; first < rows.stride; first += kRowsInCache) {
    const std::size_t count = std::min(kRowsInCache, rows.stride - first);
    Panel panel = intercepts_in(rows, first, count);
    Panel noise(system.size(), count);
    for (double& value : noise.values) value = normal(random);
    posterior_.forward(panel, &noise);
    for (const VertexId variable : measurements_) {
      double* column = &rows.values[variable * rows.stride + first];
      if (system.has_row(variable)) {
        std::copy_n(panel[system.row(variable)], count, column);
      } else {
        std::fill_n(column, count, posterior_.known(variable)->value);
      }
    }
  }
}

}  // namespace hyperdo
