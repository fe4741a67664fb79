#include "hyperdo/model/fit_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {
namespace {

void require_in_record(bool holds, std::string_view what) {
  if (holds) return;
  throw InputError(
      fmt::format("the record of the fit does not match the model in its {}; fit it again", what));
}

/// Leaves out the first `skipped` states of each variable.
double checked_setting_count(const Model& model, std::span<const VertexId> variables,
                             std::size_t skipped) {
  double count = 1;
  for (const VertexId variable : variables) {
    require_known(model, variable);
    count *= static_cast<double>(model.state_count(variable) - skipped);
  }
  return count;
}

bool are_settings(const Model& model, std::span<const VertexId> variables,
                  std::span<const std::uint64_t> indices) {
  const double count = checked_setting_count(model, variables, 0);
  return std::ranges::all_of(indices, [&](auto at) { return static_cast<double>(at) < count; });
}

void check_measured_part(const Model& model, const FitRecord& record) {
  require_in_record(
      record.measurements.size() == measurements_among(model, all_variables(model)).size(),
      "measurements");
  for (const auto& [kind, member, of, estimate, error] : record.coefficients) {
    require_known(model, member);
    for (const Setting& setting : of) require_known(model, setting);
    const auto measured = std::ranges::count_if(
        of, [&](const Setting& one) { return model.is_measurement(one.variable); });
    const bool is_intercept = kind == Coefficient::Kind::kIntercept;
    const std::ptrdiff_t others = is_intercept || kind == Coefficient::Kind::kVariance ? 0 : 1;
    require_in_record(model.is_measurement(member) && measured == others &&
                          (is_intercept || std::ssize(of) == others),
                      "coefficients");
  }
}

}  // namespace

std::optional<double> FitRecord::aic() const {
  if (!log_likelihood) return std::nullopt;
  return 2 * free_parameters - 2 * *log_likelihood;
}

std::optional<double> FitRecord::bic() const {
  if (!log_likelihood) return std::nullopt;
  return std::log(rows) * free_parameters - 2 * *log_likelihood;
}

Model Model::with_record(FitRecord record) const {
  checked_setting_count(*this, record.hidden, 0);
  checked_setting_count(*this, record.set_since, 0);
  for (const auto [first, second] : record.undecided) {
    require_known(*this, first);
    require_known(*this, second);
  }
  for (const InterventionalRows& regime : record.regimes) {
    for (const Setting& setting : regime.settings)
      require_known(*this, {setting.variable, setting.state});
  }
  check_measured_part(*this, record);
  require_in_record(std::ranges::equal(record.state_totals, data_->states, {}, std::ranges::size,
                                       std::ranges::size),
                    "state totals");
  for (const ComponentFit& component : record.components) {
    checked_setting_count(*this, component.members, 0);
    require_in_record(
        !component.members.empty() && are_settings(*this, component.parents, component.unseen),
        "components");
    for (const auto& [member, given, seen] : component.coverage) {
      require_known(*this, member);
      require_in_record(are_settings(*this, given, seen), "coverage");
    }
  }
  for (const auto& [variables, estimates, errors] : record.interactions) {
    const double count = checked_setting_count(*this, variables, 1);
    require_in_record(
        static_cast<double>(estimates.size()) == count && errors.size() == estimates.size(),
        "interactions");
  }
  for (const Tables& tables : record.resamples) {
    require_in_record(tables.size() == graph().hyperedge_count(), "resamples");
    for (HyperedgeId edge; edge < tables.size(); ++edge) {
      require_in_record(tables[edge].size() == numbers(edge).size(), "resamples");
    }
  }
  Model recorded = *this;
  recorded.fit_record_ = std::make_shared<const FitRecord>(std::move(record));
  return recorded;
}

}  // namespace hyperdo
