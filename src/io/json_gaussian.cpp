#include "io/json_gaussian.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "hyperdo/model/gaussian_terms.hpp"
#include "io/json_fields.hpp"

namespace hyperdo {
namespace {

std::optional<std::vector<double>> numbers_if_given(const Source& source, Json* value) {
  if (value == nullptr) return std::nullopt;
  return json_numbers(source, *value);
}

double one_number(const Source& source, const Json& value) {
  if (value.kind == Json::Kind::kNumber) return value.numbers[0];
  source.fail(value.place, R"("{:.60}" must be a number)", value.key);
}

WrittenLinear read_linear(const Source& source, Json& object, const Names& names) {
  if (object.kind != Json::Kind::kObject) {
    source.fail(object.place, R"("linear" must be an object such as {})",
                R"({"slopes": {"x": 0.5}, "intercepts": 1, "variance": 2})");
  }
  const auto [variance, slopes, intercepts] =
      json_members<3>(source, object, {"variance", "slopes", "intercepts"}, 1);
  WrittenLinear written{{}, numbers_if_given(source, intercepts), one_number(source, *variance)};
  if (slopes == nullptr) return written;
  if (slopes->kind != Json::Kind::kObject) {
    source.fail(slopes->place, R"(here "slopes" must be an object such as {{"x": 0.5}})");
  }
  for (const Json& slope : slopes->items) {
    written.slopes.emplace_back(json_variable(source, slope.place, slope.key, names),
                                one_number(source, slope));
  }
  return written;
}

/// Known before any is made, as it must be: those that are left out are zeros.
double coefficient_count(const Model& named, const Hyperedge& edge) {
  auto columns = static_cast<double>(edge.head.size());
  double settings = 1;
  for (const VertexId cause : edge.tail) {
    if (named.is_measurement(cause)) {
      ++columns;
    } else {
      settings *= static_cast<double>(named.state_count(cause));
    }
  }
  return edge.head.empty() ? 0 : static_cast<double>(edge.head.size()) * (columns + settings);
}

bool are_plain_zeros(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double x) { return x == 0 && !std::signbit(x); });
}

}  // namespace

std::vector<double> json_numbers(const Source& source, Json& value) {
  const bool is_list = value.kind == Json::Kind::kList;
  if (value.kind == Json::Kind::kNumber || (is_list && value.items.empty())) {
    return std::move(value.numbers);
  }
  const auto is_row = [&](const Json& row) {
    return row.kind == Json::Kind::kList && row.items.empty() &&
           row.numbers.size() == value.items[0].numbers.size();
  };
  if (!is_list || !value.numbers.empty() || !std::ranges::all_of(value.items, is_row)) {
    source.fail(value.place, R"("{}" must be a list of numbers, or of rows of one length)",
                value.key);
  }
  std::vector<double> numbers;
  for (const Json& row : value.items) {
    numbers.insert(numbers.end(), row.numbers.begin(), row.numbers.end());
  }
  return numbers;
}

bool json_flag(const Source& source, const Json& value) {
  if (value.kind == Json::Kind::kTrue || value.kind == Json::Kind::kFalse) {
    return value.kind == Json::Kind::kTrue;
  }
  source.fail(value.place, R"("{}" must be true or false)", value.key);
}

bool has_gaussian_key(const Json& hyperedge) {
  return std::ranges::any_of(hyperedge.items, [](const Json& member) {
    const std::string_view key = member.key;
    return key == "precision" || key == "slopes" || key == "intercepts" || key == "linear";
  });
}

Potential read_gaussian(Source& source, Json& hyperedge, const Model& named) {
  const Names& names = named.graph().names();
  const auto edge_of = [&](Json* tail, Json* head) {
    Hyperedge edge{json_variables(source, *tail, names), json_variables(source, *head, names)};
    source.add_table(hyperedge.place, coefficient_count(named, edge));
    return edge;
  };
  if (std::ranges::count(hyperedge.items, std::string_view("linear"), &Json::key) > 0) {
    const auto [tail, head, linear] =
        json_members<3>(source, hyperedge, {"tail", "head", "linear"});
    const Hyperedge edge = edge_of(tail, head);
    const WrittenLinear written = read_linear(source, *linear, names);
    return checked_at(source, hyperedge.place,
                      [&] { return linear_potential(named, edge, written); });
  }
  if (const auto variance =
          std::ranges::find(hyperedge.items, std::string_view("variance"), &Json::key);
      variance != hyperedge.items.end()) {
    source.fail(variance->place, R"(a variance and its slopes and intercepts go inside "linear")");
  }
  const auto [tail, head, precision, slopes, intercepts, exact] = json_members<6>(
      source, hyperedge, {"tail", "head", "precision", "slopes", "intercepts", "exact"}, 2);
  const Hyperedge edge = edge_of(tail, head);
  const WrittenTerm written{numbers_if_given(source, precision), numbers_if_given(source, slopes),
                            numbers_if_given(source, intercepts),
                            exact != nullptr && json_flag(source, *exact)};
  return checked_at(source, hyperedge.place,
                    [&] { return gaussian_potential(named, edge, written); });
}

void append_gaussian(std::string& text, const Model& model, HyperedgeId edge) {
  const auto [precision, slopes, intercepts] = gaussian_term(model, edge);
  if (model.is_exact(edge) && precision[0] == 1) {
    text += R"(, "linear": {"slopes": {)";
    const auto causes = measurements_among(model, model.graph().tail(edge));
    for (std::size_t i = 0; i < causes.size(); ++i) {
      append_number(text += (i > 0 ? ", " : "") + json_string(model.name(causes[i])) + ": ",
                    slopes[i]);
    }
    append_numbers(text += R"(}, "intercepts": )", intercepts);
    text += R"(, "variance": 0})";
    return;
  }
  append_numbers(text += R"(, "precision": )", precision);
  if (!are_plain_zeros(slopes)) append_numbers(text += R"(, "slopes": )", slopes);
  if (!are_plain_zeros(intercepts)) append_numbers(text += R"(, "intercepts": )", intercepts);
  if (model.is_exact(edge)) text += R"(, "exact": true)";
}

}  // namespace hyperdo
