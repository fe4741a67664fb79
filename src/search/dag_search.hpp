#pragma once

#include <cstdint>

#include "hyperdo/core/progress.hpp"
#include "search/knowledge.hpp"
#include "search/score.hpp"

/// Searches for a DAG of high score. Exact ties go by the vertices' order, and results do not
/// depend on the threads.
namespace hyperdo::search {

/// The required edges, pointing along `order`.
Dag required_dag(const Knowledge& knowledge, std::span<const VertexId> order);

/// Adds, removes or reverses the best arrow, again and again. At a peak it walks on through DAGs
/// that it has not visited, and gives up after `patience` steps that find no higher one.
Dag hill_climb(const Score& score, const Knowledge& knowledge, Dag start, std::size_t patience,
               const Progress& progress);

/// Gives each vertex several more parents at once where that gains, as when it responds only to all
/// of them together.
Dag add_parents_together(const Score& score, const Knowledge& knowledge, Dag dag,
                         const Progress& progress);

/// Searches over the orders of the vertices, from one that suits `start`. It reverses edges while
/// that helps, as GRaSP does (Lam and others 2022). Then it forces some reversals at each vertex in
/// turn, and keeps what follows if it is better. No worse than `start`.
Dag search_orders(const Score& score, const Knowledge& knowledge, Dag start, std::uint64_t seed,
                  const Progress& progress);

/// Parents before children.
std::vector<VertexId> topological_order(const Dag& dag);

}  // namespace hyperdo::search
