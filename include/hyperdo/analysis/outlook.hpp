#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/analysis/support.hpp"
#include "hyperdo/causal/outcome.hpp"

/// What doing, and merely seeing, each of many settings changes in a model.
namespace hyperdo {

struct VariableMarginal {
  VertexId variable;
  /// As in `Marginals`. Empty if the data behind the model do not determine them.
  std::vector<double> numbers;
};

/// The marginals of the variables that no fit hid, under some conditions.
struct Outlook {
  /// If not, there are no marginals at all.
  bool has_answer = true;
  /// In increasing order of variable. Under a setting, only those that differ from the baseline's
  /// by more than rounding, or are not determined.
  std::vector<VariableMarginal> marginals = {};
  /// Why some numbers, or all, are absent.
  std::string reason = {};
  /// Of the outcome.
  std::optional<double> expected = {};
  Gaps gaps = std::vector<NamedGap>();

  /// Null if the variable is not among `marginals`.
  const std::vector<double>* find(VertexId variable) const;
};

struct DoneAndSeen {
  Setting setting;
  Outlook done = {};
  Outlook seen = {};
};

/// Every variable that no fit hid.
std::vector<VertexId> observed_variables(const Model& model);

/// With nothing done or seen. Here and below, a question without an answer or past the memory limit
/// gets a reason, and throws nothing.
Outlook baseline_outlook(const Engine& engine, const Outcome& outcome,
                         const QueryOptions& options = {});

/// One for each setting. It is quickest if those of one variable are adjacent.
std::vector<DoneAndSeen> done_and_seen(const Engine& engine, const Outcome& outcome,
                                       const Outlook& baseline, std::span<const Setting> settings,
                                       const QueryOptions& options = {});

}  // namespace hyperdo
