#include "search/pc.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graph/complexes.hpp"
#include "search/reconciler.hpp"

namespace hyperdo::search {
namespace {

Finding class_of_dags(Reconciled found, const Names& names) {
  MixedGraph& graph = found.graph;
  std::vector<bool> is_kept = complex_arrows(graph, {});
  for (const auto [from, to] : found.fixed) is_kept[graph.find(from, to).value().edge] = true;
  for (std::size_t edge = 0; edge < graph.edge_count(); ++edge) {
    if (!is_kept[edge]) graph.undirect(edge);
  }
  return {.pattern = apply_meek_rules(Pattern(names, graph.arrows(), graph.undirected())),
          .conflicts = std::move(found.conflicts)};
}

Finding class_of_chain_graphs(Reconciled found, const Names& names) {
  const Structure largest = largest_chain_graph_keeping(
      Structure(Statements{names, found.graph.arrows(), found.graph.undirected()}), found.fixed);
  return {Pattern(names, largest.statements().arrows, largest.statements().lines), largest,
          std::move(found.conflicts)};
}

std::vector<std::string> notes_on(const Skeleton& skeleton, const Problem& problem) {
  std::vector<Edge> untested;
  std::vector<Edge> cut_short;
  for (const auto [a, b] : skeleton.edges()) {
    if (problem.knowledge.requires_adjacency(a, b)) continue;
    if (skeleton.is_untested(a, b)) untested.push_back({a, b});
    if (skeleton.was_cut_short(a, b)) cut_short.push_back({a, b});
  }
  Vertices functions;
  for (const Edge edge : skeleton.redundant()) functions.push_back(edge.first);
  functions.erase(std::unique(functions.begin(), functions.end()), functions.end());

  const auto first_of = [&](const std::vector<Edge>& edges) {
    return fmt::format("the edge between '{}' and '{}'{}", problem.names[edges[0].first],
                       problem.names[edges[0].second],
                       edges.size() > 1 ? fmt::format(" and {} more", edges.size() - 1) : "");
  };
  std::vector<std::string> notes;
  if (!untested.empty()) {
    notes.push_back(
        fmt::format("Too few rows show both ends varying to test {}, alone or given a neighbour. "
                    "Such an edge stays, so it may be false; a search by score needs fewer rows",
                    first_of(untested)));
  }
  if (!cut_short.empty()) {
    notes.push_back(
        fmt::format("Only the likeliest {} sets of each size were tried against {}; limit the size "
                    "of the sets to try them all",
                    kMostSetsTried, first_of(cut_short)));
  }
  if (!functions.empty()) {
    notes.push_back(
        fmt::format("Some variables are functions of a neighbour ({}), so an edge that either "
                    "could have goes to the neighbour",
                    listed(problem.names, functions)));
  }
  return notes;
}

}  // namespace

Finding find_by_tests(const IndependenceTests& tests, const Problem& problem,
                      const PcOptions& options) {
  const SeparatorSearch search(tests, problem, options);
  const Skeleton skeleton(search);
  Reconciled found = reconcile(search, skeleton, claim_arrows(search, skeleton));
  Finding finding = options.finds_chain_graph
                        ? class_of_chain_graphs(std::move(found), problem.names)
                        : class_of_dags(std::move(found), problem.names);
  finding.notes = notes_on(skeleton, problem);
  return finding;
}

}  // namespace hyperdo::search
