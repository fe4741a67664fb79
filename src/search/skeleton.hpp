#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "search/separator_search.hpp"

namespace hyperdo::search {

/// The pairs that no test separates. It tries sets of one size after another, each drawn from the
/// neighbours that were left by the size before, so the order of the pairs has no effect.
///
/// If y is a function of z, nothing can be tested about y given z. But an edge between y and x adds
/// nothing to one between z and x, so it is left out as long as that one stays.
class Skeleton {
 public:
  /// `search` must outlive it.
  explicit Skeleton(const SeparatorSearch& search);

  /// In increasing order.
  const Vertices& neighbours(VertexId vertex) const { return neighbours_[vertex]; }
  /// The neighbours that the knowledge lets influence this vertex.
  Vertices influences(VertexId vertex) const;
  bool adjacent(VertexId a, VertexId b) const;
  /// Each with its lesser vertex first.
  std::vector<Edge> edges() const;

  /// Whether `kMostSetsTried` left some sets untried.
  bool was_cut_short(VertexId a, VertexId b) const { return cut_short_.contains(place(a, b)); }
  /// Whether the rows allowed no test of the pair alone, or none given a single neighbour.
  bool is_untested(VertexId a, VertexId b) const;
  /// The pairs (y, x) that were left out for the sake of some z.
  const std::vector<Edge>& redundant() const { return redundant_; }

  /// Minus the log p-value with nothing given. Infinite if there could be no test.
  double association(VertexId a, VertexId b) const { return associations_[place(a, b)]; }
  bool is_associated(VertexId a, VertexId b) const { return is_associated_[place(a, b)] != 0; }

  /// For two vertices that are not adjacent, the set that parted them. `kBest` compares it with the
  /// others of its size. A forbidden pair is tested only now, and may have none.
  std::optional<Vertices> separator(VertexId a, VertexId b, SeparatorSearch::Want want,
                                    const Progress& heartbeat) const;

 private:
  struct Surroundings {
    /// Positions among a vertex's neighbours, the most strongly associated first.
    std::vector<std::size_t> closest;
    std::vector<std::size_t> branch_of;
  };

  static std::size_t place(std::size_t a, std::size_t b) {
    return a < b ? place(b, a) : a * (a - 1) / 2 + b;
  }

  void test_pairs();
  void thin_crowds(std::vector<Edge>& open);
  void thin_from(std::vector<Edge> open, std::size_t size);
  void find_functions();
  /// A neighbour of both that determines `function`.
  std::optional<VertexId> stand_in(VertexId function, VertexId other) const;
  void set_aside_redundant(std::vector<Edge>& open);
  /// Puts back, and returns, the edges that have lost their stand-ins.
  std::vector<Edge> restore_needed();
  void drop_separated();
  /// Returns those of `open` that a larger set might yet separate.
  /// Draws the sets from the `most` closest neighbours of each end.
  std::vector<Edge> thin(const std::vector<Edge>& open, std::size_t size,
                         std::size_t most = SIZE_MAX);
  /// For each neighbour of a vertex, which part of the graph it lies in once the vertex is gone.
  std::vector<std::size_t> branches(VertexId vertex) const;
  /// What a separator on the side of `near` may hold, the likeliest first.
  Vertices pool(VertexId near, VertexId far, const Surroundings& around, std::size_t most) const;

  const SeparatorSearch& search_;
  std::vector<Vertices> neighbours_;
  /// By vertex, the neighbours that determine it. Of several copies, only the first counts.
  std::vector<Vertices> arguments_;
  std::vector<Edge> redundant_;
  std::unordered_set<std::size_t> cut_short_;
  std::unordered_set<std::size_t> never_conditioned_;
  std::vector<float> associations_;
  std::vector<char> is_associated_;
  /// Those that are not empty.
  std::unordered_map<std::size_t, Separator> separators_;
};

}  // namespace hyperdo::search
