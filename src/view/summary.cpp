#include "hyperdo/view/summary.hpp"

#include <fmt/core.h>

#include <span>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/model/intervention.hpp"
#include "hyperdo/view/fit.hpp"
#include "hyperdo/view/formula.hpp"
#include "view/edge_numbers.hpp"
#include "view/factors.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/links.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;
using view::Cells;
using view::counted;
using view::format_count;

/// What the text and the JSON both report.
struct Facts {
  explicit Facts(const Summary& summary)
      : model(summary.model), intervention(checked_intervention(model, summary.intervention)) {
    for (const Setting& setting : intervention) intervened.push_back(setting.variable);
    factors = view::factors_of(model.graph(), intervened);
    for (const view::Factor& factor : factors) {
      hyperedge_count += factor.terms.size();
      for (const view::Term& term : factor.terms) entry_count += entries(term);
    }
  }

  std::size_t entries(const view::Term& term) const { return model.numbers(term.source).size(); }

  const Model& model;
  std::vector<Setting> intervention;
  std::vector<VertexId> intervened;
  std::vector<view::Factor> factors;
  std::size_t hyperedge_count = 0;
  std::size_t entry_count = 0;
};

Model after_settings(const Facts& facts) {
  return facts.intervention.empty() ? facts.model : intervene(facts.model, facts.intervention);
}

std::string totals(const Facts& facts) {
  const auto entries = static_cast<double>(facts.entry_count);
  std::string text = fmt::format(
      "{}, {}, {}, {} table entries ({})", counted(facts.model.variable_count(), "variable"),
      counted(facts.factors.size(), "chain component"), counted(facts.hyperedge_count, "hyperedge"),
      format_count(entries), format_bytes(entries * sizeof(double)));
  if (facts.intervention.empty()) return text;
  return fmt::format("After do({}): {}", printable(describe(facts.model, facts.intervention)),
                     text);
}

view::Grid variable_grid(const Model& model, std::size_t most) {
  const auto row = [&model, most](std::size_t position) {
    const auto states = model.states(VertexId(position));
    if (states.empty()) return Cells{model.name(VertexId(position)), "(a measurement)"};
    const auto state = [&](std::size_t i) { return view::symbol(states[i]); };
    return Cells{model.name(VertexId(position)),
                 view::joined(view::first_words(states.size(), most, state))};
  };
  return {{{"variable"}, {"states"}}, model.variable_count(), row};
}

/// A row for each hyperedge, and one for each component that has none.
view::Grid component_grid(const Facts& facts, std::size_t most) {
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t i = 0; i < facts.factors.size(); ++i) {
    places.emplace_back(i, 0);
    for (std::size_t k = 1; k < facts.factors[i].terms.size(); ++k) places.emplace_back(i, k);
  }
  const auto row = [&facts, places, most](std::size_t position) {
    const auto list = [&](const auto& ids) {
      return view::symbols(facts.model.graph(), ids, most);
    };
    const auto [i, k] = places[position];
    const view::Factor& factor = facts.factors[i];
    const std::string component = k == 0 ? fmt::format("{}: {}", i + 1, list(factor.members)) : "";
    if (factor.terms.empty()) return Cells{component, "", "0", "none, so uniform"};
    const view::Term& term = factor.terms[k];
    const auto& [tail, head] = term.hyperedge;
    return Cells{component, view::potential_name(term.source),
                 format_count(static_cast<double>(facts.entries(term))),
                 fmt::format("{}{}=> {}{}", list(tail), tail.empty() ? "" : " ", list(head),
                             facts.model.noisy(term.source) != nullptr ? " (noisy)" : "")};
  };
  return {{{"component"}, {"table"}, {"entries", true}, {"hyperedge"}}, places.size(), row};
}

bool fits(const Summary& summary) { return summary.cost->bytes <= summary.memory_limit; }

std::string cost_text(const Summary& summary) {
  return fmt::format(
      "Cost of {}:\n"
      "  memory         {}, {} the limit of {}\n"
      "  multiply-adds  {}\n"
      "  largest table  {} entries",
      printable(summary.question), format_bytes(summary.cost->bytes),
      fits(summary) ? "within" : "past", format_bytes(summary.memory_limit),
      format_count(summary.cost->operations), format_count(summary.cost->largest_table));
}

std::string cost_json(const Summary& summary) {
  if (!summary.cost) return "null";
  return json::object({{"bytes", json::number(summary.cost->bytes)},
                       {"operations", json::number(summary.cost->operations)},
                       {"largest_table", json::number(summary.cost->largest_table)},
                       {"memory_limit", json::number(summary.memory_limit)},
                       {"within_limit", fits(summary) ? "true" : "false"}});
}

std::string component_json(const Facts& facts, const view::Factor& factor) {
  const auto names = [&](std::span<const VertexId> ids) {
    return json::vertices(facts.model.graph().names(), ids);
  };
  const auto hyperedge = [&](std::size_t i) {
    const view::Term& term = factor.terms[i];
    return json::object({{"number", std::to_string(term.source + 1)},
                         {"tail", names(term.hyperedge.tail)},
                         {"head", names(term.hyperedge.head)},
                         {"entries", std::to_string(facts.entries(term))}});
  };
  return json::object({{"variables", names(factor.members)},
                       {"parents", names(factor.parents)},
                       {"hyperedges", json::array(factor.terms.size(), hyperedge)}});
}

}  // namespace

std::string to_text(const Summary& summary, std::size_t max_rows) {
  const Facts facts(summary);
  const std::size_t most = view::most_names(max_rows);
  std::vector<std::string> sections{
      totals(facts), render_text(variable_grid(facts.model, most), max_rows),
      render_text(component_grid(facts, most), max_rows),
      factorisation(facts.model.graph(), facts.intervened, max_rows) +
          fmt::format("\nEach Z {} the product before it over the variables of its component.",
                      facts.model.has_measurements() ? "sums or integrates" : "sums")};
  if (facts.model.fit_record() != nullptr) {
    sections.push_back(to_text(FitSummary{facts.model}, max_rows));
  } else if (facts.model.has_noisy()) {
    sections.push_back(render_text(view::links_grid(facts.model), max_rows));
  }
  if (facts.model.fit_record() == nullptr && facts.model.has_measurements()) {
    const view::Grid edges = view::edge_grid(after_settings(facts), most);
    if (edges.row_count > 0) sections.push_back(render_text(edges, max_rows));
  }
  if (summary.cost) sections.push_back(cost_text(summary));
  return view::joined(sections, "\n\n");
}

std::string to_json(const Summary& summary) {
  const Facts facts(summary);
  const auto component = [&](std::size_t i) { return component_json(facts, facts.factors[i]); };
  std::vector<json::Member> members{
      {"variables", json::variables(facts.model, all_variables(facts.model))},
      {"do", json::settings(facts.model, facts.intervention)},
      {"components", json::array(facts.factors.size(), component)},
      {"entries", std::to_string(facts.entry_count)},
      {"factorisation", json::string(factorisation(facts.model.graph(), facts.intervened))},
      {"cost", cost_json(summary)}};
  if (facts.model.fit_record() == nullptr && facts.model.has_measurements()) {
    members.emplace_back("edges", view::edges_json(after_settings(facts)));
  }
  if (facts.model.has_noisy()) members.emplace_back("links", view::links_json(facts.model));
  if (facts.model.fit_record() != nullptr) {
    members.emplace_back("fit", to_json(FitSummary{facts.model}));
  }
  return json::object(members);
}

std::string to_text(const Saved& saved) {
  return fmt::format("Wrote {} to {}", counted(saved.variables, "variable"), printable(saved.path));
}

std::string to_json(const Saved& saved) {
  return json::object({{"path", json::string(printable(saved.path))},
                       {"variables", std::to_string(saved.variables)},
                       {"notices", json::strings(saved.notices)}});
}

}  // namespace hyperdo
