#include "infer/unseen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/soft_intervention.hpp"

namespace hyperdo {
namespace {

bool lacks_some_means(const ComponentFit& fit) {
  return fit.method == FitMethod::kGaussian && (!fit.unseen.empty() || !fit.coverage.empty());
}

std::string unseen_mean_text(const Model& model, std::span<const VertexId> members,
                             const UnseenShare& share) {
  const std::string names = listed(model.graph().names(), members);
  if (share.example.empty()) {
    return fmt::format(
        "the data do not determine this: {} is missing or intervened on in every row", names);
  }
  return fmt::format(
      "the data do not determine this: no row shows {} under {}, and such states have probability "
      "{:.3g} here. Ask about states that the rows show, or fit without that interaction "
      "(--max-order 2)",
      names, describe(model, share.example), share.probability);
}

}  // namespace

Model under_policy(const Model& model, const Conditions& conditions) {
  return conditions.policy.empty() ? model : intervened_model(model, conditions);
}

MechanismsRead::MechanismsRead(const Hypergraph& graph, const FitRecord& record,
                               std::span<const VertexId> targets, const Conditions& conditions)
    : is_read_(graph.vertex_count()), moves_targets_(graph.vertex_count()) {
  std::vector<VertexId> seeds(targets.begin(), targets.end());
  std::vector<VertexId> fixed;
  fixed.reserve(conditions.intervention.size() + conditions.given.size());
  for (const Setting& setting : conditions.intervention) fixed.push_back(setting.variable);
  const std::vector<bool> is_set = flags_of(graph, fixed);
  for (const Setting& setting : conditions.given) {
    fixed.push_back(seeds.emplace_back(setting.variable));
  }
  for (const Likelihood& weights : conditions.likelihoods) seeds.push_back(weights.variable);
  flags_of(graph, seeds);  // Refuses an unknown id.
  const Components components = anterior_components(graph, seeds, is_set);

  // Each component ties together those of its members and parents that are not fixed.
  const std::vector<bool> is_fixed = flags_of(graph, fixed);
  DisjointSets linked(graph.vertex_count());
  std::vector<std::optional<VertexId>> anchors(components.size());
  for (std::size_t i = 0; i < components.size(); ++i) {
    for (const HyperedgeId edge : components.hyperedges[i]) {
      for (const VertexId v : graph.scope(edge)) {
        if (is_fixed[v]) continue;
        linked.join(v, anchors[i].value_or(v));
        anchors[i] = v;
      }
    }
  }
  std::vector<bool> has_target(graph.vertex_count());
  for (const VertexId target : targets) has_target[linked.first(target)] = true;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const std::optional<VertexId> anchor = anchors[i];
    for (const VertexId member : components.members[i]) {
      is_read_[member] = true;
      moves_targets_[member] = anchor && has_target[linked.first(*anchor)];
    }
  }
  for (const auto& replaced : {governed_by(conditions.policy), record.set_since}) {
    for (const VertexId v : replaced) is_read_[v] = false;
  }
}

UnseenShare unseen_share(const Engine& engine, std::span<const VertexId> given,
                         std::span<const std::uint64_t> listed, bool are_unseen,
                         const Conditions& conditions, const QueryOptions& options) {
  std::vector<double> chances = engine.joint(given, conditions, options).probabilities;
  std::vector<double> of_listed(chances.size());
  for (const std::uint64_t index : listed) std::swap(chances[index], of_listed[index]);
  const std::vector<double>& unseen = are_unseen ? of_listed : chances;
  UnseenShare share{std::accumulate(unseen.begin(), unseen.end(), 0.0),
                    std::vector<Setting>(given.size())};
  std::size_t likeliest = std::ranges::max_element(unseen) - unseen.begin();
  for (std::size_t i = given.size(); i-- > 0;) {
    const std::size_t states = engine.model().state_count(given[i]);
    share.example[i] = {given[i], StateId(likeliest % states)};
    likeliest /= states;
  }
  return share;
}

bool has_unseen_means(const Model& model) {
  const FitRecord* record = model.fit_record();
  return model.has_measurements() && record != nullptr &&
         std::ranges::any_of(record->components, lacks_some_means);
}

std::optional<std::string> why_unseen(const Model& model, std::span<const VertexId> targets,
                                      const Conditions& conditions) {
  if (!has_unseen_means(model)) return std::nullopt;
  const FitRecord& record = *model.fit_record();
  const Model acted_on = intervened_model(model, conditions);
  const MechanismsRead read(acted_on.graph(), record, targets, conditions);
  const bool is_about_evidence = targets.empty();
  // Measured evidence is left out: it would be weighed by the very means that are in doubt.
  const Engine categories(categorical_part(acted_on));
  const Conditions seen = categorical_evidence(model, conditions);
  const auto judge = [&](std::vector<VertexId> members, std::span<const VertexId> parents,
                         std::span<const std::uint64_t> settings,
                         bool are_unseen) -> std::optional<std::string> {
    std::erase_if(members, [&](VertexId v) {
      return !(is_about_evidence ? read.has(v) : read.moves_targets(v)) ||
             std::ranges::count(conditions.intervention, v, &Setting::variable) > 0;
    });
    if (members.empty()) return std::nullopt;
    const UnseenShare share =
        unseen_share(categories, categories_among(model, parents), settings, are_unseen, seen, {});
    if (share.probability < kSmallestGap) return std::nullopt;
    return unseen_mean_text(model, members, share);
  };
  for (const ComponentFit& fit : record.components) {
    if (!lacks_some_means(fit)) continue;
    if (!fit.unseen.empty()) {
      if (auto reason = judge(fit.members, fit.parents, fit.unseen, true)) return reason;
    }
    for (const Coverage& shown : fit.coverage) {
      if (auto reason = judge({shown.member}, shown.given, shown.seen, false)) return reason;
    }
  }
  return std::nullopt;
}

std::vector<std::string> why_rows_unseen(const Model& model, std::span<const VertexId> targets,
                                         const EvidenceRows& rows, const Conditions& conditions) {
  std::vector<std::string> reasons(rows.row_count);
  std::map<std::vector<std::int32_t>, std::string> known;
  const std::size_t width = rows.columns.size();
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    const auto cells = std::span(rows.states).subspan(row * width, width);
    const auto [found, is_new] = known.try_emplace({cells.begin(), cells.end()});
    if (is_new) {
      Conditions own = conditions;
      for (std::size_t i = 0; i < width; ++i) {
        if (cells[i] != EvidenceRows::kMissing)
          own.given.push_back({rows.columns[i], StateId(cells[i])});
      }
      try {
        auto reason = why_unseen(model, targets, own);
        found->second = (reason ? reason : why_unseen(model, {}, own)).value_or("");
      } catch (const NoAnswerError&) {
        found->second.clear();  // The row is impossible, which is for the engine to say.
      }
    }
    reasons[row] = found->second;
  }
  return reasons;
}

}  // namespace hyperdo
