#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/view/identification.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kIdentifyExamples = R"(
  hyperdo identify 't -> m -> y; t <-> y' --do t --outcome y            # the front door
  hyperdo identify 't -> y; t <-> y' --do t --outcome y                 # no, with a witness
  hyperdo identify 't <- a -> b -> y; t -> y' --do t --outcome y --list minimal)";

constexpr std::size_t kMostIdentifyRows = 40;

}  // namespace

void identify(Arguments& arguments) {
  std::string source;
  std::vector<std::string> named;
  std::vector<std::string> done;
  std::vector<std::string> outcomes;
  std::vector<std::string> given;
  std::vector<std::string> adjust;
  std::vector<std::string> front_door;
  std::optional<std::string> limit;
  SetQuestions asked;
  bool latex = false;
  bool all = false;
  arguments.add("STRUCTURE", &source, kStructureHelp);
  arguments.add("[OUTCOME...]", &named, "Another way to name the outcomes");
  arguments.add("--do X", &done, "The vertices to set, each a name or a list such as a,b; repeats");
  arguments.add("--outcome Y", &outcomes, "The vertices whose distribution is wanted; repeats");
  arguments.add("--given Z", &given, "Vertices that are seen after the intervention; repeats");
  arguments.add("--adjust SET", &adjust, "Test an adjustment set; '' is the empty set");
  arguments.add("--front-door SET", &front_door, "Test a front-door set");
  arguments.add("--list KIND", &asked.list, "List the 'minimal' adjustment sets, or 'all'");
  arguments.add("--limit N", &limit, "The most sets to list (default: 100)");
  arguments.add("--latex", &latex, "Print only the formula, as LaTeX");
  arguments.add("--all", &all, "Print a long formula or list whole");
  arguments.parse(kIdentifyExamples);
  outcomes.insert(outcomes.end(), named.begin(), named.end());
  if (done.empty() || outcomes.empty()) {
    throw InputError("name the effect, as in: --do t --outcome y");
  }
  if (limit && !asked.list) throw InputError("--limit cuts a list short; add --list");
  if (latex && (asked.list || !adjust.empty() || !front_door.empty())) {
    throw InputError("--latex prints only the formula; leave it out to test or list sets");
  }

  const Structure structure =
      decided_structure(load_structure_or_pattern(source, terminal_progress()));
  if (limit) asked.limit = parse_count("--limit", *limit);
  if (!adjust.empty()) asked.adjust = parse_vertices(structure, adjust);
  if (!front_door.empty()) asked.front_door = parse_vertices(structure, front_door);
  const Estimand estimand{parse_vertices(structure, done), parse_vertices(structure, outcomes),
                          parse_vertices(structure, given)};
  const IdentificationReport answer =
      identification_report(structure, estimand, asked, terminal_progress());
  if (arguments.wants_json()) {
    print(to_json(answer));
  } else {
    print(latex ? to_latex(answer.identification)
                : to_text(answer, all ? kAllRows : kMostIdentifyRows));
  }
  if (answer.identification.verdict == Identification::Verdict::kUnknown) {
    throw NoAnswerError(why_no_formula(answer.identification));
  }
}

}  // namespace hyperdo::cli
