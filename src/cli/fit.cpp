#include "hyperdo/learn/fit.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/learn/fit_member.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/fit.hpp"
#include "learn/tally.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kFitExamples = R"(
  hyperdo fit 'size -> treatment -> success <- size' examples/kidney_stones.csv --weight count
  hyperdo fit examples/kidney_stones.json examples/kidney_stones.csv --weight count --bootstrap 1000 -o kidney_fit.json
  hyperdo fit examples/kidney_stones.json examples/kidney_stones.csv --weight count --against 'success <- size -> treatment'
  hyperdo fit 'therapy -> sleep; age -> mood; sleep -- mood' examples/sleep_trial.csv --family gaussian)";

constexpr std::size_t kMostFitRows = 20;

/// The options of the fitting itself, as typed.
struct FitArguments {
  void add_to(Arguments& arguments) {
    arguments.add("--prior ROWS", &prior,
                  "The prior's weight (default: 1); 0 is maximum likelihood");
    arguments.add("--max-order N", &max_order, "Keep interactions of at most N variables");
    arguments.add("--estimator NAME", &estimator, "auto (default), exact or pseudo");
    arguments.add("--bootstrap N", &bootstrap, "Also fit N resamples, for query --interval");
    arguments.add("--restarts N", &restarts, "Starts of EM with hidden variables (default: 10)");
    arguments.add("--seed N", &seed, "For the resamples and the starts (default: 0)");
    arguments.add("--max-iterations N", &max_iterations, "Of EM (default: 2000)");
    arguments.add("--tolerance SHARE", &tolerance, "EM's last change, per row (default: 1e-7)");
  }

  FitOptions resolve(const DataArguments& data) const {
    FitOptions options{.family = data.family(),
                       .weight = data.weight,
                       .intervened = data.intervened,
                       .progress = terminal_progress()};
    if (prior) options.prior = parse_number("--prior", *prior);
    if (max_order) options.max_order = parse_count("--max-order", *max_order);
    if (estimator) options.estimator = estimator_named(*estimator);
    if (bootstrap) options.bootstrap = parse_count("--bootstrap", *bootstrap);
    if (restarts) options.restarts = parse_count("--restarts", *restarts);
    if (seed) options.seed = parse_count("--seed", *seed);
    if (max_iterations) options.max_iterations = parse_count("--max-iterations", *max_iterations);
    if (tolerance) options.tolerance = parse_number("--tolerance", *tolerance);
    return options;
  }

  std::optional<std::string> prior, max_order, estimator, bootstrap, restarts, seed, max_iterations,
      tolerance;
};

/// A fitted model as it is, or else the structure fitted to the same data.
Model rival_of(const std::string& argument, const DataSource& data, FitOptions options) {
  options.bootstrap = 0;
  if (!is_model_file(argument)) return hyperdo::fit(read_member(argument), data, options);
  const Model model = load(argument, options.progress);
  return model.fit_record() != nullptr ? model : hyperdo::fit(structure_of(model), data, options);
}

}  // namespace

void fit(Arguments& arguments) {
  std::string structure;
  std::string table;
  std::optional<std::string> output;
  std::optional<std::string> against;
  std::optional<std::string> threads;
  bool all = false;
  DataArguments data;
  FitArguments typed;
  arguments.add("STRUCTURE", &structure, kStructureHelp);
  arguments.add("DATA", &table, kDataHelp);
  arguments.add("-o,--output MODEL", &output, "Write the model; only .json keeps the fit's record");
  arguments.add("--against STRUCTURE", &against, "Test against a nested structure or fitted model");
  data.add_to(arguments);
  data.add_family_to(arguments);
  typed.add_to(arguments);
  arguments.add("--threads N", &threads, "Use at most N threads (default: every core)");
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kFitExamples);

  FitOptions options = typed.resolve(data);
  if (threads) set_threads(parse_count("--threads", *threads));
  if (output) {
    for (const std::string& input : {structure, table, against.value_or("")}) {
      require_other_file(*output, input);
    }
    format_of(*output);  // A bad name is refused before the work, not after it.
  }
  const auto model =
      is_model_file(structure) ? std::optional(load(structure, options.progress)) : std::nullopt;
  if (model && model->has_measurements() && !data.family_name) options.family = Family::kGaussian;
  const ClassMember parsed =
      model ? member_of(graph_of(*model), options.progress) : read_member(structure);
  DataSource source = data.source(table);
  if (std::error_code absent; against && !std::filesystem::is_regular_file(table, absent)) {
    source = counted_for_fit(parsed.structure, source, options);
    options.weight.reset();
  }
  const auto rival = against ? std::optional(rival_of(*against, source, options)) : std::nullopt;
  FitSummary summary{hyperdo::fit(parsed, source, options)};
  if (output) save_fitted(summary.model, *output);
  if (rival) summary.against = {summary.model, *rival, likelihood_ratio(summary.model, *rival)};
  print(arguments.wants_json() ? to_json(summary)
                               : to_text(summary, all ? kAllRows : kMostFitRows));
}

}  // namespace hyperdo::cli
