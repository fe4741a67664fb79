#include "cli/request.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/values.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/infer/measured.hpp"
#include "hyperdo/io/files.hpp"

namespace hyperdo::cli {
namespace {

EvidenceLayout layout_named(const std::optional<std::string>& name) {
  if (!name) return EvidenceLayout::kDetect;
  if (name == "single") return EvidenceLayout::kSingle;
  if (name == "samples") return EvidenceLayout::kSamples;
  throw InputError(fmt::format("--evidence-layout {}: write single or samples", *name));
}

VertexId target_named(const Model& model, const std::string& name) {
  if (!model.graph().names().find(name)) {
    const std::size_t cut = name.find_first_of("=,");
    if (cut != std::string::npos && model.graph().names().find(name.substr(0, cut))) {
      throw InputError(fmt::format(
          "there is no variable '{}'; {}", name,
          name[cut] == '=' ? "put --do or --given before each setting, and name a target alone"
                           : "separate targets with spaces"));
    }
  }
  return model.id(name);
}

/// A column for each variable that some record has.
EvidenceRows as_rows(const Model& model, const std::vector<std::vector<Setting>>& records) {
  EvidenceRows rows{{}, records.size(), {}};
  std::vector<std::optional<std::size_t>> column_of(model.variable_count());
  for (const auto& record : records) {
    for (const Setting& setting : record) {
      if (column_of[setting.variable]) continue;
      column_of[setting.variable] = rows.columns.size();
      rows.columns.push_back(setting.variable);
    }
  }
  rows.states.assign(rows.row_count * rows.columns.size(), EvidenceRows::kMissing);
  for (std::size_t row = 0; row < records.size(); ++row) {
    for (const auto& [variable, state, value] : records[row]) {
      rows.states[row * rows.columns.size() + *column_of[variable]] = static_cast<int>(state);
    }
  }
  return rows;
}

void add_records(Request& request, const std::vector<std::vector<Setting>>& records) {
  if (records.size() > 1) {
    request.rows = as_rows(request.model, records);
  } else if (!records.empty()) {
    std::vector<Setting>& given = request.conditions.given;
    given.insert(given.end(), records[0].begin(), records[0].end());
  }
}

}  // namespace

void MechanismArguments::add_to(Arguments& arguments) {
  arguments.add("--shift X=STATE:N", &shifts,
                "Add N to that state's log potential, or X:N to a measurement; repeats");
  arguments.add("--policy FILE", &policies, "New mechanisms, in a model file's form; repeats");
}

Conditions MechanismArguments::resolve(const Model& model) const {
  Conditions conditions;
  for (const auto& text : shifts) conditions.shifts.push_back(parse_shift(model, "--shift", text));
  for (const auto& path : policies) {
    for (Potential& potential : load_policy(model, path)) {
      conditions.policy.push_back(std::move(potential));
    }
  }
  return conditions;
}

void RequestArguments::add_conditions_to(Arguments& arguments) {
  arguments.add("--do X=STATE", &intervention,
                "Set X to a state or a number, by intervention; repeats");
  mechanisms.add_to(arguments);
  arguments.add("--given X=STATE", &given, "Observe X, after the intervention; repeats");
  arguments.add("--likelihood X=W,W,...", &likelihoods,
                "Uncertain evidence, a weight for each state; repeats");
  add_limits_to(arguments);
}

void RequestArguments::add_limits_to(Arguments& arguments) {
  arguments.add("--memory-limit SIZE", &memory_limit,
                "Such as 500MB (default: 4GB, at most half the RAM)");
  arguments.add("--threads N", &threads, "Use at most N threads (default: every core)");
}

void RequestArguments::add_to(Arguments& arguments, std::string_view model_help) {
  arguments.add("MODEL", &model, model_help);
  arguments.add("[TARGET...]", &targets, "The variables to ask about (default: all)");
  add_conditions_to(arguments);
  arguments.add("--evidence FILE", &evidence, "Observe what a UAI evidence file holds");
  arguments.add("--evidence-layout NAME", &evidence_layout,
                "single or samples, if the file could be either");
  arguments.add("--joint", &joint, "Ask for the targets' joint distribution, or covariances");
  arguments.add("--most-probable", &most_probable,
                "Ask for the targets' most probable joint states");
}

QueryOptions RequestArguments::resolve_options() const {
  if (threads) set_threads(parse_count("--threads", *threads));
  QueryOptions options{.progress = terminal_progress()};
  if (memory_limit) options.memory_limit = parse_bytes("--memory-limit", *memory_limit);
  return options;
}

Conditions RequestArguments::resolve_conditions(const Model& asked) const {
  Conditions conditions = mechanisms.resolve(asked);
  for (const auto& text : intervention) {
    conditions.intervention.push_back(parse_setting(asked, "--do", text));
  }
  for (const auto& text : given) conditions.given.push_back(parse_setting(asked, "--given", text));
  for (const auto& text : likelihoods) {
    conditions.likelihoods.push_back(parse_likelihood(asked, "--likelihood", text));
  }
  return conditions;
}

Request RequestArguments::resolve() const {
  if (joint && most_probable) {
    throw InputError("--joint and --most-probable are different questions; keep one");
  }
  if (evidence_layout && !evidence) throw InputError("--evidence-layout needs --evidence FILE");
  const EvidenceLayout layout = layout_named(evidence_layout);
  const QueryOptions options = resolve_options();
  Request request{.model = load(model, options.progress), .options = options};
  if (joint) request.question = Question::kJoint;
  if (most_probable) request.question = Question::kMostProbable;
  for (const auto& name : targets) request.targets.push_back(target_named(request.model, name));
  if (targets.empty()) request.targets = default_targets(request.model, request.question);

  request.conditions = resolve_conditions(request.model);
  if (evidence) add_records(request, load_evidence(request.model, *evidence, layout));
  return request;
}

}  // namespace hyperdo::cli
