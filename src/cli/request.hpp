#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "hyperdo/infer/query.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo::cli {

inline constexpr std::string_view kModelHelp =
    "A .json, .bif, .xdsl, .net, .xmlbif or .uai file, gzipped or not";

/// A question about a model, ready for the engine.
struct Request {
  Model model;
  Question question = Question::kMarginals;
  /// Every variable, if none was named.
  std::vector<VertexId> targets = {};
  Conditions conditions = {};
  /// The records of an evidence file that has several. A single one is part of the conditions.
  std::optional<EvidenceRows> rows = {};
  QueryOptions options = {};
};

/// --shift and --policy, as typed.
struct MechanismArguments {
  /// Binds the members below, so this must outlive the parsing.
  void add_to(Arguments& arguments);
  bool empty() const { return shifts.empty() && policies.empty(); }
  /// Conditions with only shifts and a policy.
  Conditions resolve(const Model& model) const;

  std::vector<std::string> shifts;
  std::vector<std::string> policies;
};

/// The arguments that pose a question, as typed.
struct RequestArguments {
  /// Binds the members below, so this must outlive the parsing.
  void add_to(Arguments& arguments, std::string_view model_help = kModelHelp);
  /// Only --do, --shift, --policy, --given and --likelihood, and the limits of memory and threads.
  void add_conditions_to(Arguments& arguments);
  void add_limits_to(Arguments& arguments);
  /// Loads the files, looks up the names and sets the number of threads.
  Request resolve() const;
  /// The parts of `resolve`, for a model that comes from elsewhere.
  QueryOptions resolve_options() const;
  Conditions resolve_conditions(const Model& asked) const;

  std::string model;
  std::vector<std::string> targets;
  std::vector<std::string> intervention;
  MechanismArguments mechanisms;
  std::vector<std::string> given;
  std::vector<std::string> likelihoods;
  std::optional<std::string> evidence;
  std::optional<std::string> evidence_layout;
  std::optional<std::string> memory_limit;
  std::optional<std::string> threads;
  bool joint = false;
  bool most_probable = false;
};

}  // namespace hyperdo::cli
