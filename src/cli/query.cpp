#include <fmt/core.h>

#include <cstddef>
#include <string>

#include "cli/console.hpp"
#include "cli/interval_arguments.hpp"
#include "cli/request.hpp"
#include "cli/sampling_arguments.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/infer/measured.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/view/answers.hpp"
#include "hyperdo/view/measured_answers.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kQueryExamples = R"(
  hyperdo query examples/kidney_stones.json success --given treatment=open   # seeing
  hyperdo query examples/kidney_stones.json success --do treatment=open      # doing
  hyperdo query examples/example2.json d e --joint --do c=yes --given b=no --json
  hyperdo query examples/blood_pressure.json risk --do pressure=120 --shift stiffness:-1
  hyperdo query examples/example2.json d --do c=yes --method sample --precision 0.001)";

/// Nobody reads more, and as text a large joint takes many times the memory of its numbers.
constexpr std::size_t kMostQueryRows = 1'000'000;

template <class Answer>
Support support_of(const Engine& engine, const Request& request, const Answer& result,
                   std::optional<double> level) {
  const auto& [model, question, targets, conditions, rows, options] = request;
  Support support{named_gaps(engine, targets, conditions, rows, options)};
  if (level) {
    support.intervals = answer_intervals(engine, result, conditions, rows, *level, options);
  }
  return support;
}

std::string answer(const Request& request, std::optional<double> level, bool as_json) {
  const auto& [model, question, targets, conditions, rows, options] = request;
  const Engine engine(model);
  const auto shown = [&](const auto& result) {
    const Support support = support_of(engine, request, result, level);
    return as_json ? to_json(request.model, result, support)
                   : to_text(request.model, result, kMostQueryRows, support);
  };
  if (rows) return shown(engine.marginals_by_row(targets, *rows, conditions, options));
  if (question == Question::kJoint) return shown(engine.joint(targets, conditions, options));
  if (question == Question::kMostProbable) {
    return shown(engine.most_probable(targets, conditions, options));
  }
  return shown(engine.marginals(targets, conditions, options));
}

/// The means alone, or else the mixture.
std::string measured_answer(const Request& request, bool wants_means, bool as_json) {
  const Engine engine(request.model);
  const auto shown = [&](const auto& result) {
    const Gaps gaps = named_gaps(engine, request.targets, request.conditions, {}, request.options);
    return as_json ? to_json(request.model, result, gaps)
                   : to_text(request.model, result, kMostQueryRows, gaps);
  };
  const auto& [model, question, targets, conditions, rows, options] = request;
  if (wants_means) return shown(TargetMeans{targets, engine.means(targets, conditions, options)});
  return shown(engine.mixture(targets, conditions, options));
}

std::string sampled_answer(const Request& request, const SampleOptions& sampling, bool as_json) {
  const auto shown = [&](const auto& result) {
    Support support = support_of(Engine(request.model), request, result.answer, {});
    support.sampling = result.sampling;
    return as_json ? to_json(request.model, result.answer, support)
                   : to_text(request.model, result.answer, kMostQueryRows, support);
  };
  const auto& [model, question, targets, conditions, rows, options] = request;
  if (question == Question::kJoint)
    return shown(sampled_joint(model, targets, conditions, sampling));
  return shown(sampled_marginals(model, targets, conditions, sampling));
}

std::string log_partition_answer(const Request& request, bool as_json) {
  const LogPartition result{
      Engine(request.model).log_partition(request.conditions, request.options)};
  return as_json ? to_json(result) : to_text(result);
}

void print_with_notice(const Request& request, const std::string& answer) {
  print(answer);
  const auto& [model, question, targets, conditions, rows, options] = request;
  const auto hidden = hidden_in_query(model, targets, conditions, rows ? &*rows : nullptr);
  if (const auto notice = label_notice(model, hidden)) report("note", *notice);
}

void require_one_question(const RequestArguments& typed, bool log_evidence, bool log_partition) {
  const bool about_targets = typed.joint || typed.most_probable || !typed.targets.empty();
  if (log_evidence && log_partition) {
    throw InputError("--log-evidence and --log-partition are different questions; keep one");
  }
  if ((log_evidence || log_partition) && about_targets) {
    throw InputError(fmt::format("{} takes no targets, --joint or --most-probable; remove them",
                                 log_evidence ? "--log-evidence" : "--log-partition"));
  }
}

}  // namespace

void query(Arguments& arguments) {
  RequestArguments typed;
  bool means = false;
  bool log_evidence = false;
  bool log_partition = false;
  std::optional<std::string> interval;
  SamplingArguments method;
  typed.add_to(arguments);
  arguments.add("--means", &means, "Ask for measurements' means alone, which is quicker");
  method.add_method_to(arguments);
  arguments.add("--interval [LEVEL]", &interval,
                "Add bootstrap intervals, for a fitted model (default: 0.95)");
  arguments.add("--log-evidence", &log_evidence, "Ask only for the probability of the evidence");
  arguments.add("--log-partition", &log_partition,
                "Ask for a Markov network's log partition function");
  arguments.parse(kQueryExamples);

  require_one_question(typed, log_evidence, log_partition);
  Request request = typed.resolve();
  const auto sampling = method.resolve_method(request.options);
  if (means || (typed.joint && has_mixture(request.model, request.targets))) {
    if (sampling || interval || request.rows || log_evidence || log_partition ||
        (means && request.question != Question::kMarginals)) {
      throw InputError(fmt::format(
          "{} is an exact answer for one record of evidence, and takes no other question, "
          "--interval or --method sample; remove it to get means and variances",
          means ? "--means" : "--joint of measurements"));
    }
    if (typed.targets.empty()) request.targets = measurements_among(request.model, request.targets);
    return print_with_notice(request, measured_answer(request, means, arguments.wants_json()));
  }
  if (sampling) {
    if (log_evidence || log_partition || interval || typed.most_probable || request.rows) {
      throw InputError(
          "--method sample gives marginals or --joint, for one record of evidence; it takes no "
          "--most-probable, --log-evidence, --log-partition or --interval");
    }
    return print_with_notice(request, sampled_answer(request, *sampling, arguments.wants_json()));
  }
  if (log_evidence) request.targets.clear();
  if (request.rows && (log_partition || request.question != Question::kMarginals)) {
    throw InputError(fmt::format(
        "{} has {} records, and only marginals and --log-evidence take several; keep one record",
        *typed.evidence, request.rows->row_count));
  }
  if (interval && log_partition)
    throw InputError("--log-partition has no interval; remove --interval");
  const std::optional<double> level = parse_level(interval);
  const bool as_json = arguments.wants_json();
  if (log_partition) return print(log_partition_answer(request, as_json));
  print_with_notice(request, answer(request, level, as_json));
}

}  // namespace hyperdo::cli
