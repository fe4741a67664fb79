#include "hyperdo/view/identification.hpp"

#include <fmt/core.h>

#include <array>

#include "graph/witness.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/view/independence.hpp"
#include "view/json.hpp"
#include "view/latex.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

using MaybeSet = std::optional<std::vector<VertexId>>;

constexpr std::array kIdVerdicts{"identified", "not identified", "unknown"};
constexpr std::array kSetVerdicts{"valid", "invalid", "unknown"};
constexpr std::array kIdMethodKeys{"",           "no_effect", "adjustment", "front_door",
                                   "truncation", "id",        "idc"};
constexpr std::array kIdMethodPhrases{"",
                                      ": the intervention has no effect",
                                      " by adjustment",
                                      " by the front door",
                                      " by the truncated factorisation",
                                      " by the ID algorithm",
                                      " by the IDC algorithm"};

template <class Words, class Enum>
std::string word_for(const Words& words, Enum value) {
  return words.at(static_cast<std::size_t>(value));
}

Notation terminal_notation(const Names& names) {
  return {[&names](VertexId vertex) { return printable(format_name(names[vertex])); }};
}

std::string estimand_in(const Estimand& estimand, const Notation& notation, std::string_view verb) {
  const auto list = [&](const std::vector<VertexId>& vertices) {
    return view::joined(view::first_words(
        vertices.size(), kAllRows, [&](std::size_t i) { return notation.name(vertices[i]); }));
  };
  return fmt::format("p({}{}{}({}){}{})", list(estimand.outcomes), notation.bar, verb,
                     list(estimand.treatments), estimand.given.empty() ? "" : ", ",
                     list(estimand.given));
}

std::string set_fault(const Hypergraph& graph, const SetCheck& check) {
  const std::string route = check.route ? to_text(graph, *check.route) : "";
  const std::string path = route.substr(0, route.find('\n'));
  switch (check.fault) {
    case SetCheck::Fault::kForbidden:
      return fmt::format("it holds {}, which is forbidden",
                         view::symbol(graph.name(*check.forbidden)));
    case SetCheck::Fault::kOpenRoute:
      return "it leaves open " + path;
    case SetCheck::Fault::kBypassed:
      return "it is bypassed by " + path;
    case SetCheck::Fault::kOpenToSet:
      return "a back door to it is open: " + path;
    case SetCheck::Fault::kOpenFromSet:
      return "a back door from it is open: " + path;
    case SetCheck::Fault::kHasLines:
      return "the criterion does not cover lines";
    default:
      return "";
  }
}

class IdentificationText {
 public:
  IdentificationText(const IdentificationReport& report, std::size_t max_rows)
      : report_(report),
        found_(report.identification),
        graph_(found_.structure.outline()),
        max_rows_(max_rows) {}

  std::string text() const {
    std::string text = found_.formula ? formula() : failure();
    if (found_.estimand.given.empty()) text += "\n" + named_sets() + asked_sets();
    return text;
  }

 private:
  std::string braced(const MaybeSet& set, std::string_view otherwise = "") const {
    if (!set) return std::string(otherwise);
    return "{" + view::symbols(graph_, *set, max_rows_) + "}";
  }

  std::string formula() const {
    constexpr std::size_t kBytesPerRow = 100;
    const Notation notation = terminal_notation(graph_.names());
    const WrittenFormula written = write_formula(*found_.formula, notation);
    std::string text =
        fmt::format("  {} = {}", estimand_in(found_.estimand, notation, "do"), written.expression);
    for (const auto& [part, value] : written.parts) text += fmt::format("\n  {} = {}", part, value);
    if (text.size() / kBytesPerRow > max_rows_) {
      text = fmt::format("  The formula is too long to show here: it has {} in {}.",
                         view::counted(found_.formula->terms.size(), "term"),
                         view::counted(vertices_of(*found_.formula).size(), "variable"));
    }
    return fmt::format("Identified{}.\n\n{}", word_for(kIdMethodPhrases, found_.method), text);
  }

  std::string failure() const {
    constexpr std::size_t kMostDrawn = 8;
    if (!found_.hedge) {
      return "Unknown: no formula was found, and no proof that there is none.\n"
             "With lines, the search is complete only if nothing is given, and no hidden vertex\n"
             "has a line or a child with one.";
    }
    const Hedge& hedge = *found_.hedge;
    std::string text = fmt::format(
        "Not identified nonparametrically: two models can agree on all that is observed, and\n"
        "differ in this effect.\n\n"
        "  The witness is the hedge of {} and {}.\n"
        "  Hidden causes connect the first set, and all of it leads into the second{}",
        braced(hedge.vertices), braced(hedge.core), hedge.vertices.size() > kMostDrawn ? "." : ":");
    if (hedge.vertices.size() <= kMostDrawn) {
      const Structure within = hedge_graph(found_.structure, hedge);
      const Notation notation = terminal_notation(within.names());
      for (const auto& [edges, sign] : {std::pair(&within.statements().arrows, "->"),
                                        std::pair(&within.statements().confounded, "<->")}) {
        for (const auto& [first, second] : *edges) {
          text += fmt::format("\n    {} {} {}", notation.name(first), sign, notation.name(second));
        }
      }
    }
    if (!found_.is_restricted) return text;
    return text +
           "\n\nThis makes no use of the form of explicit hyperedges, or of how many states a "
           "hidden\nvertex has.";
  }

  std::string named_sets() const {
    const std::string_view none = report_.adjustment_is_complete ? "none" : "none found";
    std::string text = "\nMinimal adjustment set: " + braced(report_.minimal, none);
    if (report_.optimal) text += "\nOptimal adjustment set: " + braced(report_.optimal);
    if (report_.minimal && !report_.forbidden.empty()) {
      text += "\nDo not adjust for: " + view::symbols(graph_, report_.forbidden, max_rows_);
    }
    if (report_.front_door) text += "\nFront-door set: " + braced(report_.front_door);
    return text;
  }

  std::string verdict(const MaybeSet& set, const std::optional<SetCheck>& check,
                      std::string_view role) const {
    constexpr std::array kVerbs{"is", "is not", "is not known to be"};
    if (!check) return "";
    const std::string fault = set_fault(graph_, *check);
    return fmt::format("\n\n{} {} {}{}", braced(set), word_for(kVerbs, check->verdict), role,
                       fault.empty() ? "." : ": " + fault);
  }

  std::string asked_sets() const {
    std::string text =
        verdict(report_.asked.adjust, report_.adjustment_check, "an adjustment set") +
        verdict(report_.asked.front_door, report_.front_door_check, "a front-door set");
    if (!report_.sets) return text;
    const auto& [sets, is_truncated] = *report_.sets;
    const bool is_minimal = report_.asked.list == "minimal";
    text += fmt::format(
        "\n\n{}{}{}",
        view::counted(sets.size(), is_minimal ? "minimal adjustment set" : "adjustment set"),
        is_truncated ? ", and more past the limit" : "", sets.empty() ? "." : ":");
    for (const std::vector<VertexId>& set : sets) text += "\n  " + braced(set);
    return text;
  }

  const IdentificationReport& report_;
  const Identification& found_;
  const Hypergraph& graph_;
  std::size_t max_rows_;
};

}  // namespace

IdentificationReport identification_report(const Structure& structure, const Estimand& estimand,
                                           const SetQuestions& asked, const Progress& progress) {
  if (estimand.treatments.empty()) throw InputError("name at least one vertex to intervene on");
  if (asked.list && asked.list != "minimal" && asked.list != "all") {
    throw InputError(fmt::format("cannot list '{}' sets; ask for minimal or all", *asked.list));
  }
  if (!estimand.given.empty() && (asked.adjust || asked.front_door || asked.list)) {
    throw InputError(
        "adjustment and front-door sets concern the overall effect; leave out what is given");
  }
  IdentificationReport report{identify(structure, estimand, progress), asked,
                              adjustment_is_complete(structure)};
  const auto& [causes, effects, given] = report.identification.estimand;
  if (!given.empty()) return report;
  report.minimal = minimal_adjustment_set(structure, causes, effects);
  report.optimal = optimal_adjustment_set(structure, causes, effects);
  report.forbidden = forbidden_for_adjustment(structure, causes, effects);
  report.front_door = front_door_set(structure, causes, effects);
  if (report.front_door && report.front_door->empty()) report.front_door.reset();
  if (asked.adjust) {
    report.adjustment_check = check_adjustment(structure, causes, effects, *asked.adjust);
  }
  if (asked.front_door) {
    report.front_door_check = check_front_door(structure, causes, effects, *asked.front_door);
  }
  if (asked.list) {
    const auto list = asked.list == "all" ? all_adjustment_sets : minimal_adjustment_sets;
    report.sets = list(structure, causes, effects, asked.limit, progress);
  }
  return report;
}

std::string to_text(const IdentificationReport& report, std::size_t max_rows) {
  return IdentificationText(report, max_rows).text();
}

std::string to_json(const IdentificationReport& report) {
  namespace json = view::json;
  const Identification& found = report.identification;
  const Hypergraph& graph = found.structure.outline();
  const std::string null = "null";
  const auto boolean = [](bool value) { return value ? "true" : "false"; };
  const auto set = [&](const MaybeSet& vertices) {
    return vertices ? json::strings(names_of(graph.names(), *vertices)) : null;
  };
  const auto check = [&](const MaybeSet& vertices, const std::optional<SetCheck>& result) {
    if (!result) return std::string(null);
    const std::string fault = set_fault(graph, *result);
    return json::object({{"set", set(vertices)},
                         {"verdict", json::string(word_for(kSetVerdicts, result->verdict))},
                         {"reason", fault.empty() ? null : json::string(fault)}});
  };
  std::vector<json::Member> members{
      {"verdict", json::string(word_for(kIdVerdicts, found.verdict))},
      {"do", set(found.estimand.treatments)},
      {"outcome", set(found.estimand.outcomes)},
      {"given", set(found.estimand.given)},
      {"method", found.formula ? json::string(word_for(kIdMethodKeys, found.method)) : null},
      {"formula", found.formula
                      ? json::string(format_formula(*found.formula, plain_notation(graph.names())))
                      : null},
      {"latex", found.formula ? json::string(to_latex(found)) : null},
      {"hedge", found.hedge ? json::object({{"vertices", set(found.hedge->vertices)},
                                            {"core", set(found.hedge->core)},
                                            {"hidden_causes", set(found.hedge->hidden_causes)}})
                            : null},
      {"restricted", boolean(found.is_restricted)},
      {"minimal", set(report.minimal)},
      {"optimal", set(report.optimal)},
      {"forbidden", set(report.forbidden)},
      {"front_door", set(report.front_door)},
      {"adjustment_check", check(report.asked.adjust, report.adjustment_check)},
      {"front_door_check", check(report.asked.front_door, report.front_door_check)},
      {"sets", report.sets ? json::array(report.sets->sets.size(),
                                         [&](std::size_t i) { return set(report.sets->sets[i]); })
                           : null},
      {"sets_truncated", boolean(report.sets && report.sets->is_truncated)}};
  return json::object(members);
}

std::string to_latex(const Identification& identification) {
  if (!identification.formula) throw NoAnswerError(why_no_formula(identification));
  const Names& names = identification.structure.names();
  const Notation notation{.name = [&](VertexId vertex) { return view::latex_name(names[vertex]); },
                          .bar = " \\mid ",
                          .times = " \\, ",
                          .sum = {"\\sum_{", "} "},
                          .brackets = {"\\left[", "\\right]"},
                          .label = {"q_{", "}"},
                          .fraction = "\\frac"};
  const std::string left = estimand_in(identification.estimand, notation, "\\mathrm{do}");
  const WrittenFormula written = write_formula(*identification.formula, notation);
  if (written.parts.empty()) return fmt::format("{} = {}", left, written.expression);
  std::string latex = fmt::format("\\begin{{aligned}}\n{} &= {}", left, written.expression);
  for (const auto& [part, value] : written.parts)
    latex += fmt::format(" \\\\\n{} &= {}", part, value);
  return latex + "\n\\end{aligned}";
}

}  // namespace hyperdo
