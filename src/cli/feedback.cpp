#include "hyperdo/view/feedback.hpp"

#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/sampling_arguments.hpp"
#include "cli/signals.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/view/ranking.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kFeedbackExamples = R"(
  hyperdo feedback examples/example2.json d --do c=yes --at 4 --steps 8
  hyperdo feedback examples/example2.json d --start d=yes --given a=no --do a=yes --chart a.svg)";

}  // namespace

void feedback(Arguments& arguments) {
  RequestArguments typed;
  SamplingArguments sampling;
  std::vector<std::string> start;
  std::optional<std::string> steps, at, runs, chart;
  arguments.add("MODEL", &typed.model, kModelHelp);
  arguments.add("MEMBER", &typed.targets.emplace_back(), "Any variable of the component");
  arguments.add("--start X=STATE", &start,
                "Where a member starts (default: its first state); repeats");
  arguments.add("--steps N", &steps, "How often each member responds (default: 40)");
  arguments.add("--at STEP", &at, "The first step under the intervention (default: after halfway)");
  arguments.add("--runs N", &runs, "How many trajectories to average (default: 4000)");
  arguments.add("--chart FILE", &chart, "Also write a .svg chart");
  typed.add_conditions_to(arguments);
  sampling.add_to(arguments);
  arguments.parse(kFeedbackExamples);

  const Request request = typed.resolve();
  const Model& model = request.model;
  FeedbackOptions options{.sampling = sampling.resolve(request.options)};
  for (const std::string& text : start)
    options.start.push_back(parse_setting(model, "--start", text));
  if (steps) options.steps = parse_count("--steps", *steps);
  if (at) options.at = parse_count("--at", *at);
  if (runs) options.runs = parse_count("--runs", *runs);

  const Engine engine(model);
  const Feedback process =
      hyperdo::feedback(engine, request.targets[0], request.conditions, options);
  if (chart) {
    with_clean_stop([&](const Progress& stop) { save_svg(to_svg(model, process), *chart, stop); });
  }
  print(arguments.wants_json() ? to_json(model, process) : to_text(model, process));
  for (const std::string& notice : notices(engine, process, request.options))
    report("note", notice);
}

}  // namespace hyperdo::cli
