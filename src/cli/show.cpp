#include <fmt/core.h>

#include <cstddef>
#include <string>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kShowExamples = R"(
  hyperdo show examples/example2.json
  hyperdo show examples/example2.json e --do c=yes   # the redirected model, and that query's cost)";

constexpr std::size_t kMostShowRows = 40;

}  // namespace

void show(Arguments& arguments) {
  RequestArguments typed;
  bool all = false;
  typed.add_to(arguments);
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kShowExamples);

  const auto [model, question, targets, conditions, rows, options] = typed.resolve();
  if (rows) {
    throw InputError(fmt::format("{} has {} records, and show costs one query; keep one record",
                                 *typed.evidence, rows->row_count));
  }
  Summary summary{model, conditions.intervention,
                  Engine(model).cost(question, targets, conditions, options), options.memory_limit};
  const bool has_conditions = !conditions.intervention.empty() || !conditions.given.empty() ||
                              !conditions.likelihoods.empty();
  if (has_conditions || question != Question::kMarginals || !typed.targets.empty()) {
    summary.question = "this query";
  }
  print(arguments.wants_json() ? to_json(summary)
                               : to_text(summary, all ? kAllRows : kMostShowRows));
}

}  // namespace hyperdo::cli
