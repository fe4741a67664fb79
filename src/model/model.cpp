#include "hyperdo/model/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "model/checks.hpp"

namespace hyperdo {
namespace {

void check_states(const Variable& variable) {
  if (variable.is_measurement) {
    if (variable.states.empty() && variable.cuts.empty()) return;
    throw InputError(fmt::format("'{}' is a measurement, which has no states or cuts; remove them",
                                 variable.name));
  }
  if (const auto& cuts = variable.cuts;
      !cuts.empty() && (cuts.size() + 1 != variable.states.size() ||
                        !std::ranges::all_of(cuts, [](double x) { return std::isfinite(x); }) ||
                        std::ranges::adjacent_find(cuts, std::greater_equal()) != cuts.end())) {
    throw InputError(fmt::format(
        "the cuts of '{}' do not part its states; give increasing numbers, one fewer than those",
        variable.name));
  }
  if (variable.states.empty()) {
    throw InputError(fmt::format("variable '{}' has no states; list at least one", variable.name));
  }
  std::vector<std::string_view> sorted(variable.states.begin(), variable.states.end());
  std::sort(sorted.begin(), sorted.end());
  if (sorted.front().empty()) {
    throw InputError(fmt::format("variable '{}' has a state with no name; name it", variable.name));
  }
  if (const auto twin = std::adjacent_find(sorted.begin(), sorted.end()); twin != sorted.end()) {
    throw InputError(fmt::format("variable '{}' has the state '{}' twice; rename one of them",
                                 variable.name, *twin));
  }
}

Hypergraph checked_structure(std::span<const Variable> variables, std::span<Potential> potentials) {
  Names names;
  for (const Variable& variable : variables) {
    if (variable.name.empty()) {
      throw InputError(fmt::format("variable {} has no name; name it", names.size() + 1));
    }
    if (!names.insert(variable.name).second) {
      throw InputError(
          fmt::format("two variables are named '{}'; rename one of them", variable.name));
    }
    check_states(variable);
  }
  std::vector<Hyperedge> hyperedges;
  hyperedges.reserve(potentials.size());
  for (Potential& potential : potentials) {
    hyperedges.push_back({std::move(potential.tail), std::move(potential.head)});
  }
  return {std::move(names), hyperedges};
}

/// A double, which cannot wrap around.
double setting_count(std::span<const Variable> variables, std::span<const VertexId> scope) {
  double count = 1;
  for (const VertexId vertex : scope) count *= static_cast<double>(variables[vertex].states.size());
  return count;
}

void check_table(const Hypergraph& graph, HyperedgeId edge, std::span<const double> table,
                 double expected) {
  const auto fault = [&](const std::string& what) { return hyperedge_fault(graph, edge, what); };
  if (static_cast<double>(table.size()) != expected) {
    throw fault(fmt::format(
        "the table has {} entries and needs {}, one for each setting of the tail and head",
        table.size(), expected));
  }
  const auto bad = std::ranges::find_if(table, [](double x) { return !(x >= 0) || std::isinf(x); });
  if (bad != table.end()) {
    throw fault(fmt::format("entry {} of the table is {}; entries must be finite and not negative",
                            bad - table.begin() + 1, *bad));
  }
}

void check_noisy(const Hypergraph& graph, HyperedgeId edge, std::span<const Variable> variables,
                 const Potential& potential) {
  const auto head = graph.head(edge);
  if (head.size() > 1 || graph.incoming(head[0]).size() > 1) {
    throw hyperedge_fault(graph, edge,
                          "a noisy mechanism has one effect, which is in no other head; give it "
                          "all of that variable's causes, or use tables");
  }
  if (!potential.table.empty()) {
    throw hyperedge_fault(graph, edge, "it has both a table and a noisy mechanism; keep one");
  }
  const std::size_t width = variables[head[0]].states.size();
  std::size_t rows = 1;
  for (const VertexId cause : graph.tail(edge)) rows += variables[cause].states.size();
  std::span<const double> links = potential.noisy->links;
  if (links.size() != rows * width) {
    throw hyperedge_fault(graph, edge,
                          fmt::format("the links have {} entries and need {}: a distribution for "
                                      "each state of each cause, and one for the leak",
                                      links.size(), rows * width));
  }
  const auto take_row = [&](const auto& name) {
    const auto row = links.first(width);
    links = links.subspan(width);
    if (std::ranges::all_of(row, [](double p) { return p >= 0; }) &&
        std::abs(std::reduce(row.begin(), row.end()) - 1) <= 1e-5) {
      return;
    }
    throw hyperedge_fault(
        graph, edge, name() + " is not a distribution; give probabilities from 0 that sum to 1");
  };
  for (const VertexId cause : graph.tail(edge)) {
    for (const std::string& state : variables[cause].states) {
      take_row([&] { return fmt::format("the link of {}={}", graph.name(cause), state); });
    }
  }
  take_row([] { return std::string("the leak"); });
}

bool rows_sum_to_one(std::span<const double> table, std::size_t row_size) {
  const double rounding = std::numeric_limits<double>::epsilon() * static_cast<double>(row_size);
  for (std::size_t start = 0; start < table.size(); start += row_size) {
    const auto row = table.subspan(start, row_size);
    if (std::abs(std::reduce(row.begin(), row.end()) - 1) > rounding) return false;
  }
  return true;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> as_number(std::string_view text) {
  const std::optional<double> value = parse_number(text);
  // Past 2^53, different whole numbers share a double.
  return value && std::abs(*value) < 0x1p53 ? value : std::nullopt;
}

template <class NumbersOf>
std::vector<Potential> potentials_with(const Model& model, NumbersOf numbers_of) {
  std::vector<Potential> potentials;
  potentials.reserve(model.graph().hyperedge_count());
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    auto [tail, head] = model.graph().hyperedge(edge);
    Potential& made = potentials.emplace_back(Potential{std::move(tail), std::move(head), {}});
    if (const Noisy* noisy = model.noisy(edge)) made.noisy = Noisy{{}, noisy->last_is_off};
    made.is_exact = model.is_exact(edge);
    (made.noisy ? made.noisy->links : made.table) = numbers_of(edge);
  }
  return potentials;
}

}  // namespace

InputError hyperedge_fault(const Hypergraph& graph, HyperedgeId edge, std::string_view what) {
  return InputError(fmt::format("hyperedge {} ({}): {}", edge + 1,
                                describe(graph.names(), graph.hyperedge(edge)), what));
}

Model::Model(std::vector<Variable> variables, std::vector<Potential> potentials) {
  Data data{checked_structure(variables, potentials), {}, {}};
  data.tables.reserve(potentials.size());
  for (HyperedgeId edge; edge < potentials.size(); ++edge) {
    if (check_family(data.graph, edge, variables, potentials[edge])) {
      data.tables.push_back({.values = std::move(potentials[edge].table),
                             .is_gaussian = true,
                             .is_exact = potentials[edge].is_exact});
      continue;
    }
    if (std::optional<Noisy>& noisy = potentials[edge].noisy) {
      check_noisy(data.graph, edge, variables, potentials[edge]);
      const auto zeros = static_cast<std::size_t>(std::ranges::count(noisy->links, 0.0));
      data.tables.push_back({{}, zeros, true, std::make_unique<const Noisy>(std::move(*noisy))});
      data.has_noisy = true;
      continue;
    }
    std::vector<double>& values = potentials[edge].table;
    check_table(data.graph, edge, values, setting_count(variables, data.graph.scope(edge)));
    const auto row_size = static_cast<std::size_t>(setting_count(variables, data.graph.head(edge)));
    const auto zeros = static_cast<std::size_t>(std::ranges::count(values, 0.0));
    const bool normalised = rows_sum_to_one(values, row_size);
    data.tables.push_back({std::move(values), zeros, normalised});
  }
  data.states.reserve(variables.size());
  data.cuts.reserve(variables.size());
  for (Variable& variable : variables) {
    data.states.push_back(std::move(variable.states));
    data.cuts.push_back(std::move(variable.cuts));
    data.has_measurements = data.has_measurements || variable.is_measurement;
  }
  data_ = std::make_shared<const Data>(std::move(data));
}

std::span<const double> Model::numbers(HyperedgeId edge) const {
  return noisy(edge) != nullptr ? noisy(edge)->links : data_->tables[edge].values;
}

void Model::refuse_table(HyperedgeId edge) const {
  if (is_gaussian(edge)) {
    throw hyperedge_fault(graph(), edge,
                          "this needs a table, and measurements have none; bin them");
  }
  throw hyperedge_fault(graph(), edge,
                        "this needs a full table, and the mechanism is noisy; tabulate it first");
}

Model Model::with_tables(std::vector<std::vector<double>> tables) const {
  if (tables.size() != graph().hyperedge_count()) {
    throw InputError(fmt::format("there are {} tables for {} hyperedges; give one for each",
                                 tables.size(), graph().hyperedge_count()));
  }
  return {variables_of(*this),
          potentials_with(*this, [&](HyperedgeId edge) { return std::move(tables[edge]); })};
}

StateId Model::state(VertexId variable, std::string_view label) const {
  require_known(*this, variable);
  if (is_measurement(variable)) {
    throw InputError(
        fmt::format("'{}' is a measurement, which has no state '{}'", name(variable), label));
  }
  const auto labels = states(variable);
  if (const auto exact = std::ranges::find(labels, label); exact != labels.end()) {
    return StateId(exact - labels.begin());
  }
  if (const std::optional<double> number = as_number(label)) {
    const auto same_value = [&](const std::string& other) { return as_number(other) == number; };
    if (std::ranges::count_if(labels, same_value) == 1) {
      return StateId(std::ranges::find_if(labels, same_value) - labels.begin());
    }
    if (const auto bounds = cuts(variable); !bounds.empty()) {
      return StateId(std::ranges::lower_bound(bounds, *number) - bounds.begin());
    }
  }
  throw InputError(fmt::format("variable '{}' has no state '{}'; its states are {}{}",
                               name(variable), label, listed(labels), suggestion(label, labels)));
}

Setting Model::setting(std::string_view variable, std::string_view label) const {
  const VertexId found = id(variable);
  if (!is_measurement(found)) return {found, state(found, label)};
  if (const std::optional<double> value = parse_number(label)) return {found, {}, *value};
  throw InputError(fmt::format("'{}' is a measurement, and '{}' is no number; write one like -1.5",
                               variable, label));
}

std::vector<Variable> variables_of(const Model& model) {
  std::vector<Variable> variables;
  variables.reserve(model.variable_count());
  for (VertexId variable; variable < model.variable_count(); ++variable) {
    const auto states = model.states(variable);
    const auto cuts = model.cuts(variable);
    variables.push_back({model.name(variable),
                         {states.begin(), states.end()},
                         model.is_measurement(variable),
                         {cuts.begin(), cuts.end()}});
  }
  return variables;
}

std::vector<Potential> potentials_of(const Model& model) {
  return potentials_with(model, [&](HyperedgeId edge) {
    return std::vector(model.numbers(edge).begin(), model.numbers(edge).end());
  });
}

std::vector<VertexId> all_variables(const Model& model) {
  std::vector<VertexId> variables(model.variable_count());
  std::iota(variables.begin(), variables.end(), VertexId(0));
  return variables;
}

void require_known(const Model& model, VertexId variable) {
  if (variable < model.variable_count()) return;
  throw InputError(fmt::format("variable id {} is past the model's {} variables",
                               std::size_t{variable}, model.variable_count()));
}

void require_known(const Model& model, const Setting& setting) {
  require_known(model, setting.variable);
  if (setting.state < model.state_count(setting.variable)) return;
  if (model.is_measurement(setting.variable)) {
    if (std::isfinite(setting.value)) return;
    throw InputError(fmt::format("the value of '{}' is {}; give a finite number",
                                 model.name(setting.variable), setting.value));
  }
  throw InputError(fmt::format("state id {} is past the {} states of '{}'",
                               std::size_t{setting.state}, model.state_count(setting.variable),
                               model.name(setting.variable)));
}

std::string label_of(const Model& model, const Setting& setting) {
  return model.is_measurement(setting.variable) ? fmt::format("{}", setting.value)
                                                : model.states(setting.variable)[setting.state];
}

std::string describe(const Model& model, std::span<const Setting> settings) {
  std::vector<std::string> parts;
  parts.reserve(settings.size());
  for (const Setting& setting : settings) {
    parts.push_back(model.name(setting.variable) + "=" + label_of(model, setting));
  }
  return listed(parts);
}

}  // namespace hyperdo
