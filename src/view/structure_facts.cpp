#include "view/structure_facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/procedures.hpp"
#include "hyperdo/view/formula.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

std::string count_json(const std::optional<ParameterCount>& count) {
  if (!count) return "null";
  const auto whole = [](double number) {
    return number < 0x1p53 ? fmt::format("{:.0f}", number) : json::number(number);
  };
  return json::object({{"entries", whole(count->entries)}, {"free", whole(count->free)}});
}

void add_count_cells(Cells& cells, const std::optional<ParameterCount>& count) {
  cells.push_back(count ? format_count(count->entries) : "-");
  cells.push_back(count ? format_count(count->free) : "-");
}

}  // namespace

StructureFacts::StructureFacts(const Structure& structure, std::vector<VertexId> intervened,
                               const Progress& progress)
    : intervened_(std::move(intervened)) {
  const Statements& said = structure.statements();
  undeclared_ =
      said.confounded.size() + std::ranges::count_if(said.states, &std::vector<std::string>::empty);
  try {
    graph_ = factorised_hypergraph(structure, intervened_, progress);
    count_ = count_parameters(structure, intervened_, progress);
    shadow_count_ = said.hyperedges.empty()
                        ? count_
                        : count_parameters(shadow(structure), intervened_, progress);
  } catch (const LimitError& error) {
    refusals_.emplace_back(error.what());
  }
}

std::string StructureFacts::formula(bool as_latex, std::size_t max_rows) const {
  if (!graph_) return "The factorisation is too long to list.";
  return as_latex ? latex_factorisation(*graph_, intervened_)
                  : factorisation(*graph_, intervened_, max_rows);
}

std::string StructureFacts::json() const {
  const auto formula_json = [&](bool as_latex) {
    return graph_ ? json::string(formula(as_latex, kAllRows)) : "null";
  };
  return json::object({{"text", formula_json(false)},
                       {"latex", formula_json(true)},
                       {"parameters", count_json(count_)},
                       {"shadow_parameters", count_json(shadow_count_)},
                       {"counted_as_binary", std::to_string(undeclared_)},
                       {"notes", json::strings(refusals_)}});
}

std::string StructureFacts::count_table(std::span<const std::string> titles,
                                        std::span<const StructureFacts> stages) {
  const auto row = [&](std::size_t i) {
    Cells cells{titles[i]};
    add_count_cells(cells, stages[i].count_);
    add_count_cells(cells, stages[i].shadow_count_);
    return cells;
  };
  Grid grid{{{"parameters"},
             {"table entries", true},
             {"free", true},
             {"shadow's entries", true},
             {"shadow's free", true}},
            stages.size(),
            row};
  if (std::ranges::any_of(stages, [](const auto& stage) { return stage.undeclared_ > 0; })) {
    grid.notes.emplace_back("Vertices without declared states count as binary.");
  }
  for (const StructureFacts& stage : stages) {
    for (const std::string& refusal : stage.refusals_) {
      grid.notes.push_back(fmt::format("Not counted: {}.", refusal));
    }
  }
  grid.notes.erase(std::unique(grid.notes.begin(), grid.notes.end()), grid.notes.end());
  return render_text(grid, kAllRows);
}

Hypergraph factorised_hypergraph(const Structure& structure, std::span<const VertexId> intervened,
                                 const Progress& progress) {
  const Statements& said = structure.statements();
  // The formula redirects hyperedges itself, and so keeps their numbers.
  const bool is_explicit = said.arrows.empty() && said.lines.empty() && said.confounded.empty();
  const Structure shown =
      is_explicit || intervened.empty() ? structure : intervene(structure, intervened);
  return with_implicit_hyperedges(with_hidden_causes(shown).hypergraph(progress));
}

}  // namespace hyperdo::view
