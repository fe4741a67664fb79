#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/interval_arguments.hpp"
#include "cli/request.hpp"
#include "cli/sampling_arguments.hpp"
#include "cli/signals.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/ranking.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kRankExamples = R"(
  hyperdo rank examples/example2.json e=yes --chart ranking.svg
  hyperdo rank examples/example2.json c,d,e=yes --candidates all=yes --shift-by -1.5 --lowest
  hyperdo rank examples/example2.json e=yes --best 2
  hyperdo rank examples/blood_pressure.json risk --lowest)";

/// From "X", "a,b,c", or what `parse_settings` takes.
std::vector<Setting> parse_candidates(const Model& model, const std::string& word) {
  const bool is_name = model.graph().names().find(word).has_value();
  if (!is_name && word.find('=') != std::string::npos)
    return parse_settings(model, "--candidates", word);
  const std::vector<VertexId> variables = parse_vertices(structure_of(model), {&word, 1});
  if (variables.empty()) throw InputError("--candidates is empty; name some, or leave it out");
  return every_state(model, variables);
}

struct RankArguments {
  void add_to(Arguments& arguments) {
    arguments.add("MODEL", &request.model, kModelHelp);
    arguments.add("OUTCOME...", &outcome, kOutcomeHelp);
    arguments.add("--candidates LIST", &candidates,
                  "Try only these: a,b,c or a,b,c=STATE, all=STATE or X=VALUE; repeats");
    arguments.add("--shift-by AMOUNT", &shift, "Shift each candidate by this, not set it");
    arguments.add("--lowest", &lowest, "A low outcome is the aim (default: a high one)");
    arguments.add("--top N", &top, "Show only the first N candidates");
    arguments.add("--chart FILE", &chart, "Also write a .svg chart");
    arguments.add("--best K", &best, "Find the best K candidates to carry out together");
    arguments.add("--max-rankings N", &max_rankings,
                  "The work that --best may spend on trying every set (default: 2500)");
    intervals.add_to(arguments);
    request.add_conditions_to(arguments);
    method.add_method_to(arguments);
  }

  void check() const {
    if (method.method == "sample" && (best || intervals.typed)) {
      throw InputError("--method sample takes no --best or --interval; remove them");
    }
    if (max_rankings && !best) throw InputError("--max-rankings needs --best K");
    if (best && (top || chart)) {
      throw InputError("--top and --chart are for single candidates; remove them or --best");
    }
  }

  RankQuestion question(const Request& resolved) const {
    RankQuestion asked{.outcome = parse_outcome(resolved.model, outcome),
                       .lowest = lowest,
                       .conditions = resolved.conditions};
    if (shift) asked.shift = parse_number("--shift-by", *shift);
    for (const std::string& word : candidates) {
      const std::vector<Setting> more = parse_candidates(resolved.model, word);
      asked.candidates.insert(asked.candidates.end(), more.begin(), more.end());
    }
    return asked;
  }

  std::optional<double> level(const Model& model) const {
    return intervals.typed || intervals.are_skipped ? intervals.level() : default_rank_level(model);
  }

  RequestArguments request;
  SamplingArguments method;
  std::vector<std::string> outcome;
  std::vector<std::string> candidates;
  std::optional<std::string> shift;
  std::optional<std::string> top;
  std::optional<std::string> chart;
  std::optional<std::string> best;
  std::optional<std::string> max_rankings;
  IntervalArguments intervals;
  bool lowest = false;
};

}  // namespace

void rank(Arguments& arguments) {
  RankArguments typed;
  typed.add_to(arguments);
  arguments.parse(kRankExamples);
  typed.check();
  const Request request = typed.request.resolve();
  const Engine engine(request.model);
  const RankQuestion question = typed.question(request);
  const auto sampling = typed.method.resolve_method(request.options);
  const std::optional<double> level = sampling ? std::nullopt : typed.level(request.model);
  const auto supported = [&]<class Result>(const Result& result) {
    return Ranked<Result>{request.model, question, result,
                          support_for(engine, question, result, level, request.options)};
  };

  if (typed.best) {
    const std::size_t most =
        typed.max_rankings ? parse_count("--max-rankings", *typed.max_rankings) : kMostRankings;
    const auto ranked = supported(
        best_set(engine, question, parse_count("--best", *typed.best), most, request.options));
    return print(arguments.wants_json() ? to_json(ranked) : to_text(ranked));
  }
  const std::size_t top = typed.top ? parse_count("--top", *typed.top) : kAllRows;
  auto ranked = supported(sampling ? sampled_rank(request.model, question, *sampling)
                                   : hyperdo::rank(engine, question, request.options));
  if (typed.chart) {
    const std::string svg = to_svg(chart_of(ranked), typed.top ? top : kUsualChartBars);
    with_clean_stop([&](const Progress& progress) { save_svg(svg, *typed.chart, progress); });
    report("note", "wrote " + *typed.chart);
  }
  if (!arguments.wants_json()) return print(to_text(ranked, top));
  if (top < ranked.result.rows.size()) ranked.result.rows.resize(top);
  print(to_json(ranked));
}

}  // namespace hyperdo::cli
