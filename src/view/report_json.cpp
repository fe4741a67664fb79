#include "hyperdo/view/data_report.hpp"
#include "hyperdo/view/effect.hpp"
#include "hyperdo/view/fit.hpp"
#include "hyperdo/view/report.hpp"
#include "view/answer_parts.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/report_parts.hpp"
#include "view/support.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;

std::string reason_json(const std::string& reason) {
  return reason.empty() ? "null" : json::string(reason);
}

std::string outlook_json(const Model& model, const Outlook& outlook) {
  const auto marginal = [&](std::size_t position) {
    const VariableMarginal& own = outlook.marginals[position];
    const auto keys = view::marginal_labels(model, own.variable);
    const auto number = [&](std::size_t i) {
      return json::Member(keys[i], json::number(own.numbers[i]));
    };
    return json::Member(model.name(own.variable),
                        own.numbers.empty() ? "null" : json::object(keys.size(), number));
  };
  return json::object(
      {{"marginals",
        outlook.has_answer ? json::object(outlook.marginals.size(), marginal) : "null"},
       {"expected", json::number(outlook.expected)},
       {"reason", reason_json(outlook.reason)},
       {"data_gaps", view::gaps_json(outlook.gaps)}});
}

std::string report_edge_json(const Model& model, const Hyperedge& edge) {
  if (edge.head.empty()) return "null";
  const Names& names = model.graph().names();
  return json::object(
      {{"tail", json::vertices(names, edge.tail)}, {"head", json::vertices(names, edge.head)}});
}

std::string redirections_json(const Report& report) {
  const Model& model = report.model;
  std::vector<json::Member> members;
  for (const DoneAndSeen& each : report.interventions) {
    const std::string& name = model.name(each.setting.variable);
    if (!members.empty() && members.back().first == name) continue;
    const auto edges = view::redirected_edges(model, each.setting.variable);
    const auto edge = [&](std::size_t i) {
      return json::object({{"before", report_edge_json(model, (*edges)[i].before)},
                           {"after", report_edge_json(model, (*edges)[i].after)}});
    };
    members.emplace_back(name, edges ? json::array(edges->size(), edge) : "null");
  }
  return json::object(members);
}

}  // namespace

std::string to_json(const Report& report) {
  const Model& model = report.model;
  const std::vector<view::Assumption> assumptions = view::assumptions_of(report);
  const auto assumption = [&](std::size_t i) {
    return json::Member(assumptions[i].key, json::string(assumptions[i].text));
  };
  const auto hyperedge = [&](std::size_t i) {
    return report_edge_json(model, model.graph().hyperedge(HyperedgeId(i)));
  };
  const auto intervention = [&](std::size_t i) {
    const DoneAndSeen& each = report.interventions[i];
    return json::object({{"setting", json::settings(model, {&each.setting, 1})},
                         {"done", outlook_json(model, each.done)},
                         {"seen", outlook_json(model, each.seen)}});
  };
  return json::object(
      {{"title", json::string(report.title)},
       {"variables", json::variables(model, all_variables(model))},
       {"hyperedges", json::array(model.graph().hyperedge_count(), hyperedge)},
       {"outcome", json::string(describe_outcome(model, report.experiment.outcome))},
       {"treatment", json::settings(model, report.experiment.treated.intervention)},
       {"versus", json::settings(model, report.experiment.baseline.intervention)},
       {"defaults", json::strings(view::report_defaults(report))},
       {"findings", json::strings(view::report_findings(report))},
       {"effect", report.effect.result ? to_json(*report.effect.result) : "null"},
       {"ranking", report.ranked.result ? to_json(view::ranked_of(report)) : "null"},
       {"fit", model.fit_record() != nullptr ? to_json(FitSummary{model}) : "null"},
       {"checks", report.checks.result ? to_json(*report.checks.result) : "null"},
       {"reasons", json::object({{"effect", reason_json(report.effect.reason)},
                                 {"ranking", reason_json(report.ranked.reason)},
                                 {"checks", reason_json(report.checks.reason)}})},
       {"assumptions", json::object(assumptions.size(), assumption)},
       {"baseline", outlook_json(model, report.baseline)},
       {"interventions", json::array(report.interventions.size(), intervention)},
       {"redirections", redirections_json(report)},
       {"possible_interventions", std::to_string(report.possible_interventions)}});
}

}  // namespace hyperdo
