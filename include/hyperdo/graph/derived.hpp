#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/structure.hpp"

/// What follows from a structure. Where it has confounded pairs, their hidden causes become
/// vertices, as in `with_hidden_causes`.
namespace hyperdo {

/// The same structure in explicit hyperedges alone.
Structure canonical_hypergraph(const Structure& structure, const Progress& progress = {});

/// Lines between adjacent vertices and between the parents of each component. Throws LimitError
/// past `kMaxEdges`.
Structure moral_graph(const Structure& structure);

/// The DAG of the paper's Proposition 1. Vertex i is component i, named as in "c, d, e".
Structure canonical_dag(const Structure& structure);

/// The hyperedges whose tail and head lie in no other's. Of equal ones, the first is kept.
Structure maximal_hyperedges(const Structure& structure, const Progress& progress = {});

/// The underlying undirected hypergraph: each distinct scope, as a head with no tail.
Structure undirected_hypergraph(const Structure& structure, const Progress& progress = {});

/// One of the above by name: "text" for the structure itself, "shadow", "hypergraph", "moral",
/// "components", "maximal", "undirected" or "projection" (identification.hpp). Throws InputError
/// for another name.
Structure derived(const Structure& structure, std::string_view name, const Progress& progress = {});

/// `graph` with ({}, {v}) for each vertex in no head, before its own hyperedges.
Hypergraph with_implicit_hyperedges(const Hypergraph& graph);

/// The sizes that all hyperedges share. Each is absent if they differ, or there is no hyperedge.
struct Uniformity {
  std::optional<std::size_t> scope;
  std::optional<std::size_t> tail;
  std::optional<std::size_t> head;
};

Uniformity uniformity(const Hypergraph& graph);

/// The names of the functions in relations.hpp.
std::vector<std::string> relation_names();

/// One of those relations by name, in linear time. The ids are those of `with_hidden_causes`.
std::vector<VertexId> related(const Structure& structure, std::string_view relation,
                              std::span<const VertexId> set);

}  // namespace hyperdo
