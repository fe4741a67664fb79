#include <fmt/core.h>

#include <cstddef>
#include <string>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/structures.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/derived.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/measured.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/view/structures.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kShowExamples = R"(
  hyperdo show examples/example2.json
  hyperdo show examples/example2.json e --do c=yes   # the redirected model, and that query's cost
  hyperdo show "a -> c <- b; c -- d" --vertex c
  hyperdo show examples/example2.json --as shadow)";

constexpr std::size_t kMostShowRows = 40;

/// The options that need no numbers.
struct StructureQuestion {
  void add_to(Arguments& arguments) {
    arguments.add("--structure", &is_forced, "Describe a model's structure alone");
    arguments.add("--vertex NAME", &vertices, "List the relatives of a vertex; repeats, for a set");
    arguments.add(
        "--as FORM", &form,
        "Print as text, shadow, hypergraph, moral, components, maximal, undirected or projection");
    arguments.add("--latex", &latex, "Print the structure's factorisation as LaTeX");
  }

  bool is_asked() const { return is_forced || !vertices.empty() || form || latex; }

  std::string answer(const std::string& source, bool as_json, std::size_t max_rows) const {
    if (latex && !vertices.empty()) {
      throw InputError("--latex and --vertex are different questions; keep one");
    }
    const Progress progress = terminal_progress();
    const Structure structure = derived(read_structure(source), form.value_or("text"), progress);
    const auto shown = [&](const auto& summary) {
      return as_json ? to_json(summary) : to_text(summary, max_rows);
    };
    if (!vertices.empty()) return shown(SetSummary{structure, parse_vertices(structure, vertices)});
    if (form && !latex) return as_json ? to_json(structure) : format_structure(structure);
    return shown(StructureSummary{structure, latex, progress});
  }

  bool is_forced = false;
  std::vector<std::string> vertices;
  std::optional<std::string> form;
  bool latex = false;
};

void refuse_query(const RequestArguments& typed) {
  if (typed.targets.empty() && typed.intervention.empty() && typed.given.empty() &&
      typed.mechanisms.empty() && typed.likelihoods.empty() && !typed.evidence && !typed.joint &&
      !typed.most_probable) {
    return;
  }
  throw InputError(
      "targets and conditions are for the cost of a query on a model; for a structure, use "
      "--vertex NAME or 'hyperdo intervene', and put its text in quotes");
}

}  // namespace

void show(Arguments& arguments) {
  RequestArguments typed;
  bool all = false;
  StructureQuestion structural;
  typed.add_to(arguments, "A model file, structure text such as 'a -> b; b -- c', or a file of it");
  structural.add_to(arguments);
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kShowExamples);
  const std::size_t max_rows = all ? kAllRows : kMostShowRows;

  if (structural.is_asked() || !is_model_file(typed.model)) {
    refuse_query(typed);
    print(structural.answer(typed.model, arguments.wants_json(), max_rows));
    return;
  }
  const auto [model, question, targets, conditions, rows, options] = typed.resolve();
  if (rows) {
    throw InputError(fmt::format("{} has {} records, and show costs one query; keep one record",
                                 *typed.evidence, rows->row_count));
  }
  check_precisions(model, conditions);
  Summary summary{changes_mechanisms(conditions) ? intervened_model(model, conditions) : model,
                  conditions.intervention,
                  Engine(model).cost(question, targets, conditions, options), options.memory_limit};
  const bool has_conditions =
      conditions.intervenes() || !conditions.given.empty() || !conditions.likelihoods.empty();
  if (has_conditions || question != Question::kMarginals || !typed.targets.empty()) {
    summary.question = "this query";
  }
  print(arguments.wants_json() ? to_json(summary) : to_text(summary, max_rows));
}

}  // namespace hyperdo::cli
