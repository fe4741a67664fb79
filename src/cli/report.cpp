#include "hyperdo/view/report.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/interval_arguments.hpp"
#include "cli/request.hpp"
#include "cli/signals.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kReportExamples = R"(
  hyperdo report examples/kidney_stones.json -o kidney.html
  hyperdo report examples/kidney_stones.json --outcome success=yes --treatment treatment=open --data examples/kidney_stones.csv --weight count -o kidney.html)";

struct ReportArguments {
  void add_to(Arguments& arguments) {
    arguments.add("MODEL", &request.model, kModelHelp);
    arguments.add("-o,--output FILE", &output, "Write a .html file (default: print the page)");
    arguments.add("--outcome Y=STATE", &outcome,
                  "As in effect; repeats (default: the variable furthest downstream)");
    arguments.add("--treatment X=STATE", &treatments,
                  "As in effect; repeats (default: what moves the outcome most)");
    arguments.add("--versus X=STATE", &versus,
                  "The state to compare with (default: the first other one); repeats");
    arguments.add("--lowest", &lowest, "A low outcome is the aim (default: a high one)");
    arguments.add("--title TEXT", &title, "The page's heading (default: the model's file name)");
    arguments.add("--max-interventions N", &most,
                  "How many to offer on the page (default: all, unless the model is large)");
    intervals.add_to(arguments);
    arguments.add("--data FILE", &data, "Test the implied independences on this CSV file");
    arguments.add("--alpha LEVEL", &alpha,
                  "The accepted chance of any false rejection (default: 0.05)");
    table.add_to(arguments);
    request.add_limits_to(arguments);
  }

  void check() const {
    if (!data && (alpha || table.weight || table.intervened || table.separator || table.encoding ||
                  !table.missing.empty())) {
      throw InputError("--alpha and the options for reading a table need --data FILE");
    }
    if (!output) return;
    require_page_name(*output);
    if (data) require_other_file(*output, *data);
    require_other_file(*output, request.model);
  }

  ReportOptions resolve(const Model& model, const QueryOptions& query) const {
    ReportOptions options{
        .title = title.value_or(std::filesystem::path(request.model).filename().string()),
        .lowest = lowest,
        .level = intervals.level(),
        .skips_intervals = intervals.are_skipped,
        .check = {.weight = table.weight, .intervened = table.intervened},
        .query = query};
    if (!outcome.empty()) options.outcome = parse_outcome(model, outcome);
    for (const std::string& word : treatments) {
      if (model.graph().names().find(word) || word.find('=') == std::string::npos) {
        options.treatments.push_back(model.id(word));
      } else {
        options.treated.push_back(parse_setting(model, "--treatment", word));
      }
    }
    for (const auto& word : versus)
      options.versus.push_back(parse_setting(model, "--versus", word));
    if (most) options.max_interventions = parse_count("--max-interventions", *most);
    if (data) options.data = table.source(*data);
    if (alpha) options.check.alpha = parse_number("--alpha", *alpha);
    return options;
  }

  RequestArguments request;
  IntervalArguments intervals;
  DataArguments table;
  std::vector<std::string> outcome, treatments, versus;
  std::optional<std::string> output, title, most, data, alpha;
  bool lowest = false;
};

}  // namespace

void write_report(Arguments& arguments) {
  ReportArguments typed;
  typed.add_to(arguments);
  arguments.parse(kReportExamples);
  typed.check();
  const QueryOptions query = typed.request.resolve_options();
  const Engine engine(load(typed.request.model, query.progress));
  const Report found = make_report(engine, typed.resolve(engine.model(), query));

  std::string page;
  if (typed.output || !arguments.wants_json()) {
    with_clean_stop([&](const Progress& progress) {
      page = to_html(found, progress);
      if (typed.output) save_page(page, *typed.output, progress);
    });
  }
  if (arguments.wants_json()) return print(to_json(found));
  print(typed.output ? "Wrote " + printable(*typed.output) : page.substr(0, page.size() - 1));
}

}  // namespace hyperdo::cli
