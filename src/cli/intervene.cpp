#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/signals.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/intervention.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/structures.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kInterveneExamples = R"(
  hyperdo intervene "a => c, d; a, b => d, e" c
  hyperdo intervene "a -> d; c -- d" c --by hypergraph --latex
  hyperdo intervene examples/kidney_stones.json treatment=open --output kidney_open.json)";

constexpr std::size_t kMostInterveneRows = 40;

struct Targets {
  std::vector<VertexId> vertices;
  /// Those that were given a state of the model.
  std::vector<Setting> settings;
};

Targets parse_targets(const Structure& structure, const std::optional<Model>& model,
                      const std::vector<std::string>& words) {
  Targets targets;
  for (const std::string& word : words) {
    if (!model || structure.names().find(word) || word.find('=') == std::string::npos) {
      for (const VertexId vertex : parse_vertices(structure, {&word, 1})) {
        targets.vertices.push_back(vertex);
      }
    } else {
      targets.settings.push_back(parse_setting(*model, "--do", word));
      targets.vertices.push_back(targets.settings.back().variable);
    }
  }
  if (targets.vertices.empty()) throw InputError("name at least one vertex to intervene on");
  if (model) checked_intervention(*model, targets.settings);
  return targets;
}

void save_with_notices(const Model& model, const std::string& path) {
  save_and_note([&](const Progress& progress) { return save(model, path, progress); });
}

/// The model after shifts or a policy, and the settings in `words`.
Model with_new_mechanisms(const std::optional<Model>& model, const MechanismArguments& mechanisms,
                          const std::vector<std::string>& words) {
  if (!model)
    throw InputError("--shift and --policy need a model file; a structure has no numbers");
  Conditions conditions = mechanisms.resolve(*model);
  for (const std::string& word : words) {
    conditions.intervention.push_back(parse_setting(*model, "--do", word));
  }
  return identified_model(*model, conditions);
}

void save_intervened(const Model& model, const Targets& targets, Procedure procedure,
                     const std::string& path) {
  if (procedure != Procedure::kAsWritten && procedure != Procedure::kHypergraph) {
    throw InputError(fmt::format("--by {} gives a structure, not a model; end {} in .txt",
                                 name_of(procedure), path));
  }
  if (targets.settings.size() < targets.vertices.size()) {
    throw InputError("to write a model, give each target a state or value, as in X=STATE");
  }
  save_with_notices(identified_model(model, {targets.settings}), path);
}

}  // namespace

void intervene(Arguments& arguments) {
  std::string source;
  std::vector<std::string> words;
  std::vector<std::string> done;
  std::optional<std::string> by;
  std::optional<std::string> output;
  MechanismArguments mechanisms;
  bool latex = false;
  bool all = false;
  arguments.add("STRUCTURE", &source, kStructureHelp);
  arguments.add("[TARGET...]", &words, "The vertices to set; for a model, also X=STATE");
  arguments.add("--do TARGET", &done, "Another way to name a target; repeats");
  mechanisms.add_to(arguments);
  arguments.add("--by PROCEDURE", &by,
                "as-written (the default), graph, hypergraph, deletion, shrinking or regimes");
  arguments.add("-o,--output FILE", &output,
                "Write the result: a model to .json, .bif and the like, else structure text");
  arguments.add("--latex", &latex, "Print the factorisations as LaTeX");
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kInterveneExamples);
  words.insert(words.end(), done.begin(), done.end());

  const Procedure procedure = by ? procedure_named(*by) : Procedure::kAsWritten;
  const Progress progress = terminal_progress();
  std::optional<Model> model;
  if (is_model_file(source)) model = load(source, progress);
  const std::size_t max_rows = all ? kAllRows : kMostInterveneRows;
  // Counts of table entries say nothing of measurements, so such a model is shown as it becomes.
  const auto has_value = [](const std::string& word) {
    return word.find('=') != std::string::npos;
  };
  const bool sets_values = model && model->has_measurements() && !by && !latex && !words.empty() &&
                           (!output || has_model_extension(*output)) &&
                           std::ranges::all_of(words, has_value);
  if (!mechanisms.empty() || sets_values) {
    if (by || latex) throw InputError("--by and --latex are for settings alone; remove them");
    const Summary changed{with_new_mechanisms(model, mechanisms, words)};
    if (output) {
      save_with_notices(changed.model, *output);
      report("note", "wrote " + *output);
    }
    print(arguments.wants_json() ? to_json(changed) : to_text(changed, max_rows));
    return;
  }
  // A model that is written keeps its undecided edges, and a structure would lose them.
  const bool writes_model = output && model && has_model_extension(*output);
  const Structure before = !model         ? read_structure(source)
                           : writes_model ? structure_of(*model)
                                          : decided_structure(graph_of(*model));
  const Targets targets = parse_targets(before, model, words);
  const InterventionSummary summary{
      before,    targets.vertices,
      procedure, hyperdo::intervene(before, targets.vertices, procedure, progress),
      latex,     progress};
  if (writes_model) {
    save_intervened(*model, targets, procedure, *output);
  } else if (output) {
    save_and_note(
        [&](const Progress& stop) { return save_structure(summary.after, *output, stop); });
  }
  if (output) report("note", "wrote " + *output);
  print(arguments.wants_json() ? to_json(summary) : to_text(summary, max_rows));
}

}  // namespace hyperdo::cli
