#include "model/gaussian_intervention.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/gaussian.hpp"

namespace hyperdo {

Potential redirected_term(const Model& model, HyperedgeId edge, Hyperedge redirected) {
  const auto head = model.graph().head(edge);
  const auto [precision, slopes, intercepts] = gaussian_term(model, edge);
  const std::size_t size = head.size();
  const std::size_t parents = slopes.size() / size;
  std::vector<std::size_t> kept;
  std::vector<std::size_t> moved;
  for (std::size_t i = 0; i < size; ++i) {
    const bool stays =
        kept.size() < redirected.head.size() && redirected.head[kept.size()] == head[i];
    (stays ? kept : moved).push_back(i);
  }
  std::vector<double> numbers;
  for (const std::size_t i : kept) {
    for (const std::size_t j : kept) numbers.push_back(precision[i * size + j]);
  }
  for (const std::size_t i : kept) {
    for (std::size_t j = 0; j < parents; ++j) numbers.push_back(slopes[i * parents + j]);
    for (const std::size_t j : moved) numbers.push_back(0 - precision[i * size + j]);
  }
  for (std::size_t row = 0; row < intercepts.size(); row += size) {
    for (const std::size_t i : kept) numbers.push_back(intercepts[row + i]);
  }
  return {.tail = std::move(redirected.tail),
          .head = std::move(redirected.head),
          .table = std::move(numbers),
          .is_exact = model.is_exact(edge)};
}

void shift_measurements(std::vector<Potential>& potentials, const Model& model,
                        std::span<const Shift> shifts, const std::vector<bool>& is_set) {
  struct Shifted {
    double amount = 0;
    double precision = 0;
    Potential* exact = nullptr;
  };
  std::map<VertexId, Shifted> shifted;
  for (const auto& [setting, amount] : shifts) {
    if (!model.is_measurement(setting.variable)) continue;
    if (!std::isfinite(amount)) {
      throw InputError(fmt::format("the shift of '{}' is {}; give a finite number",
                                   model.name(setting.variable), amount));
    }
    if (!is_set[setting.variable]) shifted[setting.variable].amount += amount;
  }
  if (shifted.empty()) return;
  for (Potential& potential : potentials) {
    const std::size_t size = potential.head.size();
    for (std::size_t i = 0; i < size; ++i) {
      const auto found = shifted.find(potential.head[i]);
      if (found == shifted.end()) continue;
      found->second.precision += potential.table[i * size + i];
      if (potential.is_exact) found->second.exact = &potential;
    }
  }
  std::vector<Potential> added;
  for (const auto& [variable, shift] : shifted) {
    const double intercept = shift.amount * shift.precision;
    if (shift.exact == nullptr) {
      added.push_back({{}, {variable}, {0, intercept}});
      continue;
    }
    const std::size_t first = 1 + measurements_among(model, shift.exact->tail).size();
    for (double& entry : std::span(shift.exact->table).subspan(first)) entry += intercept;
  }
  potentials.insert(potentials.end(), added.begin(), added.end());
}

}  // namespace hyperdo
