#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/graph/structure.hpp"

/// Pieces for building one structure from another.
namespace hyperdo {

/// Adds a vertex called `name`, with underscores after it if that is taken.
VertexId add_vertex(Statements& statements, std::string name);

/// Adds a hidden vertex with an arrow to both ends of `pair`.
void add_hidden_cause(Statements& statements, Edge pair);

/// Adds an edge between each two of `vertices`.
void add_pairs(std::vector<Edge>& edges, std::span<const VertexId> vertices);

/// How many edges `add_pairs` adds.
constexpr double pair_count(std::size_t vertices) {
  return static_cast<double>(vertices) * (static_cast<double>(vertices) - 1) / 2;
}

/// Throws LimitError if `what`, such as "the shadow", has too many edges to list.
void check_edge_count(double count, std::string_view what);

/// Throws InputError if a noisy vertex has a neighbour, or names an off state twice or for a vertex
/// that is not its cause.
void check_noisy_vertices(const Structure& structure);

/// The structure with no edge into a noisy vertex.
Structure without_noisy_mechanisms(const Structure& structure);

}  // namespace hyperdo
