#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/graph/separation.hpp"

namespace hyperdo {

/// Some flags for each item, cleared in time proportional to the items that were flagged.
class Flags {
 public:
  void reset(std::size_t count) {
    for (const std::uint32_t item : flagged_) bits_[item] = 0;
    flagged_.clear();
    if (bits_.size() < count) bits_.resize(count);
  }
  bool has(std::size_t item, unsigned flags) const { return (bits_[item] & flags) != 0; }
  /// Returns whether the flag is new.
  bool set(std::size_t item, unsigned flag) {
    const unsigned before = bits_[item];
    if ((before & flag) != 0) return false;
    if (before == 0) flagged_.push_back(static_cast<std::uint32_t>(item));
    bits_[item] = static_cast<std::uint16_t>(before | flag);
    return true;
  }
  std::span<const std::uint32_t> flagged() const { return flagged_; }

 private:
  // Not bytes, since a store to a byte may alias anything and forces every pointer to be reloaded.
  std::vector<std::uint16_t> bits_;
  std::vector<std::uint32_t> flagged_;
};

/// The breadth-first search behind every separation criterion. It follows routes, which may repeat
/// vertices: one is open if each stretch of lines that two arrows point into holds a given vertex,
/// and no other stretch does. So no parents are married, and no hyperedge is expanded into pairs.
///
/// Give vertices their roles, optionally `confine`, and then `run`. A thread's searches share their
/// memory, so only its latest may be used.
class RouteSearch {
 public:
  enum Role : std::uint8_t { kSource = 1, kTarget = 2, kGiven = 4, kForbidden = 8 };
  /// What a route knows about its current stretch of lines.
  enum State : std::uint8_t {
    kFree = 16,     ///< No arrow points into it.
    kEntered = 32,  ///< It was entered along an arrow, and has no given vertex yet.
    kOpened = 64,  ///< It was entered along an arrow, has a given vertex, and must end in an arrow.
  };
  struct Visit {
    VertexId vertex;
    /// The position of the visit before this one. A source's is its own.
    std::uint32_t previous;
    State state;
    Link link;
  };

  explicit RouteSearch(const Hypergraph& graph);

  /// Throws InputError if a vertex is unknown, or already has a role that contradicts this one.
  void assign(Role role, VertexSpan vertices);
  bool has(VertexId vertex, unsigned roles) const { return memory_.vertices.has(vertex, roles); }

  /// Keeps the search in the anterior set of the sources, targets and given vertices, outside
  /// which no route reaches a target.
  void confine();
  /// After `confine`: the vertices of that set that have no role.
  std::vector<VertexId> unassigned();

  /// Returns whether a route reaches a target. If so, the search stops, and that is the last visit.
  bool run();
  std::span<const Visit> visits() const { return memory_.visits; }
  /// The given vertices at which a route was blocked or opened: those next to what was reached.
  std::vector<VertexId> met() const;

 private:
  static constexpr unsigned kMet = 128;

  struct Memory {
    Flags vertices;
    Flags hyperedges;
    /// The anterior components found so far, and the same by band.
    Flags components;
    std::array<std::vector<ComponentId>, 33> bands;
    std::vector<Visit> visits;
  };
  static Memory& thread_memory();

  /// The anterior set is found only as far back as the search asks. Components are numbered parents
  /// first, so bands of numbers that double in width, going back from `last_`, settle in turn.
  std::size_t band_of(std::size_t component) const;
  void add_anterior(ComponentId component);
  void settle_bands(std::size_t last_band);
  bool is_anterior(ComponentId component);

  void expand(std::uint32_t position);
  void arrive(VertexSpan vertices, std::uint32_t previous, State state, Link link);

  const Hypergraph& graph_;
  Memory& memory_;
  std::size_t last_ = 0;
  std::size_t settled_bands_ = 0;
  bool is_confined_ = false;
  bool is_connected_ = false;
};

}  // namespace hyperdo
