#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/model/intervention.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Uncertain evidence: the probability of what was seen, for each state of the variable.
struct Likelihood {
  VertexId variable;
  std::vector<double> weights;
};

/// What is done, and what is then seen. A measurement's setting has a value in place of a state.
struct Conditions {
  std::vector<Setting> intervention = {};
  std::vector<Setting> given = {};
  std::vector<Likelihood> likelihoods = {};
  std::vector<Shift> shifts = {};
  /// New mechanisms: each variable in a head is redirected, and then follows these potentials.
  std::vector<Potential> policy = {};

  bool intervenes() const { return !intervention.empty() || !shifts.empty() || !policy.empty(); }
};

/// Many rows of evidence on the same columns.
struct EvidenceRows {
  static constexpr std::int32_t kMissing = -1;

  std::vector<VertexId> columns;
  std::size_t row_count = 0;
  /// Row after row: each cell is the index of a state, or kMissing.
  std::vector<std::int32_t> states;
  /// Laid out likewise, if a column is a measurement: its value, wherever the state is not
  /// kMissing.
  std::vector<double> values = {};
};

/// 4 GB, or half of the machine's memory if that is less.
double default_memory_limit();

struct QueryOptions {
  /// A query whose tables need more bytes than this is refused before any is allocated.
  double memory_limit = default_memory_limit();
  Progress progress = {};
  /// In `marginals_by_row`, an impossible row is then no error: its log evidence is minus infinity,
  /// and its probabilities are zero.
  bool allows_impossible_rows = false;
};

enum class Question : std::uint8_t { kMarginals, kJoint, kMostProbable };

/// What a plan will take, known before it runs. All is infinite if planning was abandoned, which it
/// is when a table would need more than 1e24 bytes.
struct Cost {
  /// Memory for tables at the peak, beside the model's own.
  double bytes = 0;
  /// Multiply-adds.
  double operations = 0;
  /// Entries in the largest table that is stored.
  double largest_table = 0;
};

/// The natural log of the evidence's probability under the intervention, or of its density if a
/// measurement is seen. It is absent only when
/// the answer fits in the memory limit and this number, which needs the normaliser of a component
/// that the evidence cuts apart, does not.
using LogEvidence = std::optional<double>;

struct Marginals {
  std::vector<VertexId> targets;
  /// Each target's distribution in turn; target i's starts at `starts[i]`, and one more start
  /// marks the end. A measurement's is two numbers, its mean and its variance.
  std::vector<double> probabilities;
  std::vector<std::size_t> starts;
  LogEvidence log_evidence;

  /// The distribution of `targets[position]`.
  std::span<const double> of(std::size_t position) const {
    return {probabilities.data() + starts[position], probabilities.data() + starts[position + 1]};
  }
};

struct Joint {
  std::vector<VertexId> targets;
  /// Row-major over the targets, with the last fastest.
  std::vector<double> probabilities;
  LogEvidence log_evidence;
};

/// The joint distribution of some measurements, which is a mixture of normals.
struct Mixture {
  struct Part {
    /// Of the categories that act on the targets or on measured evidence.
    std::vector<Setting> settings;
    double weight = 1;
    std::vector<double> means;
  };

  std::vector<VertexId> targets;
  std::vector<double> means;
  /// Of the whole mixture, row-major over the targets.
  std::vector<double> covariances;
  /// Those of positive weight. They differ in their means alone.
  std::vector<Part> parts;
  std::vector<double> covariances_within;
  LogEvidence log_evidence;
};

struct Explanation {
  /// One setting for each target, in their order.
  std::vector<Setting> settings;
  /// The natural log of these settings' probability, given the evidence.
  double log_probability = 0;
  LogEvidence log_evidence;
};

struct RowMarginals {
  std::vector<VertexId> targets;
  /// Row after row, each `starts.back()` long and laid out as in `Marginals`.
  std::vector<double> probabilities;
  std::vector<std::size_t> starts;
  std::vector<double> log_evidence;

  /// The distribution of `targets[position]` in one row.
  std::span<const double> of(std::size_t row, std::size_t position) const {
    const double* first = probabilities.data() + row * starts.back();
    return {first + starts[position], first + starts[position + 1]};
  }
};

}  // namespace hyperdo
