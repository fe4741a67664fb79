#include "hyperdo/analysis/support.hpp"

#include "analysis/distinct_evidence.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

void append_named(std::vector<NamedGap>& named, const Model& model, std::span<const DataGap> gaps,
                  std::optional<std::size_t> row) {
  for (const DataGap& gap : gaps) {
    NamedGap& added = named.emplace_back(NamedGap{{}, gap.probability, {}, row});
    for (const VertexId member : gap.variables) added.variables.push_back(model.name(member));
    for (const auto& [parent, state, value] : gap.example) {
      added.example.emplace_back(model.name(parent), model.states(parent)[state]);
    }
  }
}

std::vector<NamedGap> gaps_by_row(const Engine& engine, std::span<const VertexId> targets,
                                  const Conditions& conditions, const EvidenceRows& rows,
                                  const QueryOptions& options) {
  const DistinctEvidence distinct(rows);
  std::vector<std::vector<DataGap>> gaps(distinct.rows.row_count);
  Reporter reporter(options.progress, "looking for gaps in the data");
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    reporter.report(static_cast<double>(row) / static_cast<double>(gaps.size()));
    gaps[row] = data_gaps(engine, targets, distinct.seen(row, conditions), options);
  }
  std::vector<NamedGap> named;
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    append_named(named, engine.model(), gaps[distinct.positions[row]], row);
  }
  return named;
}

}  // namespace

Gaps named_gaps(const Engine& engine, std::span<const VertexId> targets,
                const Conditions& conditions, const std::optional<EvidenceRows>& rows,
                const QueryOptions& options) {
  std::vector<NamedGap> named;
  if (!may_have_gaps(engine.model())) return named;
  try {
    if (rows) return gaps_by_row(engine, targets, conditions, *rows, options);
    append_named(named, engine.model(), data_gaps(engine, targets, conditions, options), {});
    return named;
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

}  // namespace hyperdo
