#include "hyperdo/view/equivalence.hpp"

#include <fmt/core.h>

#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "graph/witness.hpp"
#include "hyperdo/core/error.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;

constexpr std::size_t kMostListedDagParts = 10'000'000;
/// In the order of `Witness::Kind`.
constexpr std::array<std::string_view, 6> kWitnessKinds{"vertex", "adjacency", "complex",
                                                        "arrow",  "line",      "hyperedge"};

std::string_view side_name(bool is_first) { return is_first ? "first" : "second"; }

std::string_view sense_name(const Equivalence& equivalence) {
  return equivalence.sense == Equivalence::Sense::kMarkov ? "Markov" : "factorisation";
}

std::string typed_name(std::string_view name) { return printable(format_name(name)); }

std::string spelled(std::span<const std::string> names, std::string_view separator = ", ") {
  const auto word = [&](std::size_t i) { return typed_name(names[i]); };
  return view::joined(view::first_words(names.size(), kAllRows, word), separator);
}

std::string complex_text(std::span<const std::string> path) {
  return fmt::format("{} -> {} <- {}", typed_name(path.front()),
                     spelled(path.subspan(1, path.size() - 2), " -- "), typed_name(path.back()));
}

std::string feature_text(const Witness& witness) {
  const std::span<const std::string> names = witness.vertices;
  switch (witness.kind) {
    case Witness::Kind::kVertex:
      return "the vertex " + spelled(names);
    case Witness::Kind::kAdjacency:
      return "an edge between " + spelled(names, " and ");
    case Witness::Kind::kComplex:
      return (names.size() == 3 ? "the immorality " : "the complex ") + complex_text(names);
    case Witness::Kind::kArrow:
      return "the arrow " + spelled(names, " -> ");
    case Witness::Kind::kLine:
      return "the line " + spelled(names, " -- ");
    case Witness::Kind::kHyperedge:
      break;
  }
  return fmt::format("the maximal hyperedge {}{}=> {}", spelled(names.first(witness.tail_size)),
                     witness.tail_size == 0 ? "" : " ", spelled(names.subspan(witness.tail_size)));
}

std::string witness_json(const Witness& witness) {
  const std::span<const std::string> names = witness.vertices;
  std::vector<json::Member> members{
      {"kind", json::string(kWitnessKinds.at(static_cast<std::size_t>(witness.kind)))},
      {"only_in", json::string(side_name(witness.is_in_first))},
      {"vertices", json::strings(names)}};
  if (witness.kind == Witness::Kind::kHyperedge) {
    members.emplace_back("tail", json::strings(names.first(witness.tail_size)));
    members.emplace_back("head", json::strings(names.subspan(witness.tail_size)));
  }
  if (const auto& said = witness.separation) {
    members.emplace_back(
        "separation", json::object({{"x", json::string(said->x)},
                                    {"y", json::string(said->y)},
                                    {"given", json::strings(said->given)},
                                    {"holds_in", json::string(side_name(said->holds_in_first))}}));
  }
  return json::object(members.size(), [&](std::size_t i) { return members[i]; });
}

std::vector<std::string> edge_words(const Names& names, std::span<const Edge> edges,
                                    std::string_view sign, std::size_t most) {
  return view::first_words(edges.size(), most, [&](std::size_t i) {
    return fmt::format("{} {} {}", typed_name(names[edges[i].first]), sign,
                       typed_name(names[edges[i].second]));
  });
}

std::string indented_rows(std::span<const std::string> rows) {
  return rows.empty() ? "" : "\n  " + view::joined(rows, "\n  ");
}

}  // namespace

std::string to_text(const Equivalence& equivalence) {
  if (!equivalence.witness) {
    return fmt::format("The structures are {} equivalent.", sense_name(equivalence));
  }
  const Witness& witness = *equivalence.witness;
  std::string text =
      fmt::format("The structures are not {} equivalent.\nOnly the {} has {}.",
                  sense_name(equivalence), side_name(witness.is_in_first), feature_text(witness));
  if (const auto& said = witness.separation) {
    text += fmt::format("\nOnly the {} separates {} from {} given {}.",
                        side_name(said->holds_in_first), typed_name(said->x), typed_name(said->y),
                        said->given.empty() ? "{}" : spelled(said->given));
  }
  return text;
}

std::string to_json(const Equivalence& equivalence) {
  const bool is_markov = equivalence.sense == Equivalence::Sense::kMarkov;
  return json::object(
      {{"sense", json::string(is_markov ? "markov" : "factorisation")},
       {"equivalent", equivalence ? "true" : "false"},
       {"witness", equivalence.witness ? witness_json(*equivalence.witness) : "null"}});
}

std::string to_text(const Pattern& pattern, std::size_t max_rows) {
  return fmt::format(
      "{} and {} of unknown direction{}{}", view::counted(pattern.arrows().size(), "arrow"),
      view::counted(pattern.undirected().size(), "edge"),
      indented_rows(edge_words(pattern.names(), pattern.arrows(), "->", max_rows)),
      indented_rows(edge_words(pattern.names(), pattern.undirected(), "-", max_rows)));
}

std::string to_json(const Pattern& pattern) {
  return json::object({{"arrows", json::edges(pattern.names(), pattern.arrows())},
                       {"undirected", json::edges(pattern.names(), pattern.undirected())}});
}

ClassSummary summarise_class(const Structure& structure, std::size_t most_complexes,
                             std::size_t most_dags, const Progress& progress) {
  ClassSummary summary{minimal_complexes(structure, most_complexes, progress),
                       largest_chain_graph(structure),
                       cpdag(structure, progress),
                       "0",
                       {}};
  if (!summary.cpdag) return summary;
  const Pattern& pattern = *summary.cpdag;
  summary.dag_count = count_dags(pattern, progress);
  if (most_dags == 0) return summary;

  const std::size_t room =
      kMostListedDagParts /
      (1 + pattern.names().size() + pattern.arrows().size() + pattern.undirected().size());
  if (most_dags > room && (summary.dag_count.size() > 9 || std::stoul(summary.dag_count) > room)) {
    throw LimitError(
        fmt::format("at most {} DAGs of this size can be listed at once; ask for fewer", room));
  }
  Reporter reporter(progress, "listing DAGs");
  for (DagLister lister(pattern, progress); summary.dags.size() < most_dags;) {
    std::optional<Structure> dag = lister.next(progress);
    if (!dag) break;
    summary.dags.push_back(std::move(*dag));
    reporter.report(static_cast<double>(summary.dags.size()) / static_cast<double>(most_dags));
  }
  return summary;
}

std::string to_text(const ClassSummary& summary, std::size_t max_rows) {
  const Statements& largest = summary.largest_chain_graph.statements();
  const Names& names = largest.vertices;
  std::vector<std::string> rows;
  rows.reserve(summary.complexes.paths.size() + 1);
  for (const Complex& path : summary.complexes.paths) {
    rows.push_back(complex_text(names_of(names, path)));
  }
  if (!summary.complexes.is_complete) rows.emplace_back("...");
  std::string text = fmt::format(
      "Equivalent DAGs: {}\n\nImmoralities and complexes: {}{}{}\n\nCPDAG: {}\n\n"
      "Largest chain graph: {} and {}{}{}",
      summary.dag_count, summary.complexes.is_complete ? "" : "more than ",
      view::format_count(static_cast<double>(summary.complexes.paths.size())), indented_rows(rows),
      summary.cpdag ? to_text(*summary.cpdag, max_rows) : "none, since no DAG is equivalent",
      view::counted(largest.arrows.size(), "arrow"), view::counted(largest.lines.size(), "line"),
      indented_rows(edge_words(names, largest.arrows, "->", max_rows)),
      indented_rows(edge_words(names, largest.lines, "--", max_rows)));
  rows.clear();
  for (const Structure& dag : summary.dags) {
    const auto arrows = edge_words(names, dag.statements().arrows, "->", kAllRows);
    rows.push_back(arrows.empty() ? "(no arrows)" : view::joined(arrows, "; "));
  }
  return rows.empty() ? text : text + "\n\nDAGs:" + indented_rows(rows);
}

std::string to_json(const ClassSummary& summary) {
  const Statements& largest = summary.largest_chain_graph.statements();
  const Names& names = largest.vertices;
  const std::vector<Complex>& paths = summary.complexes.paths;
  const auto complex = [&](std::size_t i) { return json::strings(names_of(names, paths[i])); };
  const auto dag = [&](std::size_t i) {
    return json::edges(names, summary.dags[i].statements().arrows);
  };
  return json::object(
      {{"vertices", json::strings(names.all())},
       {"dag_count", json::string(summary.dag_count)},
       {"complexes", json::array(paths.size(), complex)},
       {"complexes_are_complete", summary.complexes.is_complete ? "true" : "false"},
       {"cpdag", summary.cpdag ? to_json(*summary.cpdag) : "null"},
       {"largest_chain_graph", json::object({{"arrows", json::edges(names, largest.arrows)},
                                             {"lines", json::edges(names, largest.lines)}})},
       {"dags", json::array(summary.dags.size(), dag)}});
}

}  // namespace hyperdo
