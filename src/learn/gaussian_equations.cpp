#include "learn/gaussian_equations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <string>

#include "hyperdo/core/error.hpp"

namespace hyperdo::measured {
namespace {

/// The regressions of a component's members, each on the rows in which it responds.
class MemberRows {
 public:
  MemberRows(const Component& component, std::span<const Arm> arms)
      : component_(component), arms_(arms) {}

  /// Null if no row has the member respond. It lasts until the next call.
  Regression* of(std::size_t member) {
    Indices own;
    for (std::size_t i = 0; i < arms_.size(); ++i) {
      if (arms_[i].rows > 0 && std::ranges::binary_search(component_.responders[i], member)) {
        own.push_back(i);
      }
    }
    if (own.empty()) return nullptr;
    if (own == pooled_arms_) return &*regression_;
    pooled_arms_ = own;
    pooled_ = arms_[own[0]];
    for (const std::size_t i : std::span(own).subspan(1)) {
      pooled_.rows += arms_[i].rows;
      add_multiple(pooled_.products.cells, 1, arms_[i].products.cells);
    }
    return &regression_.emplace(pooled_.products);
  }

  /// Says why the last regression, in the equation of `member`, left nothing of `column`.
  InputError fault(const MixedData& data, std::size_t member, std::size_t column) const {
    const auto name = [&](std::size_t k) { return data.variables[component_.measured[k]].name; };
    if (regression_->columns().size() >= pooled_.rows) {
      return InputError(fmt::format(
          "there are too few rows to fit '{}': its parents and neighbours fit its {} exactly. Add "
          "rows, or remove some of its edges",
          name(member), pooled_.rows == 1 ? "one row" : fmt::format("{} rows", pooled_.rows)));
    }
    std::vector<std::string> others;
    for (const std::size_t k : regression_->explaining(column)) {
      for (const Setting& setting : component_.settings_of(k, data.variables)) {
        const std::string other = fmt::format("'{}'", data.variables[setting.variable].name);
        if (std::ranges::count(others, other) == 0) others.push_back(other);
      }
    }
    const std::string where = data.regimes.size() > 1
                                  ? fmt::format(" in the rows that do not set '{}'", name(member))
                                  : "";
    if (others.empty()) {
      return InputError(fmt::format("'{}' is constant{}, so '{}' cannot be fitted; leave it out",
                                    name(column), where, name(member)));
    }
    return InputError(fmt::format(
        "'{}' is collinear with {}: it is an exact linear function of them{}, so '{}' cannot be "
        "fitted. Leave one of them out, or remove an edge between them",
        name(column), listed(others), where, name(member)));
  }

 private:
  const Component& component_;
  std::span<const Arm> arms_;
  Indices pooled_arms_;
  Arm pooled_;
  std::optional<Regression> regression_;
};

/// The likelihood is unbounded only if some members are each an exact function of their neighbours
/// among those members. So a member that is no such function is struck out, until none is left.
void require_maximum(const MixedData& data, std::span<const Equation> equations, MemberRows& rows) {
  std::vector<bool> is_left(equations.size());
  std::deque<std::size_t> waiting;
  for (std::size_t j = 0; j < equations.size(); ++j) {
    is_left[j] = equations[j].responds;
    if (is_left[j]) waiting.push_front(j);
  }
  std::vector<bool> is_waiting = is_left;
  const auto has_noise = [&](std::size_t j) {
    Indices on = equations[j].given;
    std::ranges::copy_if(equations[j].neighbours, std::back_inserter(on),
                         [&](std::size_t k) -> bool { return is_left[k]; });
    return rows.of(j)->fit(on, j);
  };
  for (; !waiting.empty(); waiting.pop_front()) {
    const std::size_t j = waiting.front();
    is_waiting[j] = false;
    if (!has_noise(j)) continue;
    is_left[j] = false;
    for (const std::size_t k : equations[j].neighbours) {
      if (is_left[k] && !is_waiting[k]) waiting.push_back(k);
      is_waiting[k] = is_left[k];
    }
  }
  for (std::size_t j = equations.size(); j-- > 0;) {
    if (is_left[j] && !has_noise(j)) throw rows.fault(data, j, j);
  }
}

}  // namespace

std::vector<Alias> add_contrasts(const Component& component, std::size_t member,
                                 Regression& regression) {
  std::vector<Alias> aliases;
  for (const std::size_t k : component.predictors[member]) {
    if (k < component.constant() || regression.add(k)) continue;
    Alias& alias = aliases.emplace_back(Alias{k, {}, {}});
    for (std::size_t i = 0; i < regression.slopes().size(); ++i) {
      if (std::abs(regression.slopes()[i]) < 1e-7) continue;
      alias.others.push_back(regression.columns()[i]);
      alias.multiples.push_back(regression.slopes()[i]);
    }
  }
  return aliases;
}

std::vector<Equation> equations_of(const MixedData& data, const Component& component,
                                   std::span<const Arm> arms) {
  std::vector<Equation> equations(component.size);
  for (std::size_t i = 0; i < arms.size(); ++i) {
    for (const std::size_t j : component.responders[i]) equations[j].responds |= arms[i].rows > 0;
  }
  MemberRows rows(component, arms);
  for (std::size_t j = 0; j < component.size; ++j) {
    Regression* regression = rows.of(j);
    if (regression == nullptr) continue;
    regression->clear();
    equations[j].aliases = add_contrasts(component, j, *regression);
    const auto give = [&](std::size_t k) {
      if (!regression->add(k)) throw rows.fault(data, j, k);
    };
    for (const std::size_t k : component.predictors[j]) {
      if (k < component.constant()) give(k);
    }
    for (const std::size_t k : component.neighbours[j]) {
      equations[k].responds ? equations[j].neighbours.push_back(k) : give(k);
    }
    equations[j].given = regression->columns();
  }
  require_maximum(data, equations, rows);
  return equations;
}

std::vector<Entry> free_entries(std::span<const Equation> equations) {
  std::vector<Entry> entries;
  for (std::size_t j = 0; j < equations.size(); ++j) {
    if (!equations[j].responds) continue;
    for (const std::size_t k : equations[j].given) entries.push_back({j, k});
    for (const std::size_t k : equations[j].neighbours) {
      if (k < j) entries.push_back({j, k});
    }
    entries.push_back({j, j});
  }
  return entries;
}

}  // namespace hyperdo::measured
