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
  std::string model;
  std::string data;
  std::vector<std::string> targets;
  std::optional<std::string> output;
  std::optional<std::string> memory_limit;
  PredictOptions options;
  DataArguments table;
  MechanismArguments mechanisms;
  arguments.add("MODEL", &model, "A .json, .bif or .uai file, gzipped or not");
  arguments.add("DATA", &data, kDataHelp);
  arguments.add("[TARGET...]", &targets, "Variables to predict, each from the row's other cells");
  arguments.add("--impute", &options.impute,
                "Give the variables' columns back, with the most probable states in missing cells");
  arguments.add("-o,--output FILE", &output, "Write the CSV here, and print only the total");
  mechanisms.add_to(arguments);
  table.add_to(arguments);
  arguments.add("--memory-limit SIZE", &memory_limit, "Such as 500MB; 4GB by default");
  arguments.parse(kPredictExamples);

  const Engine engine(load(model, terminal_progress()));
  const DataSource source = table.source(data);
  options.targets = parse_vertices(Structure(engine.model().graph()), targets);
  const Conditions changes = mechanisms.resolve(engine.model());
  options.shifts = changes.shifts;
  options.policy = changes.policy;
  options.weight = table.weight;
  options.intervened = table.intervened;
  if (memory_limit) options.query.memory_limit = parse_bytes("--memory-limit", *memory_limit);

  PredictionSummary summary;
  if (output) {
    require_other_file(*output, model);
    require_other_file(*output, data);
    with_clean_stop([&](const Progress& progress) {
      options.query.progress = progress;
      summary = save_predictions(engine, source, options, *output);
    });
  } else {
    options.query.progress = terminal_progress();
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
