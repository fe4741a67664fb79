#include "hyperdo/learn/fit_member.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {

Model fit(const ClassMember& member, const DataSource& data, const FitOptions& options) {
  if (member.undecided.empty()) return fit(member.structure, data, options);
  check_undecided(member);
  if (options.max_order && is_dag(member)) {
    throw InputError(
        "with a largest order, a pattern's DAGs do not fit equally well; leave it out");
  }
  const Model model = fit(member.structure, data, options);
  FitRecord record = *model.fit_record();
  for (const InterventionalRows& regime : record.regimes) {
    const auto is_set = [&](VertexId v) {
      return std::ranges::count(regime.settings, v, &Setting::variable) > 0;
    };
    for (const auto [first, second] : is_dag(member) ? member.undecided : std::vector<Edge>()) {
      if (is_set(first) == is_set(second)) continue;
      throw InputError(fmt::format(
          "rows that set only one of '{}' and '{}' can tell that edge's direction; direct it, or "
          "learn the structure by a score, with the column of interventions",
          model.name(first), model.name(second)));
    }
  }
  record.undecided = member.undecided;
  return model.with_record(std::move(record));
}

}  // namespace hyperdo
