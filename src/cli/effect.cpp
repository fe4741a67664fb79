#include "hyperdo/view/effect.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/interval_arguments.hpp"
#include "cli/request.hpp"
#include "cli/sampling_arguments.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/structure.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kEffectExamples = R"(
  hyperdo effect examples/kidney_stones.json success=yes --treatment treatment=open
  hyperdo effect examples/example2.json c,d,e=yes --shift d=yes:-1.5 --distribution
  hyperdo effect 'size -> treatment -> success <- size' examples/kidney_stones.csv success=yes --weight count --treatment treatment=open
  hyperdo effect examples/kidney_stones.json success=yes --treatment treatment --cpdag
  hyperdo effect examples/blood_pressure.json pressure --treatment drug)";

constexpr std::size_t kMostEffectRows = 200;
constexpr std::size_t kEffectResamples = 1000;

/// The outcome, the arms and the subgroup, as typed.
struct ExperimentArguments {
  void add_to(Arguments& arguments) {
    arguments.add("[DATA] OUTCOME...", &outcome, kOutcomeHelp);
    arguments.add("--treatment X=STATE", &treatments,
                  "That state (for X alone, its second) versus the other, or one unit; repeats");
    treated.add_conditions_to(arguments);
    arguments.add("--versus X=STATE", &baseline.intervention,
                  "Set X in the baseline, which by default is left alone; repeats");
    arguments.add("--versus-shift X=STATE:N", &baseline.mechanisms.shifts,
                  "A shift in the baseline");
    arguments.add("--versus-policy FILE", &baseline.mechanisms.policies,
                  "A policy in the baseline");
  }

  Experiment resolve(const Model& model) const {
    Experiment experiment{parse_outcome(model, outcome), treated.resolve_conditions(model),
                          baseline.resolve_conditions(model)};
    experiment.given.swap(experiment.treated.given);
    experiment.likelihoods.swap(experiment.treated.likelihoods);
    for (const std::string& word : treatments) {
      if (model.graph().names().find(word) || word.find('=') == std::string::npos) {
        add_treatment(experiment, model, model.id(word));
      } else {
        add_treatment(experiment, model, parse_setting(model, "--treatment", word));
      }
    }
    return experiment;
  }

  /// Takes the first word away if it is no outcome. Beside a model, an event may also name a file.
  std::optional<std::string> take_data(const std::optional<Model>& model) {
    if (outcome.empty()) return std::nullopt;
    const bool is_needed = !model;
    for (const std::string_view name :
         {std::string_view(outcome[0]), comma_separated(outcome[0])[0]}) {
      if (model && model->graph().names().find(name)) return std::nullopt;
    }
    std::error_code absent;
    const bool is_data =
        std::filesystem::exists(outcome[0], absent) ||
        (outcome[0].find('=') == std::string::npos && (is_needed || outcome.size() > 1));
    if (!is_data) return std::nullopt;
    std::string path = std::move(outcome[0]);
    outcome.erase(outcome.begin());
    return path;
  }

  std::vector<std::string> outcome;
  std::vector<std::string> treatments;
  RequestArguments treated;
  RequestArguments baseline;
};

/// How to read and fit DATA, as typed.
struct StudyArguments {
  void add_to(Arguments& arguments) {
    table.add_to(arguments);
    table.add_family_to(arguments);
    arguments.add("--prior ROWS", &prior, "With DATA, the prior's weight (default: 1)");
    arguments.add("--max-order N", &max_order, "With DATA, the most variables in an interaction");
    arguments.add("--bootstrap N", &bootstrap, "With DATA, the resamples (default: 1000)");
  }

  void refuse_without_data() const {
    if (!prior && !max_order && !bootstrap && !seed && !table.weight && !table.intervened &&
        !table.family_name && table.bins.empty())
      return;
    throw InputError(
        "options for fitting need a table as DATA; a model keeps those of its own fit");
  }

  /// `is_measured` says that the graph is that of a model with measurements.
  Study read(StructureOrPattern graph, bool is_measured, const std::string& path,
             const Progress& progress) const {
    FitOptions options{
        .family = is_measured && !table.family_name ? Family::kGaussian : table.family(),
        .weight = table.weight,
        .intervened = table.intervened,
        .progress = progress};
    options.bootstrap = bootstrap ? parse_count("--bootstrap", *bootstrap) : kEffectResamples;
    if (prior) options.prior = parse_number("--prior", *prior);
    if (max_order) options.max_order = parse_count("--max-order", *max_order);
    if (seed) options.seed = parse_count("--seed", *seed);
    return read_study(std::move(graph), table.source(path), std::move(options));
  }

  DataArguments table;
  std::optional<std::string> prior, max_order, bootstrap, seed;
};

EffectReport effect_report(const std::string& source, bool over_class, ExperimentArguments& asked,
                           const StudyArguments& fitting, const EffectOptions& options) {
  const Progress& progress = options.query.progress;
  const auto model = is_model_file(source) ? std::optional(load(source, progress)) : std::nullopt;
  const std::optional<std::string> data = asked.take_data(model);
  if (!data || has_model_extension(*data)) fitting.refuse_without_data();
  if (!data && model) {
    const Engine engine(*model);
    const Experiment experiment = asked.resolve(engine.model());
    if (!over_class) return report_effect(engine, experiment, options);
    return report_effect(engine, required_cpdag(structure_of(engine.model()), progress), experiment,
                         options);
  }
  StructureOrPattern graph = load_structure_or_pattern(source, progress);
  if (!data) throw InputError("a structure has no numbers; put a table of data before the outcome");
  if (const auto* structure = std::get_if<Structure>(&graph); structure != nullptr && over_class) {
    graph = required_cpdag(*structure, progress);
  }
  if (!has_model_extension(*data)) {
    const Study study =
        fitting.read(std::move(graph), model && model->has_measurements(), *data, progress);
    return report_effect(study, asked.resolve(study.labels), options);
  }
  if (!std::holds_alternative<Pattern>(graph)) {
    throw InputError(
        fmt::format("{} is a model, which has its own structure; give it alone, or "
                    "after a pattern such as 'pdag {{ a -- b }}'",
                    *data));
  }
  const Engine engine(load(*data, progress));
  return report_effect(engine, std::get<Pattern>(graph), asked.resolve(engine.model()), options);
}

}  // namespace

void effect(Arguments& arguments) {
  std::string source;
  ExperimentArguments asked;
  StudyArguments fitting;
  SamplingArguments method;
  EffectOptions options;
  IntervalArguments intervals;
  bool over_class = false;
  bool all = false;
  arguments.add("SOURCE", &source,
                "A model; a structure, with DATA; or a pattern, with DATA or a model");
  asked.add_to(arguments);
  arguments.add("--distribution", &options.distribution, "Add the count's whole distribution");
  arguments.add("--cpdag", &over_class, "Answer for every Markov equivalent DAG");
  intervals.add_to(arguments);
  fitting.add_to(arguments);
  method.add_method_to(arguments);
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kEffectExamples);

  options.query = asked.treated.resolve_options();
  options.level = intervals.level();
  options.skips_intervals = intervals.are_skipped;
  if (method.method != "sample") fitting.seed.swap(method.seed);  // It is for the resamples.
  options.sampling = method.resolve_method(options.query);
  const EffectReport report = effect_report(source, over_class, asked, fitting, options);
  print(arguments.wants_json() ? to_json(report)
                               : to_text(report, all ? kAllRows : kMostEffectRows));
}

}  // namespace hyperdo::cli
