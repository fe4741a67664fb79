#include "hyperdo/infer/conditions.hpp"

#include <fmt/format.h>

#include "hyperdo/model/soft_intervention.hpp"
#include "model/bare_intervention.hpp"

namespace hyperdo {

Conditions categorical_evidence(const Model& model, const Conditions& conditions) {
  Conditions seen{.given = conditions.given, .likelihoods = conditions.likelihoods};
  std::erase_if(seen.given, [&](const Setting& one) { return model.is_measurement(one.variable); });
  return seen;
}

Model intervened_model(const Model& model, const Conditions& conditions) {
  return intervene_bare(model, conditions.intervention, conditions.shifts, conditions.policy);
}

std::string describe_intervention(const Model& model, const Conditions& conditions) {
  std::vector<std::string> shifts;
  shifts.reserve(conditions.shifts.size());
  for (const Shift& shift : conditions.shifts) {
    const VertexId variable = shift.setting.variable;
    shifts.push_back(fmt::format("{}:{:+}",
                                 model.is_measurement(variable)
                                     ? model.name(variable)
                                     : describe(model, {&shift.setting, 1}),
                                 shift.amount));
  }
  std::vector<std::string> parts;
  const auto add = [&](std::string_view kind, const std::string& list) {
    if (!list.empty()) parts.push_back(fmt::format("{}({})", kind, list));
  };
  add("do", describe(model, conditions.intervention));
  add("shift", listed(shifts));
  add("policy", listed(model.graph().names(), governed_by(conditions.policy)));
  return listed(parts);
}

}  // namespace hyperdo
