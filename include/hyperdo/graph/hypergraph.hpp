#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/lists.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo {

/// The tail influences the head, whose members influence one another.
struct Hyperedge {
  std::vector<VertexId> tail;
  std::vector<VertexId> head;

  friend bool operator==(const Hyperedge&, const Hyperedge&) = default;
};

/// A directed acyclic hypergraph (Wang, Javidian, Lu and Valtorta 2019). Immutable.
///
/// Vertices that share a head are neighbours, and connected neighbours form a chain component.
/// Hyperedges, and the vertices in them, keep the order in which they were given.
class Hypergraph {
 public:
  /// Throws InputError for an empty head, a vertex that is unknown or twice in a hyperedge, or a
  /// partially directed cycle, which the message spells out.
  Hypergraph(Names vertices, std::span<const Hyperedge> hyperedges);

  std::size_t vertex_count() const { return names_->size(); }
  const Names& names() const { return *names_; }
  const std::string& name(VertexId vertex) const { return (*names_)[vertex]; }
  /// Throws InputError, with a suggestion, if no vertex has this name.
  VertexId id(std::string_view name) const;

  std::size_t hyperedge_count() const { return scopes_.size(); }
  /// The tail, then the head.
  std::span<const VertexId> scope(HyperedgeId edge) const { return scopes_[edge]; }
  std::span<const VertexId> tail(HyperedgeId edge) const {
    return scope(edge).first(tail_sizes_[edge]);
  }
  std::span<const VertexId> head(HyperedgeId edge) const {
    return scope(edge).subspan(tail_sizes_[edge]);
  }
  Hyperedge hyperedge(HyperedgeId edge) const;
  /// The hyperedges with `vertex` in their head.
  std::span<const HyperedgeId> incoming(VertexId vertex) const { return incoming_[vertex]; }
  /// The hyperedges with `vertex` in their tail.
  std::span<const HyperedgeId> outgoing(VertexId vertex) const { return outgoing_[vertex]; }

  /// Components are numbered so that parents come before their children.
  std::size_t component_count() const { return members_.size(); }
  ComponentId component_of(VertexId vertex) const { return component_of_[vertex]; }
  /// In increasing order.
  std::span<const VertexId> members(ComponentId component) const { return members_[component]; }
  /// The hyperedges whose heads lie in `component`, in increasing order.
  std::span<const HyperedgeId> hyperedges(ComponentId component) const {
    return component_edges_[component];
  }
  /// The tails of the component's hyperedges, in increasing order.
  std::vector<VertexId> parents(ComponentId component) const;

 private:
  std::shared_ptr<const Names> names_;
  Lists<VertexId> scopes_;
  std::vector<std::size_t> tail_sizes_;
  Lists<HyperedgeId> incoming_;
  Lists<HyperedgeId> outgoing_;
  std::vector<ComponentId> component_of_;
  Lists<VertexId> members_;
  Lists<HyperedgeId> component_edges_;
};

/// "a, b, c" for a message; a long list is cut short.
std::string listed(const Names& names, std::span<const VertexId> vertices);

/// "a, b => c" for a message.
std::string describe(const Names& names, const Hyperedge& hyperedge);

}  // namespace hyperdo
