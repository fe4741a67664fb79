#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <optional>

#include "hyperdo/model/fit_method.hpp"
#include "io/json_fields.hpp"
#include "io/json_record.hpp"

namespace hyperdo {
namespace {

class RecordReader {
 public:
  RecordReader(Source& source, const Model& model) : source_(source), model_(model) {}

  FitRecord read(Json& fit) const {
    require(fit.kind == Json::Kind::kObject, fit, "an object");
    const auto [rows, incomplete, missing, interventional, fractional, hidden, prior, seed,
                parameters, log_likelihood, deviance, df, converged, iterations, totals, components,
                interactions, resamples, regimes, set_since, undecided, measurements,
                coefficients] = json_members<23>(source_, fit,
                                                 {"rows",
                                                  "incomplete_rows",
                                                  "missing_cells",
                                                  "interventional_rows",
                                                  "fractional_weights",
                                                  "hidden",
                                                  "prior",
                                                  "seed",
                                                  "free_parameters",
                                                  "log_likelihood",
                                                  "deviance",
                                                  "df",
                                                  "converged",
                                                  "em_iterations",
                                                  "state_totals",
                                                  "components",
                                                  "interactions",
                                                  "resamples",
                                                  "regimes",
                                                  "set_since",
                                                  "undecided",
                                                  "measurements",
                                                  "coefficients"},
                                                 20);
    FitRecord record{.rows = amount(*rows),
                     .incomplete_rows = amount(*incomplete),
                     .missing_cells = amount(*missing),
                     .interventional_rows = amount(*interventional),
                     .has_fractional_weights = flag(*fractional),
                     .hidden = variables(*hidden),
                     .state_totals = state_totals(*totals),
                     .prior = amount(*prior),
                     .seed = whole_in_quotes(*seed),
                     .free_parameters = amount(*parameters),
                     .log_likelihood = number_or_null(*log_likelihood),
                     .deviance = amount_or_null(*deviance),
                     .df = amount_or_null(*df),
                     .converged = flag(*converged),
                     .em_iterations = whole(amount(*iterations), *iterations),
                     .set_since = variables(*set_since)};
    require(record.rows > 0, *rows, "more than 0");
    std::vector<bool> is_listed(model_.graph().component_count());
    for (Json& item : json_items(source_, *components, Json::Kind::kObject)) {
      record.components.push_back(component(item, record.set_since.empty(), is_listed));
    }
    require(!record.set_since.empty() || record.components.size() == is_listed.size(), *components,
            "all the model's components");
    for (Json& item : json_items(source_, *regimes, Json::Kind::kObject)) {
      record.regimes.push_back(regime(item));
    }
    for (Json& item : json_items(source_, *interactions, Json::Kind::kObject)) {
      record.interactions.push_back(interaction(item));
    }
    for (Json& item : json_items(source_, *resamples, Json::Kind::kList)) {
      item.key = resamples->key;
      record.resamples.push_back(tables(item));
    }
    read_measured_part(fit, measurements, coefficients, record);
    if (undecided == nullptr) return record;
    for (Json& item : json_items(source_, *undecided, Json::Kind::kList)) {
      item.key = undecided->key;
      const std::vector<VertexId> ends = variables(item);
      require(ends.size() == 2 && ends[0] != ends[1], item, "pairs of variables");
      record.undecided.push_back({ends[0], ends[1]});
    }
    return record;
  }

 private:
  void require(bool holds, const Json& value, std::string_view what) const {
    if (holds) return;
    source_.fail(value.place,
                 R"("{:.60}" must be {}; fit the model again, or remove "fit" from the file)",
                 value.key, what);
  }

  bool flag(const Json& value) const {
    require(value.kind == Json::Kind::kTrue || value.kind == Json::Kind::kFalse, value,
            "true or false");
    return value.kind == Json::Kind::kTrue;
  }

  std::optional<double> number_or_null(const Json& value) const {
    if (value.kind == Json::Kind::kNull) return std::nullopt;
    require(value.kind == Json::Kind::kNumber, value, "a number or null");
    return value.numbers[0];
  }

  double amount(const Json& value) const {
    require(value.kind == Json::Kind::kNumber && value.numbers[0] >= 0, value,
            "a number that is not negative");
    return value.numbers[0];
  }

  std::optional<double> amount_or_null(const Json& value) const {
    return value.kind == Json::Kind::kNull ? std::nullopt : std::optional(amount(value));
  }

  std::uint64_t whole(double number, const Json& owner) const {
    require(number == std::floor(number) && number <= 0x1p53, owner, "whole and at most 2^53");
    return static_cast<std::uint64_t>(number);
  }

  /// A JSON number does not hold 64 bits.
  std::uint64_t whole_in_quotes(const Json& value) const {
    std::uint64_t number = 0;
    const char* end = value.string.data() + value.string.size();
    const auto [stop, error] = std::from_chars(value.string.data(), end, number);
    require(error == std::errc() && stop == end, value, "a whole number in double quotes");
    return number;
  }

  std::vector<double> amounts(Json& list) const {
    require(list.kind == Json::Kind::kList && list.items.empty() &&
                std::ranges::all_of(list.numbers, [](double x) { return x >= 0; }),
            list, "a list of numbers that are not negative");
    return std::move(list.numbers);
  }

  double number_or_nan(const Json& value) const {
    return number_or_null(value).value_or(std::numeric_limits<double>::quiet_NaN());
  }

  VertexId variable(const Json& name) const {
    return json_variable(source_, name.place, name.string, model_.graph().names());
  }

  std::vector<double> numbers_or_nulls(const Json& list) const {
    constexpr std::string_view kWhat = "a list of numbers and nulls";
    require(list.kind == Json::Kind::kList, list, kWhat);
    std::vector<double> values;
    auto next = list.numbers.begin();
    for (const Json& item : list.items) {
      require(item.kind == Json::Kind::kNull, list, kWhat);
      while (values.size() < item.position) values.push_back(*next++);
      values.push_back(std::numeric_limits<double>::quiet_NaN());
    }
    values.insert(values.end(), next, list.numbers.end());
    return values;
  }

  std::vector<VertexId> variables(Json& list) const {
    return json_variables(source_, list, model_.graph().names());
  }

  /// Leaves out each variable's first `skipped` states.
  double setting_count(std::span<const VertexId> list, std::size_t skipped) const {
    double count = 1;
    for (const VertexId v : list) count *= static_cast<double>(model_.state_count(v) - skipped);
    return count;
  }

  Tables state_totals(Json& object) const {
    require(object.kind == Json::Kind::kObject && object.items.size() == model_.variable_count(),
            object, "an object with a key for each variable");
    Tables totals(model_.variable_count());
    for (Json& member : object.items) {
      const VertexId v = json_variable(source_, member.place, member.key, model_.graph().names());
      require(totals[v].empty(), member, "listed once");
      totals[v] = amounts(member);
      require(totals[v].size() == model_.state_count(v), member, "one total for each state");
    }
    return totals;
  }

  std::vector<Setting> settings(const Json& object) const {
    require(object.kind == Json::Kind::kObject, object, "an object");
    std::vector<Setting> found;
    for (const Json& member : object.items) {
      const VertexId v = json_variable(source_, member.place, member.key, model_.graph().names());
      if (model_.is_measurement(v)) {
        found.push_back({v, {}, number_or_nan(member)});
        continue;
      }
      const auto states = model_.states(v);
      const auto state = std::ranges::find(states, member.string);
      require(state != states.end(), member, "one of that variable's states");
      found.push_back({v, StateId(state - states.begin())});
    }
    std::ranges::sort(found, {}, &Setting::variable);
    return found;
  }

  InterventionalRows regime(Json& object) const {
    const auto [set, rows] = json_members<2>(source_, object, {"do", "rows"});
    return {settings(*set), amount(*rows)};
  }

  void read_measured_part(const Json& fit, Json* measurements, Json* coefficients,
                          FitRecord& record) const {
    if (!model_.has_measurements()) return;
    if (measurements == nullptr || coefficients == nullptr) {
      return require(false, fit, R"(an object with "measurements" and "coefficients")");
    }
    for (Json& item : json_items(source_, *measurements, Json::Kind::kObject)) {
      const auto [count, mean, deviation] =
          json_members<3>(source_, item, {"count", "mean", "standard_deviation"});
      require(mean->kind == Json::Kind::kNumber, *mean, "a number");
      record.measurements.push_back({amount(*count), mean->numbers[0], amount(*deviation)});
    }
    for (Json& item : json_items(source_, *coefficients, Json::Kind::kObject)) {
      record.coefficients.push_back(coefficient(item));
    }
  }

  Coefficient coefficient(Json& object) const {
    const auto [kind, member, estimate, error, other, states] = json_members<6>(
        source_, object, {"kind", "variable", "estimate", "standard_error", "other", "states"}, 4);
    Coefficient found{static_cast<Coefficient::Kind>(choice(*kind, kCoefficientNames)),
                      variable(*member)};
    if (states != nullptr) found.of = settings(*states);
    if (other != nullptr) found.of.push_back({variable(*other), {}});
    found.estimate = number_or_nan(*estimate);
    found.standard_error =
        amount_or_null(*error).value_or(std::numeric_limits<double>::quiet_NaN());
    return found;
  }

  std::size_t choice(const Json& value, std::span<const std::string_view> names) const {
    const auto name = std::ranges::find(names, value.string);
    require(name != names.end(), value, fmt::format("one of {}", fmt::join(names, ", ")));
    return name - names.begin();
  }

  std::vector<std::uint64_t> positions(Json& list, double count) const {
    std::vector<std::uint64_t> found;
    for (const double index : amounts(list)) {
      require(index < count && (found.empty() || index > static_cast<double>(found.back())), list,
              "increasing positions among the configurations");
      found.push_back(whole(index, list));
    }
    return found;
  }

  Coverage coverage(Json& object) const {
    const auto [member, given, seen] =
        json_members<3>(source_, object, {"variable", "given", "seen"});
    Coverage found{variable(*member), variables(*given)};
    found.seen = positions(*seen, setting_count(found.given, 0));
    return found;
  }

  /// After an intervention, the model's components are no longer those that were fitted.
  ComponentFit component(Json& object, bool is_current, std::vector<bool>& is_listed) const {
    const auto [members, parents, method, converged, on_boundary, unseen_count, unseen, covered,
                links, link_errors] =
        json_members<10>(source_, object,
                         {"variables", "parents", "method", "converged", "on_boundary",
                          "unseen_count", "unseen", "coverage", "links", "link_errors"},
                         8);
    ComponentFit fit{variables(*members),
                     variables(*parents),
                     static_cast<FitMethod>(choice(*method, kFitMethodNames)),
                     flag(*converged),
                     flag(*on_boundary),
                     amount(*unseen_count)};

    const Hypergraph& graph = model_.graph();
    const auto same_set = [](std::vector<VertexId> some, std::span<const VertexId> sorted) {
      std::sort(some.begin(), some.end());
      return std::ranges::equal(some, sorted);
    };
    constexpr std::string_view kComponent = "a component of the model, listed once";
    require(!fit.members.empty(), *members, kComponent);
    const ComponentId id = graph.component_of(fit.members[0]);
    require(!is_current || (!is_listed[id] && same_set(fit.members, graph.members(id))), *members,
            kComponent);
    is_listed[id] = true;
    require(!is_current || same_set(fit.parents, graph.parents(id)), *parents,
            "the component's parents");

    const double count = setting_count(fit.parents, 0);
    const bool is_itemised = lists_unseen(fit.method, count);
    fit.unseen = positions(*unseen, is_itemised ? count : 0);
    require(!is_itemised || static_cast<double>(fit.unseen.size()) == fit.unseen_count,
            *unseen_count, R"(the length of "unseen")");
    for (Json& item : json_items(source_, *covered, Json::Kind::kObject)) {
      fit.coverage.push_back(coverage(item));
    }
    if (links != nullptr) fit.links = numbers_or_nulls(*links);
    if (link_errors != nullptr) fit.link_errors = numbers_or_nulls(*link_errors);
    require(fit.links.size() == fit.link_errors.size(), links != nullptr ? *links : object,
            R"(as long as "link_errors")");
    return fit;
  }

  Interaction interaction(Json& object) const {
    const auto [names, estimates, errors] =
        json_members<3>(source_, object, {"variables", "estimates", "standard_errors"});
    Interaction term{variables(*names), numbers_or_nulls(*estimates), numbers_or_nulls(*errors)};
    require(!term.variables.empty(), *names, "at least one name");
    require(static_cast<double>(term.estimates.size()) == setting_count(term.variables, 1),
            *estimates, "one for each combination of states after the first");
    require(term.standard_errors.size() == term.estimates.size() &&
                std::ranges::none_of(term.standard_errors, [](double x) { return x < 0; }),
            *errors, "one for each estimate, and not negative");
    return term;
  }

  Tables tables(Json& resample) const {
    constexpr std::string_view kWhat = "lists of tables like those of the hyperedges";
    std::vector<Json>& lists = json_items(source_, resample, Json::Kind::kList);
    require(lists.size() == model_.graph().hyperedge_count(), resample, kWhat);
    Tables found;
    for (HyperedgeId edge; edge < lists.size(); ++edge) {
      Json& list = lists[edge];
      list.key = resample.key;
      source_.add_table(list.place, static_cast<double>(list.numbers.size()));
      require(list.items.empty(), list, kWhat);
      found.push_back(model_.is_gaussian(edge) ? std::move(list.numbers) : amounts(list));
      require(found.back().size() == model_.numbers(edge).size(), list, kWhat);
    }
    return found;
  }

  Source& source_;
  const Model& model_;
};

}  // namespace

Model read_record(Source& source, Json& fit, const Model& model) {
  return model.with_record(RecordReader(source, model).read(fit));
}

}  // namespace hyperdo
