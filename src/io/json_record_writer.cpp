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
    std::vector<std::string> members;
    members.reserve(regime.settings.size());
    for (const auto& [v, state, value] : regime.settings) {
      members.push_back(json_string(names[v]) + ": " + json_string(model.states(v)[state]));
    }
    text += fmt::format(R"({{"do": {{{}}}, "rows": {}}})", fmt::join(members, ", "), regime.rows);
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
  append_lines(text, "resamples", record.resamples, [&](const Tables& tables) {
    append_list(text, tables, [&](const auto& table) { append_numbers(text, table); });
  });
  text += "\n  }";
}

}  // namespace hyperdo
