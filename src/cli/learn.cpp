#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/signals.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/learn/fit_member.hpp"
#include "hyperdo/search/learned_graph.hpp"
#include "hyperdo/view/learned.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kLearnExamples = R"(
  hyperdo learn examples/garden.csv --weight count --bootstrap 100 -o garden.txt
  hyperdo learn examples/garden.csv --weight count --tiers 'season; rain, sprinkler' -o garden.json
  hyperdo learn examples/garden.csv --weight count --method hc --criterion bic --forbid 'rain -- wet'
  hyperdo learn examples/greenhouse.csv --family gaussian)";

constexpr std::size_t kMostLearnedRows = 100;

/// The choice of a learner and its settings, as typed.
struct LearnerArguments {
  void add_to(Arguments& arguments) {
    arguments.add("--kind KIND", &kind, "dag (default), chain or hypergraph");
    arguments.add("--method NAME", &method,
                  "For dag: orders (default up to 250 variables or 1,000 measurements), hc or pc");
    arguments.add("--criterion NAME", &criterion,
                  "For orders and hc: sparse (default), bic or bdeu");
    arguments.add("--sample-size ROWS", &sample_size, "For bdeu, the prior's weight (default: 1)");
    arguments.add("--tabu N", &tabu, "For hc, the steps beyond a peak (default: 10)");
    arguments.add("--alpha LEVEL", &alpha, "For pc and chain, the level of each test");
    arguments.add("--max-given N", &max_given,
                  "For pc and chain, the most variables given in a test");
    arguments.add("--max-order N", &max_order, "For hypergraph, the most variables in a hyperedge");
    arguments.add("--gamma WEIGHT", &gamma, "For hypergraph, the extended BIC's further penalty");
    arguments.add("--refine STRUCTURE", &refine, "For hypergraph, choose among its interactions");
    arguments.add("--bootstrap N", &bootstrap, "Give each edge's stability over N resamples");
    arguments.add("--seed N", &seed, "For the search and the resamples (default: 0)");
  }

  void resolve(LearnOptions& options) const {
    if (kind) options.kind = kind_named(*kind);
    if (method) options.method = dag_method_named(*method);
    if (criterion) options.criterion = criterion_named(*criterion);
    if (sample_size) options.sample_size = parse_number("--sample-size", *sample_size);
    if (tabu) options.tabu = parse_count("--tabu", *tabu);
    if (alpha) options.alpha = parse_number("--alpha", *alpha);
    if (max_given) options.max_given = parse_count("--max-given", *max_given);
    if (max_order) options.max_order = parse_count("--max-order", *max_order);
    if (gamma) options.gamma = parse_number("--gamma", *gamma);
    if (refine) options.refine = read_structure(*refine);
    if (bootstrap) options.bootstrap = parse_count("--bootstrap", *bootstrap);
    if (seed) options.seed = parse_count("--seed", *seed);
  }

  std::optional<std::string> kind, method, criterion, sample_size, tabu, alpha, max_given,
      max_order, gamma, refine, bootstrap, seed;
};

/// A word is a column's name or, failing that, a list "a, b".
std::vector<std::string> column_names(std::span<const std::string> words,
                                      std::span<const std::string> header) {
  std::vector<std::string> names;
  for (const std::string_view word : words) {
    const bool is_one = std::ranges::count(header, word) > 0;
    for (const auto name : is_one ? std::vector{trimmed(word)} : comma_separated(word)) {
      if (!name.empty()) names.emplace_back(name);
    }
  }
  return names;
}

/// The variables and what is known of them, as typed.
struct KnowledgeArguments {
  void add_to(Arguments& arguments) {
    arguments.add("--columns A,B", &columns, "The variables (default: all columns); repeats");
    arguments.add("--ignore A,B", &ignore, "Columns to leave out, such as ids; repeats");
    arguments.add("--require EDGES", &required, "Such as 'a -> b; c -- d', or a file; repeats");
    arguments.add("--forbid EDGES", &forbidden, "Likewise; a -- b forbids every edge between them");
    arguments.add("--tiers GROUPS", &tiers, "Such as 'a, b; c', or a file: no arrow points back");
    arguments.add("--blocks GROUPS", &blocks, "Tiers within which edges are mutual influence");
    arguments.add("--mutual", &mutual, "Take every undirected edge as mutual influence");
  }

  void resolve(LearnOptions& options, std::span<const std::string> header) const {
    options.columns = column_names(columns, header);
    options.ignore = column_names(ignore, header);
    for (const std::string& text : required) options.required.push_back(load_statements(text));
    for (const std::string& text : forbidden) options.forbidden.push_back(load_statements(text));
    for (const auto& [texts, groups] :
         {std::pair(&tiers, &options.tiers), {&blocks, &options.blocks}}) {
      for (const std::string& text : *texts) {
        for (auto& group : load_groups(text)) groups->push_back(std::move(group));
      }
    }
    options.mutual = mutual;
  }

  std::vector<std::string> columns, ignore, required, forbidden, tiers, blocks;
  bool mutual = false;
};

void save_learned(const Learned& learned, const std::string& path, const DataSource& data,
                  const LearnOptions& options) {
  const StructureOrPattern graph = graph_of(learned, options.progress);
  if (!has_model_extension(path)) {
    save_and_note([&](const Progress& progress) { return save_graph(graph, path, progress); });
    return print_to_error("Wrote " + printable(path));
  }
  const FitOptions fitting{.family = options.family,
                           .weight = options.weight,
                           .intervened = options.intervened,
                           .progress = options.progress};
  save_fitted(hyperdo::fit(member_of(graph, options.progress), data, fitting), path);
}

}  // namespace

void learn(Arguments& arguments) {
  std::string table;
  std::optional<std::string> output;
  std::optional<std::string> threads;
  bool all = false;
  KnowledgeArguments known;
  LearnerArguments learner;
  DataArguments data;
  arguments.add("DATA", &table, kDataHelp);
  arguments.add("-o,--output FILE", &output, "Write the structure, or to .json a fitted model");
  known.add_to(arguments);
  learner.add_to(arguments);
  data.add_to(arguments);
  data.add_family_to(arguments);
  arguments.add("--threads N", &threads, "Use at most N threads (default: every core)");
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kLearnExamples);

  if (threads) set_threads(parse_count("--threads", *threads));
  if (output) {
    for (const auto& inputs : {{table, learner.refine.value_or("")},
                               known.required,
                               known.forbidden,
                               known.tiers,
                               known.blocks}) {
      for (const std::string& input : inputs) require_other_file(*output, input);
    }
  }
  std::error_code absent;
  const bool is_pipe = std::filesystem::is_other(table, absent);
  if (is_pipe && (known.columns.empty() || (output && has_model_extension(*output)))) {
    throw InputError(fmt::format(
        "{} can be read only once, so it needs --columns and cannot also be fitted; or give a file",
        table));
  }
  const auto header = is_pipe ? std::vector<std::string>() : csv_columns(table, data.csv_options());
  LearnOptions options{.weight = data.weight,
                       .intervened = data.intervened,
                       .family = data.family(),
                       .progress = terminal_progress()};
  learner.resolve(options);
  known.resolve(options, header);
  const Learned learned = hyperdo::learn(data.source(table), header, options);
  const auto show_result = [&] {
    print(arguments.wants_json() ? to_json(learned)
                                 : to_text(learned, all ? kAllRows : kMostLearnedRows));
  };
  try {
    if (output) save_learned(learned, *output, data.source(table), options);
  } catch (const Error&) {
    show_result();  // The search may have been long.
    throw;
  }
  show_result();
}

}  // namespace hyperdo::cli
