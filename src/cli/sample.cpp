#include <optional>
#include <string>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/request.hpp"
#include "cli/sampling_arguments.hpp"
#include "cli/signals.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/view/samples.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kSampleExamples = R"(
  hyperdo sample examples/example2.json --rows 5 --do c=yes --seed 1
  hyperdo sample examples/kidney_stones.json --rows 100000 --given success=no --output rows.csv)";

}  // namespace

void sample(Arguments& arguments) {
  RequestArguments typed;
  SamplingArguments sampling;
  std::optional<std::string> rows;
  std::optional<std::string> output;
  arguments.add("MODEL", &typed.model, kModelHelp);
  arguments.add("[VARIABLE...]", &typed.targets, "The columns (default: all)");
  arguments.add("-n,--rows N", &rows, "How many to draw (default: 1000)");
  arguments.add("-o,--output FILE", &output, "Write the CSV here, and print only a summary");
  typed.add_conditions_to(arguments);
  sampling.add_to(arguments);
  arguments.parse(kSampleExamples);

  const Request asked = typed.resolve();
  SampleRequest request{.targets = asked.targets,
                        .conditions = asked.conditions,
                        .options = sampling.resolve(asked.options)};
  if (rows) request.rows = parse_count("--rows", *rows);

  SampleSummary summary;
  if (output) {
    require_other_file(*output, typed.model);
    for (const std::string& policy : typed.mechanisms.policies) require_other_file(*output, policy);
    with_clean_stop([&](const Progress& progress) {
      SampleRequest stoppable = request;
      stoppable.options.query.progress = progress;
      summary = save_sample(asked.model, stoppable, *output);
    });
    print(arguments.wants_json() ? to_json(summary) : to_text(summary));
  } else {
    summary =
        (arguments.wants_json() ? sample_as_json : sample_as_csv)(asked.model, request, print);
    if (!summary.is_exact()) report("note", to_text(summary));
  }
  for (const std::string& notice : notices(Engine(asked.model), request)) report("note", notice);
}

}  // namespace hyperdo::cli
