#include "hyperdo/view/counterfactual.hpp"

#include "cli/console.hpp"
#include "cli/interval_arguments.hpp"
#include "cli/request.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kCounterfactualExamples = R"(
  hyperdo counterfactual examples/kidney_stones.json --seen success=no --do treatment=open
  hyperdo counterfactual examples/kidney_stones.json --cause treatment=open --effect success=yes)";

}  // namespace

void counterfactual(Arguments& arguments) {
  RequestArguments typed;
  std::vector<std::string> seen;
  std::optional<std::string> cause;
  std::optional<std::string> effect;
  std::optional<std::string> versus;
  std::optional<std::string> interval;
  arguments.add("MODEL", &typed.model, kModelHelp);
  arguments.add("[TARGET...]", &typed.targets, "The variables to ask about (default: all)");
  arguments.add("--seen X=STATE", &seen, "What was seen, without the intervention; repeats");
  arguments.add("--do X=STATE", &typed.intervention, "What might have been done; repeats");
  arguments.add("--cause X=STATE", &cause, "Ask how probably this is necessary and sufficient");
  arguments.add("--effect Y=STATE", &effect, "The event that --cause may bring about");
  arguments.add("--versus STATE", &versus, "The cause's absence (default: its other state)");
  arguments.add("--interval [LEVEL]", &interval,
                "Add bootstrap intervals, for a fitted model (default: 0.95)");
  typed.add_limits_to(arguments);
  arguments.parse(kCounterfactualExamples);

  if (cause || effect || versus) {
    if (!cause || !effect) throw InputError("give both --cause X=STATE and --effect Y=STATE");
    if (!typed.targets.empty() || !typed.intervention.empty()) {
      throw InputError("--cause and --effect take no targets or --do; remove them");
    }
  } else if (typed.intervention.empty()) {
    throw InputError(
        "say what might have been done with --do X=STATE, or give --cause and --effect");
  }
  const std::optional<double> level = parse_level(interval);
  const Request request = typed.resolve();
  const Model& model = request.model;
  std::vector<Setting> facts;
  facts.reserve(seen.size());
  for (const std::string& text : seen) facts.push_back(parse_setting(model, "--seen", text));

  const auto show_bounds = [&](const auto& question) {
    const BoundsReport found = report_bounds(Engine(model), question, level, request.options);
    print(arguments.wants_json() ? to_json(model, question, found)
                                 : to_text(model, question, found));
  };
  if (!cause) {
    show_bounds(CounterfactualQuestion{request.targets, facts, request.conditions.intervention});
    return;
  }
  CausationQuestion question{parse_setting(model, "--cause", *cause),
                             parse_setting(model, "--effect", *effect),
                             {},
                             facts};
  if (versus) question.versus = model.state(question.cause.variable, *versus);
  show_bounds(question);
}

}  // namespace hyperdo::cli
