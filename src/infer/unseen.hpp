#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/model/fit_record.hpp"

/// Whether a query reaches settings for which a fit had no data.
namespace hyperdo {

/// A gap with less probability is passed over. The prior gives every state some.
inline constexpr double kSmallestGap = 0.01;

/// The model whose graph a query follows. A shift changes no component.
Model under_policy(const Model& model, const Conditions& conditions);

/// The fitted mechanisms that a query reads. A shift keeps its variable's; a policy replaces it.
class MechanismsRead {
 public:
  /// `graph` is that of the model `under_policy`.
  MechanismsRead(const Hypergraph& graph, const FitRecord& record,
                 std::span<const VertexId> targets, const Conditions& conditions);

  bool has(VertexId member) const { return is_read_[member]; }
  /// False if the evidence screens it off, so that it affects only the evidence's probability.
  bool moves_targets(VertexId member) const { return is_read_[member] && moves_targets_[member]; }

 private:
  std::vector<bool> is_read_;
  std::vector<bool> moves_targets_;
};

struct UnseenShare {
  double probability = 0;
  /// The likeliest of those settings.
  std::vector<Setting> example;
};

/// `listed` are the settings of the categories `given` that are unseen, or else those that are
/// seen.
UnseenShare unseen_share(const Engine& engine, std::span<const VertexId> given,
                         std::span<const std::uint64_t> listed, bool are_unseen,
                         const Conditions& conditions, const QueryOptions& options);

/// Whether a fit never saw some measurement under some setting of its categorical parents. No
/// prior stands in for the mean there.
bool has_unseen_means(const Model& model);

/// Why an answer about the targets or, with none, the evidence's density rests on such a mean.
std::optional<std::string> why_unseen(const Model& model, std::span<const VertexId> targets,
                                      const Conditions& conditions);

/// The same for each row's marginals and density; empty for a row that has an answer.
std::vector<std::string> why_rows_unseen(const Model& model, std::span<const VertexId> targets,
                                         const EvidenceRows& rows, const Conditions& conditions);

}  // namespace hyperdo
