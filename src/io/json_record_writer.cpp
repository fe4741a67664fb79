#include <fmt/format.h>

#include <limits>

#include "hyperdo/model/fit_method.hpp"
#include "io/json_fields.hpp"
#include "io/json_record.hpp"

namespace hyperdo {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

/// Appends `key` and a list with one item on each line.
template <class Item, class Append>
void append_lines(std::string& text, std::string_view key, const std::vector<Item>& items,
                  Append append_item) {
  text += fmt::format(",\n    \"{}\": [", key);
  for (const Item& item : items) {
    text += &item == items.data() ? "\n      " : ",\n      ";
    append_item(item);
  }
  text += items.empty() ? "]" : "\n    ]";
}

void append_settings(std::string& text, const Model& model, std::span<const Setting> settings) {
  text += '{';
  for (const auto& [v, state, value] : settings) {
    text += (v == settings[0].variable ? "" : ", ") + json_string(model.name(v)) + ": ";
    if (model.is_measurement(v)) {
      append_number(text, value);
    } else {
      text += json_string(model.states(v)[state]);
    }
  }
  text += '}';
}

void append_measured_part(std::string& text, const Model& model) {
  const FitRecord& record = *model.fit_record();
  append_lines(text, "measurements", record.measurements, [&](const MeasuredCells& cells) {
    text += fmt::format(R"({{"count": {}, "mean": {}, "standard_deviation": {}}})", cells.count,
                        cells.mean, cells.standard_deviation);
  });
  append_lines(text, "coefficients", record.coefficients, [&](const Coefficient& one) {
    text += fmt::format(R"({{"kind": "{}", "variable": {}, )", name_of(one.kind),
                        json_string(model.name(one.member)));
    if (one.of.size() == 1 && model.is_measurement(one.of[0].variable)) {
      text += fmt::format(R"("other": {}, )", json_string(model.name(one.of[0].variable)));
    } else if (!one.of.empty()) {
      append_settings(text += "\"states\": ", model, one.of);
      text += ", ";
    }
    append_number(text += "\"estimate\": ", one.estimate);
    append_number(text += ", \"standard_error\": ", one.standard_error);
    text += '}';
  });
}

}  // namespace

void append_record(std::string& text, const Model& model) {
  const FitRecord& record = *model.fit_record();
  const Names& names = model.graph().names();
  text += fmt::format("{{\n    \"rows\": {}", record.rows);
  for (const auto& [key, number] : {std::pair("incomplete_rows", record.incomplete_rows),
                                    {"missing_cells", record.missing_cells},
                                    {"interventional_rows", record.interventional_rows},
                                    {"prior", record.prior},
                                    {"free_parameters", record.free_parameters},
                                    {"log_likelihood", record.log_likelihood.value_or(kNoNumber)},
                                    {"deviance", record.deviance.value_or(kNoNumber)},
                                    {"df", record.df.value_or(kNoNumber)}}) {
    text += fmt::format(",\n    \"{}\": ", key);
    append_number(text, number);
  }
  text += fmt::format(
      ",\n    \"fractional_weights\": {},\n    \"seed\": \"{}\",\n    \"converged\": {},\n"
      "    \"em_iterations\": {},\n    \"hidden\": ",
      record.has_fractional_weights, record.seed, record.converged, record.em_iterations);
  append_names(text, names, record.hidden);
  text += ",\n    \"set_since\": ";
  append_names(text, names, record.set_since);
  text += ",\n    \"state_totals\": {";
  for (VertexId v; v < names.size(); ++v) {
    text += fmt::format("{}\n      {}: ", v == 0 ? "" : ",", json_string(names[v]));
    append_numbers(text, record.state_totals[v]);
  }
  text += "\n    }";

  if (!record.undecided.empty()) {
    append_lines(text, "undecided", record.undecided, [&](const Edge& edge) {
      append_names(text, names, std::vector{edge.first, edge.second});
    });
  }
  append_lines(text, "regimes", record.regimes, [&](const InterventionalRows& regime) {
    append_settings(text += "{\"do\": ", model, regime.settings);
    text += fmt::format(R"(, "rows": {}}})", regime.rows);
  });
  append_lines(text, "components", record.components, [&](const ComponentFit& fit) {
    text += "{\"variables\": ";
    append_names(text, names, fit.members);
    text += ", \"parents\": ";
    append_names(text, names, fit.parents);
    text += fmt::format(R"(, "method": "{}", "converged": {}, "on_boundary": {}, )"
                        R"("unseen_count": {}, "unseen": [{}], "coverage": )",
                        name_of(fit.method), fit.converged, fit.on_boundary, fit.unseen_count,
                        fmt::join(fit.unseen, ", "));
    append_list(text, fit.coverage, [&](const Coverage& coverage) {
      text += fmt::format(R"({{"variable": {}, "given": )", json_string(names[coverage.member]));
      append_names(text, names, coverage.given);
      text += fmt::format(R"(, "seen": [{}]}})", fmt::join(coverage.seen, ", "));
    });
    if (!fit.links.empty()) {
      append_numbers(text += ", \"links\": ", fit.links);
      append_numbers(text += ", \"link_errors\": ", fit.link_errors);
    }
    text += '}';
  });
  append_lines(text, "interactions", record.interactions, [&](const Interaction& term) {
    text += "{\"variables\": ";
    append_names(text, names, term.variables);
    text += ", \"estimates\": ";
    append_numbers(text, term.estimates);
    text += ", \"standard_errors\": ";
    append_numbers(text, term.standard_errors);
    text += '}';
  });
  if (model.has_measurements()) append_measured_part(text, model);
  append_lines(text, "resamples", record.resamples, [&](const Tables& tables) {
    append_list(text, tables, [&](const auto& table) { append_numbers(text, table); });
  });
  text += "\n  }";
}

}  // namespace hyperdo
