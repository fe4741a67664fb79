#include "hyperdo/graph/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "graph/mixed_graph.hpp"
#include "graph/orientation.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

void sort_pattern_edges(std::vector<Edge>& edges, const Names& names) {
  for (const auto [first, second] : edges) {
    if (const std::size_t last = std::max(first, second); last >= names.size()) {
      throw InputError(fmt::format("vertex id {} is past the {} vertices", last, names.size()));
    }
    if (first == second) {
      throw InputError(fmt::format("'{}' has an edge to itself; remove it", names[first]));
    }
  }
  std::sort(edges.begin(), edges.end(), [](Edge a, Edge b) {
    return a.first != b.first ? a.first < b.first : a.second < b.second;
  });
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
}

MixedGraph working_form(const Pattern& pattern) {
  return {pattern.names().size(), pattern.arrows(), pattern.undirected()};
}

std::vector<VertexId> required_order(const MixedGraph& graph, const Names& names,
                                     const Progress& progress) {
  std::vector<VertexId> stuck;
  if (auto order = extension_order(graph, progress, &stuck)) return std::move(*order);
  throw NoAnswerError(
      fmt::format("the pattern stands for no DAG: no DAG extends it, because every way to direct "
                  "the edges among {} makes a cycle or a new immorality",
                  listed(names, stuck)));
}

}  // namespace

Pattern::Pattern(Names vertices, std::vector<Edge> arrows, std::vector<Edge> undirected)
    : names_(std::make_shared<const Names>(std::move(vertices))),
      arrows_(std::move(arrows)),
      undirected_(std::move(undirected)) {
  for (auto& [first, second] : undirected_) {
    if (second < first) std::swap(first, second);
  }
  sort_pattern_edges(arrows_, names());
  sort_pattern_edges(undirected_, names());
  const MixedGraph graph = working_form(*this);
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    const auto links = graph.links(vertex);
    const auto twice = std::ranges::adjacent_find(links, {}, &HalfEdge::other);
    if (twice != links.end()) {
      throw InputError(fmt::format("'{}' and '{}' have two different edges; keep one",
                                   names()[vertex], names()[twice->other]));
    }
  }
}

bool is_extendable(const Pattern& pattern, const Progress& progress) {
  return extension_order(working_form(pattern), progress).has_value();
}

Structure dag_extension(const Pattern& pattern, const Progress& progress) {
  MixedGraph graph = working_form(pattern);
  direct_along(graph, required_order(graph, pattern.names(), progress));
  return Structure(Statements{pattern.names(), graph.arrows()});
}

Pattern apply_meek_rules(const Pattern& pattern, const Progress& progress) {
  MixedGraph graph = working_form(pattern);
  close_under_meek_rules(graph, required_order(graph, pattern.names(), progress), progress);
  return {pattern.names(), graph.arrows(), graph.undirected()};
}

struct DagLister::State {
  Names names;
  Extensions extensions;
};

DagLister::DagLister(const Pattern& pattern, const Progress& progress)
    : state_(std::make_unique<State>(State{pattern.names(), {working_form(pattern), progress}})) {}
DagLister::DagLister(DagLister&&) noexcept = default;
DagLister& DagLister::operator=(DagLister&&) noexcept = default;
DagLister::~DagLister() = default;

std::optional<Structure> DagLister::next(const Progress& progress) {
  if (!state_->extensions.advance(progress)) return std::nullopt;
  return Structure(Statements{state_->names, state_->extensions.dag().arrows()});
}

}  // namespace hyperdo
