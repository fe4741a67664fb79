#include "search/pc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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

std::vector<std::string> note_untested(const Skeleton& skeleton, const Problem& problem) {
  std::vector<Edge> untested = skeleton.edges();
  std::erase_if(untested, [&](Edge edge) {
    return !std::isinf(skeleton.association(edge.first, edge.second)) ||
           problem.knowledge.requires_adjacency(edge.first, edge.second);
  });
  if (untested.empty()) return {};
  return {fmt::format(
      "too few rows show both variables varying to test the edge between '{}' and '{}'{}; an edge "
      "that cannot be tested stays",
      problem.names[untested[0].first], problem.names[untested[0].second],
      untested.size() > 1 ? fmt::format(", and {} more", untested.size() - 1) : "")};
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
  finding.notes = note_untested(skeleton, problem);
  Vertices functions;
  for (const Edge edge : skeleton.redundant()) functions.push_back(edge.first);
  functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
  if (!functions.empty()) {
    finding.notes.push_back(
        fmt::format("some variables are functions of a neighbour ({}), so an edge that either "
                    "could have goes to "
                    "the neighbour",
                    listed(problem.names, functions)));
  }
  return finding;
}

}  // namespace hyperdo::search
