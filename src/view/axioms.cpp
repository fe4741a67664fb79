#include <fmt/core.h>

#include <array>

#include "hyperdo/view/independence.hpp"
#include "hyperdo/view/text.hpp"
#include "view/json.hpp"
#include "view/statements.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// The edge's ends with its sign between them.
std::vector<std::string> edge_words(const Hypergraph& graph, Edge edge) {
  const bool is_line = graph.component_of(edge.first) == graph.component_of(edge.second);
  return {graph.name(edge.first), is_line ? "--" : "->", graph.name(edge.second)};
}

/// "a and b are `relation` given c (dependence 0.25)"
std::string finding(const Hypergraph& graph, const MeasuredStatement& measured,
                    std::string_view relation) {
  // Smaller figures are rounding errors, which differ from one processor to another.
  const std::string size =
      measured.dependence < 1e-13 ? "below 1e-13" : fmt::format("{:.3g}", measured.dependence);
  return fmt::format("{} are {}{} (dependence {})", view::both_sides(graph, measured.statement),
                     relation, view::given_clause(graph, measured.statement), size);
}

/// `failure()` says why the axiom fails.
template <class Failure>
std::string verdict_line(std::string_view axiom, const AxiomResult& result, Failure failure) {
  constexpr std::array<std::string_view, 4> kWords{"yes", "no: ", "undecided: no failure was found",
                                                   "does not apply, as the model is not Markov"};
  return fmt::format("{:<9} {}{}", axiom, kWords.at(static_cast<std::size_t>(result.verdict)),
                     result.verdict == Verdict::kFails ? failure() : "");
}

std::string needless_edge(const Hypergraph& graph, const AxiomResult& result) {
  const std::vector<std::string> words = edge_words(graph, *result.edge);
  const std::string edge = fmt::format("{} {} {} can be removed", view::symbol(words[0]), words[1],
                                       view::symbol(words[2]));
  return result.witness ? edge + "; " + finding(graph, *result.witness, "independent") : edge;
}

std::string coverage(const AxiomReport& report) {
  std::string text =
      fmt::format("{}: {} computed", report.is_exhaustive ? "Exhaustive" : "Not exhaustive",
                  view::counted(report.tested, "statement"));
  if (report.skipped > 0) text += fmt::format(", {} too large to compute", report.skipped);
  text += fmt::format(". A dependence up to {:g} counts as none.", report.tolerance);
  if (report.is_exhaustive) return text;
  return text + fmt::format("\nThe check is exhaustive up to {} variables and {} joint states.",
                            kMostExhaustiveVariables, view::format_count(kMostExhaustiveStates));
}

std::string axiom_json(const Hypergraph& graph, const AxiomResult& result) {
  constexpr std::array<const char*, 4> kHolds{"true", "false", "null", "null"};
  const std::optional<MeasuredStatement>& witness = result.witness;
  return view::json::object(
      {{"holds", kHolds.at(static_cast<std::size_t>(result.verdict))},
       {"statement", witness ? view::statement_json(graph, witness->statement) : "null"},
       {"dependence", witness ? view::json::number(witness->dependence) : "null"},
       {"edge", result.edge ? view::json::strings(edge_words(graph, *result.edge)) : "null"}});
}

}  // namespace

std::string to_text(const AxiomReport& report) {
  const Hypergraph& graph = report.structure.outline();
  const auto not_markov = [&] {
    return finding(graph, *report.markov.witness, "separated but dependent");
  };
  const auto not_minimal = [&] { return needless_edge(graph, report.minimal); };
  const auto not_faithful = [&] {
    return finding(graph, *report.faithful.witness, "connected but independent");
  };
  std::vector<std::string> lines{verdict_line("Markov", report.markov, not_markov),
                                 verdict_line("Minimal", report.minimal, not_minimal),
                                 verdict_line("Faithful", report.faithful, not_faithful), "",
                                 coverage(report)};
  if (!report.summed_out.empty()) {
    lines.push_back("Summed out of the model: " + printable(listed(report.summed_out)));
  }
  return view::joined(lines, "\n");
}

std::string to_json(const AxiomReport& report) {
  const Hypergraph& graph = report.structure.outline();
  return view::json::object({{"markov", axiom_json(graph, report.markov)},
                             {"minimal", axiom_json(graph, report.minimal)},
                             {"faithful", axiom_json(graph, report.faithful)},
                             {"exhaustive", report.is_exhaustive ? "true" : "false"},
                             {"tested", std::to_string(report.tested)},
                             {"skipped", std::to_string(report.skipped)},
                             {"tolerance", view::json::number(report.tolerance)},
                             {"summed_out", view::json::strings(report.summed_out)}});
}

}  // namespace hyperdo
