#include "hyperdo/analysis/support.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {
namespace {

void append_named(std::vector<NamedGap>& named, const Model& model, std::span<const DataGap> gaps,
                  std::optional<std::size_t> row) {
  for (const DataGap& gap : gaps) {
    NamedGap& added = named.emplace_back(NamedGap{{}, gap.probability, {}, row});
    for (const VertexId member : model.fit_record()->components[gap.component].members) {
      added.variables.push_back(model.name(member));
    }
    for (const auto& [parent, state] : gap.example) {
      added.example.emplace_back(model.name(parent), model.states(parent)[state]);
    }
  }
}

std::vector<NamedGap> gaps_by_row(const Engine& engine, std::span<const VertexId> targets,
                                  const Conditions& conditions, const EvidenceRows& rows,
                                  const QueryOptions& options) {
  std::vector<NamedGap> named;
  std::map<std::vector<std::int32_t>, std::vector<DataGap>> known;
  Reporter reporter(options.progress, "looking for gaps in the data");
  const std::size_t width = rows.columns.size();
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    reporter.report(static_cast<double>(row) / static_cast<double>(rows.row_count));
    const auto cells = std::span(rows.states).subspan(row * width, width);
    const auto [found, is_new] = known.try_emplace({cells.begin(), cells.end()});
    if (is_new) {
      Conditions seen = conditions;
      for (std::size_t i = 0; i < width; ++i) {
        if (cells[i] == EvidenceRows::kMissing) continue;
        const Setting setting{rows.columns[i], StateId(cells[i])};
        if (std::ranges::count(conditions.given, setting) == 0) seen.given.push_back(setting);
      }
      found->second = data_gaps(engine, targets, seen, options);
    }
    append_named(named, engine.model(), found->second, row);
  }
  return named;
}

}  // namespace

AnswerIntervals answer_intervals(const Model& model, Question question,
                                 std::span<const VertexId> targets, const Conditions& conditions,
                                 double level, const QueryOptions& options) {
  if (question == Question::kMostProbable) {
    throw InputError(
        "the most probable states have no interval, since they can differ between resamples; ask "
        "for the interval of the targets' joint distribution");
  }
  std::atomic<bool> has_evidence = true;
  const auto numbers = [&](auto answer) {
    if (!answer.log_evidence) has_evidence = false;
    answer.probabilities.push_back(answer.log_evidence.value_or(0));
    return std::move(answer.probabilities);
  };
  const auto statistic = [&](const Engine& engine, const QueryOptions& own) {
    return question == Question::kJoint ? numbers(engine.joint(targets, conditions, own))
                                        : numbers(engine.marginals(targets, conditions, own));
  };
  const auto bound = [&](std::vector<double> ends) {
    const LogEvidence log_evidence = has_evidence ? LogEvidence(ends.back()) : std::nullopt;
    ends.pop_back();
    return Bound{std::move(ends), log_evidence};
  };
  Intervals found = bootstrap_intervals(model, statistic, level, options);
  return {level, found.resamples, bound(std::move(found.lower)), bound(std::move(found.upper))};
}

Gaps named_gaps(const Engine& engine, std::span<const VertexId> targets,
                const Conditions& conditions, const std::optional<EvidenceRows>& rows,
                const QueryOptions& options) {
  std::vector<NamedGap> named;
  const FitRecord* record = engine.model().fit_record();
  const auto is_covered = [](const ComponentFit& fit) { return fit.unseen_count == 0; };
  if (record == nullptr || std::ranges::all_of(record->components, is_covered)) return named;
  try {
    if (rows) return gaps_by_row(engine, targets, conditions, *rows, options);
    append_named(named, engine.model(), data_gaps(engine, targets, conditions, options), {});
    return named;
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

}  // namespace hyperdo
