#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/request.hpp"
#include "cli/signals.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/view/predictions.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kPredictExamples = R"(
  hyperdo predict examples/kidney_stones.json examples/new_patients.csv success
  hyperdo predict examples/kidney_stones.json examples/new_patients.csv --impute --output full.csv)";

}  // namespace

void predict(Arguments& arguments) {
  std::string data;
  std::optional<std::string> output;
  PredictOptions options;
  DataArguments table;
  RequestArguments typed;
  arguments.add("MODEL", &typed.model, kModelHelp);
  arguments.add("DATA", &data, kDataHelp);
  arguments.add("[TARGET...]", &typed.targets,
                "Variables to predict, each from the row's other cells");
  arguments.add("--impute", &options.impute,
                "Give the variables' columns back, with missing cells filled in");
  arguments.add("-o,--output FILE", &output, "Write the CSV here, and print only the total");
  typed.mechanisms.add_to(arguments);
  table.add_to(arguments);
  typed.add_limits_to(arguments);
  arguments.parse(kPredictExamples);

  const Engine engine(load(typed.model, terminal_progress()));
  const DataSource source = table.source(data);
  options.targets = parse_vertices(Structure(engine.model().graph()), typed.targets);
  const Conditions changes = typed.mechanisms.resolve(engine.model());
  options.shifts = changes.shifts;
  options.policy = changes.policy;
  options.weight = table.weight;
  options.intervened = table.intervened;
  options.query = typed.resolve_options();

  PredictionSummary summary;
  if (output) {
    require_other_file(*output, typed.model);
    require_other_file(*output, data);
    for (const std::string& policy : typed.mechanisms.policies) require_other_file(*output, policy);
    with_clean_stop([&](const Progress& progress) {
      options.query.progress = progress;
      summary = save_predictions(engine, source, options, *output);
    });
  } else {
    const auto stream = arguments.wants_json() ? predict_as_json : predict_as_csv;
    summary = stream(engine, source, options, print);
  }
  for (const std::string& notice : notices(engine.model(), summary)) report("note", notice);
  if (output) {
    print(arguments.wants_json() ? to_json(engine.model(), summary) : to_text(summary));
  } else if (!arguments.wants_json()) {
    report("note", to_text(summary));
  }
}

}  // namespace hyperdo::cli
