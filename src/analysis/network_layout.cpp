#include "analysis/network_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo::networks {
namespace {

constexpr double kLargestSharedTable = 1U << 20U;

/// Steps through all settings of `digits`, the last fastest, each from `lowest` to below its size.
bool next_setting(std::vector<std::size_t>& digits, std::span<const std::size_t> sizes,
                  std::size_t lowest) {
  for (std::size_t i = digits.size(); i-- > 0; digits[i] = lowest) {
    if (++digits[i] < sizes[i]) return true;
  }
  return false;
}

Model labels_of(const Template& unit, const Population& population) {
  std::vector<Variable> variables;
  for (VertexId v; v < unit.variables.size(); ++v) {
    variables.push_back({unit.variables[v], population.states[v]});
  }
  return {std::move(variables), {}};
}

bool is_group_line(const Term& term) {
  return term.is_line && term.others && term.others->pool == Pool::kAny;
}

void add_parameters(Layout& layout, const Term& term) {
  std::vector<VertexId> axes = term.own;
  if (term.others) axes.push_back(term.others->variable);
  std::vector<std::size_t> sizes(axes.size());
  std::ranges::transform(axes, sizes.begin(), [&](VertexId v) { return layout.size(v); });
  std::vector<std::uint16_t>& cells = layout.cells.emplace_back();
  std::vector<std::size_t> states(axes.size(), 1);
  for (bool more = std::ranges::min(sizes) > 1; more; more = next_setting(states, sizes, 1)) {
    if (is_group_line(term) && states[0] != states[1]) {
      cells.push_back(Layout::kNoParameter);
    } else if (term.is_mutual() && states[0] > states[1]) {
      cells.push_back(cells[(states[1] - 1) * (sizes[0] - 1) + states[0] - 1]);
    } else if (layout.names.size() < kMaxNetworkParameters) {
      std::vector<std::string> labels(axes.size());
      for (std::size_t i = 0; i < axes.size(); ++i) {
        labels[i] = layout.population.states[axes[i]][states[i]];
      }
      cells.push_back(static_cast<std::uint16_t>(layout.names.size()));
      layout.names.push_back(term_name(layout.unit, term, labels));
    } else {
      throw LimitError(fmt::format(
          "with '{}' the template has more than {} parameters, the limit; merge some states, or "
          "leave out interactions by writing => for ->",
          term_name(layout.unit, term), kMaxNetworkParameters));
    }
  }
}

/// The potential whose change, when one member takes a state, is whether another has it too.
double group_line_entry(std::span<const std::size_t> states, std::span<const double> parameters) {
  double sum = 0;
  for (std::size_t state = 1; state <= parameters.size(); ++state) {
    const auto count = static_cast<double>(std::ranges::count(states, state));
    sum += parameters[state - 1] * std::max(count - 1, 0.0);
  }
  return sum;
}

}  // namespace

Layout::Layout(Template parsed, Population read)
    : unit(std::move(parsed)), population(std::move(read)), labels(labels_of(unit, population)) {
  if (population.cells.size() > INT32_MAX) {
    throw LimitError("units times variables pass 2^31, the limit; analyse a part");
  }
  for (const Term& term : unit.terms) {
    add_parameters(*this, term);
    const std::size_t count = names.size() - starts.back();
    if (!term.values.empty() && term.values.size() != count) {
      throw InputError(fmt::format(
          "'{}' has {} value(s) and needs {}, one for each setting of the states after the first. "
          "Write decimals with a point, and declare any states that the table lacks",
          term_name(unit, term), term.values.size(), count));
    }
    given.insert(given.end(), term.values.begin(), term.values.end());
    given.resize(names.size());
    starts.push_back(names.size());
  }
}

void for_each_factor(const Layout& layout, std::size_t term, const Relation& ties,
                     const std::function<void(const Factor&)>& visit) {
  if (layout.cells[term].empty()) return;
  const Term& shape = layout.unit.terms[term];
  const Others others = shape.others.value_or(Others());
  const Relation& relation = layout.relation(others, &ties);
  const bool is_mutual = shape.is_mutual();
  std::vector<std::uint32_t> scope;
  const auto emit = [&](Unit i, std::span<const Unit> partners, double weight) {
    scope.resize(shape.own.size() + partners.size());
    auto own = scope.begin() + (shape.is_line ? 0 : std::ssize(partners));
    auto other = scope.begin() + (shape.is_line ? std::ssize(shape.own) : 0);
    for (const VertexId variable : shape.own) *own++ = layout.vertex(variable, i);
    for (const Unit j : partners) *other++ = layout.vertex(others.variable, j);
    visit(
        {scope, shape.tail_size + (shape.is_line ? 0 : partners.size()), partners.size(), weight});
  };
  for (Unit i = 0; i < layout.units(); ++i) {
    const auto partners = relation[i];
    if (!shape.others) {
      emit(i, {}, 1);
    } else if (others.pool == Pool::kAny) {
      if (!partners.empty() && (!is_mutual || i < partners.front())) emit(i, partners, 1);
    } else {
      for (const Unit& j : partners) {
        if (!is_mutual || i < j) emit(i, {&j, 1}, pair_weight(shape, others.pool, relation, i, j));
      }
    }
  }
}

std::vector<double> log_table(const Layout& layout, std::size_t term, std::size_t others,
                              std::span<const double> parameters) {
  const Term& shape = layout.unit.terms[term];
  const std::size_t other_size = shape.others ? layout.size(shape.others->variable) : 2;
  std::vector<std::size_t> sizes(shape.own.size() + others, other_size);
  const std::size_t first_own = shape.is_line ? 0 : others;
  for (std::size_t i = 0; i < shape.own.size(); ++i)
    sizes[first_own + i] = layout.size(shape.own[i]);
  double entries = 1;
  for (const std::size_t size : sizes) entries *= static_cast<double>(size);
  if (entries > kLargestSharedTable) {
    throw LimitError(fmt::format(
        "'{}' over {} other units needs a table of more than {} entries, the limit; use mean() or "
        "sum(), which have none",
        term_name(layout.unit, shape), others, kLargestSharedTable));
  }

  std::vector<double> logs;
  std::vector<std::size_t> states(sizes.size());
  const auto own = std::span(states).subspan(first_own, shape.own.size());
  const auto theirs = std::span(states).subspan(shape.is_line ? shape.own.size() : 0, others);
  do {
    double& entry = logs.emplace_back();
    if (is_group_line(shape)) {
      entry = group_line_entry(states, parameters.subspan(layout.starts[term], other_size - 1));
    } else if (std::ranges::min(own) > 0) {
      std::size_t cell = 0;
      for (std::size_t i = 0; i < own.size(); ++i)
        cell = cell * (sizes[first_own + i] - 1) + own[i] - 1;
      for (std::size_t x = 1; x < other_size; ++x) {
        if (shape.others && std::ranges::count(theirs, x) == 0) continue;
        entry += parameters[layout.cells[term][cell * (other_size - 1) + x - 1]];
      }
    }
  } while (next_setting(states, sizes, 0));
  return logs;
}

bool FeatureReader::append(VertexId variable, Unit i, std::vector<Feature>& features) {
  const std::size_t before = features.size();
  is_complete_ = true;
  for (const std::size_t t : layout_.unit.stages[layout_.unit.stage_of[variable]].terms) {
    const Term& term = layout_.unit.terms[t];
    if (std::ranges::count(term.head(), variable) > 0) append_as_own(t, variable, i, features);
    if (term.is_line && term.others && term.others->variable == variable && !term.is_mutual()) {
      append_as_other(t, *term.others, i, features);
    }
  }
  if (!is_complete_) features.resize(before);
  return is_complete_;
}

Code FeatureReader::read(VertexId variable, Unit i) {
  const std::size_t vertex = layout_.vertex(variable, i);
  const Code cell = cells_.lanes.empty() ? cells_.table[vertex] : cells_.lanes[vertex][cells_.lane];
  if (cell != kMissingCode) return cell;
  is_complete_ = false;
  return 0;
}

std::optional<FeatureReader::Place> FeatureReader::place(const Term& term, Unit i,
                                                         std::optional<VertexId> free) {
  Place found;
  for (const VertexId variable : term.own) {
    const std::size_t state = variable == free ? 1 : read(variable, i);
    if (state == 0) return {};
    const std::size_t width = layout_.size(variable) - 1;
    found = {found.cell * width + state - 1, variable == free ? 1 : found.stride * width};
  }
  return found;
}

void FeatureReader::append_as_own(std::size_t t, VertexId variable, Unit i,
                                  std::vector<Feature>& features) {
  const Term& term = layout_.unit.terms[t];
  const std::optional<Place> own = place(term, i, variable);
  if (!own) return;
  amounts_.assign(term.others ? layout_.size(term.others->variable) : 2, term.others ? 0 : 1);
  if (const auto& others = term.others) {
    const Relation& relation = layout_.relation(*others, &ties_);
    for (const Unit j : relation[i]) {
      double& amount = amounts_[read(others->variable, j)];
      amount =
          others->pool == Pool::kAny ? 1 : amount + pair_weight(term, others->pool, relation, i, j);
    }
  }
  for (std::size_t state = 1; state < layout_.size(variable); ++state) {
    const std::size_t row = (own->cell + (state - 1) * own->stride) * (amounts_.size() - 1);
    for (std::size_t x = 1; x < amounts_.size(); ++x) {
      const std::uint16_t parameter = layout_.cells[t][row + x - 1];
      if (amounts_[x] == 0 || parameter == Layout::kNoParameter) continue;
      features.push_back({static_cast<float>(amounts_[x]), parameter, static_cast<Code>(state)});
    }
  }
}

void FeatureReader::append_as_other(std::size_t t, const Others& others, Unit i,
                                    std::vector<Feature>& features) {
  const Term& term = layout_.unit.terms[t];
  const Relation& relation = layout_.relation(others, &ties_);
  const std::size_t width = layout_.size(others.variable) - 1;
  for (const Unit j : relation[i]) {
    const std::optional<Place> theirs = place(term, j, {});
    if (!theirs) continue;
    const auto weight = static_cast<float>(pair_weight(term, others.pool, relation, i, j));
    for (std::size_t x = 0; x < width; ++x) {
      features.push_back(
          {weight, layout_.cells[t][theirs->cell * width + x], static_cast<Code>(x + 1)});
    }
  }
}

double conditional(std::span<const Feature> features, std::span<const double> parameters,
                   std::span<double> weights, Code state) {
  std::ranges::fill(weights, 0);
  for (const Feature& feature : features) {
    weights[feature.state] += feature.value * parameters[feature.parameter];
  }
  const double most = std::ranges::max(weights);
  const double own = weights[state] - most;
  double total = 0;
  for (double& weight : weights) total += weight = weight == most ? 1 : std::exp(weight - most);
  for (double& weight : weights) weight /= total;
  return own - std::log(total);
}

}  // namespace hyperdo::networks
