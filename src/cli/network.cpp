#include "hyperdo/view/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/interval_arguments.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kNetworkExamples = R"(
  hyperdo network examples/flu.txt --units examples/flu_people.csv --ties examples/flu_ties.csv --treatment vaccinated=yes --share 0.7 --outcome ill=yes --bootstrap 40 --precision 0.01
  hyperdo network 'vaccinated, any(vaccinated in household) -> ill' --units examples/flu_people.csv --treatment vaccinated=yes --named p1,p2,p3 --outcome ill=yes)";

/// Each word is a list with commas.
std::vector<std::string> listed_words(const std::vector<std::string>& words) {
  std::vector<std::string> items;
  for (const std::string_view word : words) {
    for (const std::string_view item : comma_separated(word)) items.emplace_back(item);
  }
  return items;
}

/// The options that ask for effects, as typed.
struct NetworkQuestionArguments {
  void add_to(Arguments& arguments) {
    arguments.add("--outcome X=STATE", &outcome, "Report effects on the probability of this");
    arguments.add("--treatment X=STATE", &treatment, "The treatment");
    arguments.add("--control STATE", &control, "The untreated state, if there are more than two");
    arguments.add("--share P", &share, "Treat each unit with this probability");
    arguments.add("--baseline P", &baseline, "The share to compare with (default: 0)");
    arguments.add("--named IDS", &named, "Treat these units, such as p1,p2; repeats");
    arguments.add("--cut FILE", &cut, "Cut the ties in this table");
    arguments.add("--precision SIZE", &precision, "Twice the Monte Carlo error (default: 0.001)");
    arguments.add("--max-draws N", &max_draws, "Stop short of the precision after N networks");
  }

  /// All but the outcome and the treatment, whose states only the data know.
  std::optional<NetworkQuestion> resolve(const DataArguments& data, std::uint64_t seed) const {
    if (!outcome) {
      if (!treatment && !control && !share && !baseline && named.empty() && !cut && !precision &&
          !max_draws)
        return {};
      throw InputError("effects need an outcome; add one such as --outcome ill=yes");
    }
    NetworkQuestion question{.control = control,
                             .units = listed_words(named),
                             .seed = seed,
                             .progress = terminal_progress()};
    if (share) question.share = parse_number("--share", *share);
    if (baseline) question.baseline = parse_number("--baseline", *baseline);
    if (cut) question.cut = data.source(*cut);
    if (precision) question.precision = parse_number("--precision", *precision);
    if (max_draws) question.max_draws = parse_count("--max-draws", *max_draws);
    return question;
  }

  std::optional<std::string> outcome, treatment, control, share, baseline, cut, precision,
      max_draws;
  std::vector<std::string> named;
};

/// The options that name the tables and say how to fit them, as typed.
struct NetworkFitArguments {
  void add_to(Arguments& arguments) {
    arguments.add("--units FILE", &units, "A row for each unit: its id and its variables");
    arguments.add("--ties FILE", &ties, "A row for each tie: two ids");
    arguments.add("--groups FILE", &groups, "A row for each membership, if not in --units");
    arguments.add("--id COLUMN", &id, "The ids in --units and --groups (default: id)");
    arguments.add("--ends COLUMNS", &ends, "The ids in --ties, such as from,to, if it has more");
    arguments.add("--drop-unknown", &drop_unknown, "Drop ties of units that --units lacks");
    arguments.add("--estimator NAME", &estimator, "pseudo (default) or coding");
    arguments.add("--interval [LEVEL]", &interval, "Add bootstrap intervals (default: 0.95)");
    arguments.add("--bootstrap N", &bootstrap, "Add them from N simulated networks (default: 200)");
    arguments.add("--seed N", &seed, "For all simulation (default: 0)");
  }

  NetworkTables tables(const DataArguments& data) const {
    const auto source = [&](const auto& path) { return path ? data.source(*path) : DataSource(); };
    return {source(units),     source(ties),       source(groups),
            id.value_or("id"), listed_words(ends), drop_unknown};
  }

  NetworkOptions options() const {
    NetworkOptions chosen{.progress = terminal_progress()};
    if (estimator) chosen.uses_coding = names_coding(*estimator);
    if (bootstrap) chosen.bootstrap = parse_count("--bootstrap", *bootstrap);
    chosen.level = parse_level(interval);
    if (seed) chosen.seed = parse_count("--seed", *seed);
    return chosen;
  }

  std::optional<std::string> units, ties, groups, id, estimator, bootstrap, interval, seed;
  std::vector<std::string> ends;
  bool drop_unknown = false;
};

}  // namespace

void network(Arguments& arguments) {
  std::string unit;
  std::optional<std::string> output;
  std::optional<std::string> threads;
  NetworkFitArguments typed;
  NetworkQuestionArguments asked;
  DataArguments data;
  arguments.add("TEMPLATE", &unit,
                "One unit's structure, such as 'a, mean(a) -> y', or a file of it");
  typed.add_to(arguments);
  asked.add_to(arguments);
  arguments.add("-o,--output MODEL", &output, "Write the model of all units; .json keeps the ties");
  data.add_bins_to(arguments);
  data.add_spelling_to(arguments);
  arguments.add("--threads N", &threads, "Use at most N threads (default: every core)");
  arguments.parse(kNetworkExamples);

  const NetworkOptions options = typed.options();
  std::optional<NetworkQuestion> question = asked.resolve(data, options.seed);
  if (threads) set_threads(parse_count("--threads", *threads));
  if (output) {
    for (const auto& input :
         {std::optional(unit), typed.units, typed.ties, typed.groups, asked.cut}) {
      require_other_file(*output, input.value_or(""));
    }
    format_of(*output);  // A bad name is refused before the work, not after it.
  }
  const StructureText text = structure_text(unit);
  const UnitNetwork built(text.text, typed.tables(data), options, text.source);
  if (question) {
    question->outcome = parse_setting(built.labels(), "--outcome", asked.outcome.value_or(""));
    if (asked.treatment)
      question->treatment = parse_setting(built.labels(), "--treatment", *asked.treatment);
  }
  if (output) save_fitted(built.model(), *output);
  const auto effects = question ? std::optional(built.effects(*question)) : std::nullopt;
  print(arguments.wants_json()
            ? to_json(built.summary(), effects)
            : to_text(built.summary()) + (effects ? "\n\n" + to_text(*effects) : ""));
}

}  // namespace hyperdo::cli
