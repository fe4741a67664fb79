#include "learn/tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "learn/regimes.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kMostDistinctRows = 1'000'000;

std::vector<std::size_t> first_columns(std::size_t count) {
  std::vector<std::size_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

class Tallier {
 public:
  Tallier(const Hypergraph& graph, bool has_regimes, std::size_t most_distinct)
      : variable_count_(graph.vertex_count()),
        most_distinct_(most_distinct),
        incomplete_(first_columns(variable_count_ + (has_regimes ? 1 : 0))) {
    for (ComponentId id; id < graph.component_count(); ++id) {
      families_.emplace_back(family_columns(graph, id, has_regimes));
    }
    if (most_distinct > 0) distinct_ = incomplete_;
  }

  void add(const Rows& chunk, std::span<const double> weights) {
    const std::vector<std::uint8_t> lacks_cells = incomplete_rows(chunk);
    std::vector<double> of_complete;
    std::vector<double> of_incomplete;
    if (!lacks_cells.empty()) {
      of_complete.resize(chunk.size);
      of_incomplete.resize(chunk.size);
      for (std::size_t row = 0; row < chunk.size; ++row) {
        (lacks_cells[row] != 0 ? of_incomplete : of_complete)[row] =
            weights.empty() ? 1 : weights[row];
      }
      incomplete_.add(chunk, of_incomplete);
    }
    const auto count_some = [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        if (i > 0) {
          families_[i - 1].add(chunk, lacks_cells.empty() ? weights : of_complete);
        } else if (distinct_) {
          distinct_->add(chunk, weights);
        }
      }
    };
    if (chunk.size * variable_count_ < 50'000) {
      count_some(0, families_.size() + 1);
    } else {
      parallel_for(families_.size() + 1, count_some);
    }
    if (distinct_ && distinct_->known_distinct() > most_distinct_) distinct_.reset();
  }

  Tally finish(std::optional<Rows>& distinct, bool with_cells = true) && {
    Tally tally{{}, std::move(incomplete_).finish()};
    for (Counter& family : families_) tally.families.push_back(std::move(family).finish());
    if (distinct_) {
      distinct =
          with_cells ? std::move(*distinct_).finish() : std::move(*distinct_).finish_weights();
    }
    if (distinct && distinct->size > most_distinct_) distinct.reset();
    return tally;
  }

 private:
  /// A flag for each row, or nothing if all are complete.
  std::vector<std::uint8_t> incomplete_rows(const Rows& chunk) const {
    std::vector<std::uint8_t> flags;
    for (const std::vector<Code>& codes : std::span(chunk.columns).first(variable_count_)) {
      Code any = 0;
      for (const Code code : codes) any |= static_cast<Code>(code == kMissingCode);
      if (any == 0) continue;
      flags.resize(chunk.size);
      std::ranges::transform(codes, flags, flags.begin(), [](Code code, std::uint8_t flag) {
        return flag | static_cast<std::uint8_t>(code == kMissingCode);
      });
    }
    return flags;
  }

  std::size_t variable_count_;
  std::size_t most_distinct_;
  std::vector<Counter> families_;
  Counter incomplete_;
  std::optional<Counter> distinct_;
};

Selection without_hidden(Selection selection, const Structure& structure) {
  std::vector<VertexId> hidden = structure.statements().hidden;
  if (hidden.size() == structure.names().size()) {
    throw InputError("the structure has no variable that is observed; name some columns in it");
  }
  std::sort(hidden.rbegin(), hidden.rend());
  for (const VertexId v : hidden) selection.columns.erase(selection.columns.begin() + v);
  return selection;
}

/// Gives counted rows their final codes, and drops a column of regimes that names none.
void finalise(Rows& rows, std::span<const std::size_t> columns, std::span<const Coding> codings,
              std::size_t variable_count) {
  rows.columns.resize(columns.size());
  rows.state_counts.resize(columns.size());
  bool merges = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Coding& coding = codings[columns[i]];
    recode(rows, i, coding);
    merges = merges || merges_codes(coding);
  }
  if (columns.back() == variable_count) {
    std::ranges::replace(rows.columns.back(), kMissingCode, Code{0});
    const bool names_some = codings.back().states.size() > 1;
    rows = count(rows, first_columns(columns.size() - (names_some ? 0 : 1)));
  } else if (merges) {
    rows = count(rows);
  }
}

}  // namespace

Selection selection_for(const Structure& structure, const FitOptions& options) {
  const Statements& statements = structure.statements();
  Selection selection{{}, options.weight};
  for (std::size_t v = 0; v < structure.names().size(); ++v) {
    selection.columns.push_back({structure.names()[v]});
    if (v < statements.states.size()) selection.columns[v].states = statements.states[v];
    if (options.family == Family::kGaussian) selection.columns[v].kind = ColumnKind::kEither;
  }
  for (const VertexId hidden : statements.hidden) {
    if (!selection.columns[hidden].states.empty()) continue;
    throw InputError(
        fmt::format("the hidden variable '{0}' needs states; declare them as in '{0}: a, b'",
                    structure.names()[hidden]));
  }
  select_interventions(selection, options.intervened, structure.names());
  return selection;
}

void require_some_rows(double weight) {
  if (weight > 0 && !std::isinf(weight)) return;
  throw InputError(fmt::format("the rows' weights sum to {}; give some rows of data", weight));
}

DataSource counted_for_fit(const Structure& structure, const DataSource& source,
                           const FitOptions& options) {
  const Selection seen = without_hidden(selection_for(structure, options), structure);
  return source_of(read_counts(source, seen, options.progress));
}

FitData read_fit_data(const Structure& structure, const Hypergraph& graph, const DataSource& source,
                      const FitOptions& options) {
  const Selection all = selection_for(structure, options);
  std::vector<VertexId> hidden = structure.statements().hidden;
  std::sort(hidden.begin(), hidden.end());
  const Selection seen = without_hidden(all, structure);

  FitData data;
  const bool has_regimes = options.intervened.has_value();
  Tallier tallier(graph, has_regimes,
                  options.bootstrap > 0 || has_regimes ? SIZE_MAX : kMostDistinctRows);
  const auto take = [&](const Rows& chunk) {
    data.rows += chunk.weights.empty() ? static_cast<double>(chunk.size)
                                       : std::reduce(chunk.weights.begin(), chunk.weights.end());
    for (const double weight : chunk.weights)
      data.has_fractional_weights |= weight != std::floor(weight);
    if (hidden.empty()) return tallier.add(chunk, chunk.weights);
    Rows whole = chunk;
    for (const VertexId v : hidden) {
      whole.columns.emplace(whole.columns.begin() + v, chunk.size, kMissingCode);
      whole.state_counts.insert(whole.state_counts.begin() + v, all.columns[v].states.size());
    }
    tallier.add(whole, chunk.weights);
  };
  std::vector<Coding> codings = source(seen, take, options.progress);
  require_some_rows(data.rows);
  for (const VertexId v : hidden) codings.insert(codings.begin() + v, {all.columns[v].states, {}});

  for (VertexId v; v < graph.vertex_count(); ++v) {
    if (codings[v].states.empty()) {
      throw InputError(fmt::format(
          "every cell of the column '{}' is missing; leave it out, or declare it hidden",
          graph.name(v)));
    }
    data.variables.push_back({graph.name(v), codings[v].states, false, codings[v].cuts});
  }
  data.regimes = has_regimes ? name_regimes(codings.back(), graph.names()) : Regimes(1);
  const bool needs_cells =
      options.bootstrap > 0 || has_regimes || std::ranges::any_of(codings, merges_codes);
  data.tally = std::move(tallier).finish(data.distinct, needs_cells);
  for (ComponentId id; id < graph.component_count(); ++id) {
    finalise(data.tally.families[id], family_columns(graph, id, has_regimes), codings,
             graph.vertex_count());
  }
  finalise(data.tally.incomplete, first_columns(codings.size()), codings, graph.vertex_count());
  if (data.distinct && needs_cells)
    finalise(*data.distinct, first_columns(codings.size()), codings, graph.vertex_count());
  return data;
}

Tally tally_of(const Hypergraph& graph, const Regimes& regimes, const Rows& rows,
               std::span<const double> weights) {
  Tallier tallier(graph, regimes.size() > 1, 0);
  tallier.add(rows, weights);
  std::optional<Rows> unused;
  return std::move(tallier).finish(unused);
}

}  // namespace hyperdo
