#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/graph/structure.hpp"
#include "hyperdo/view/picture.hpp"

/// What a picture shows, apart from how Graphviz is told.
namespace hyperdo::view {

struct Bar {
  std::string state;
  double probability;
};

/// A vertex as it is drawn.
struct Box {
  std::string name;
  bool is_shown = true;
  bool is_intervened = false;
  bool is_observed = false;
  bool is_hidden = false;
  /// Whether it has an undecided edge.
  bool is_undecided = false;
  /// A hint to the layout.
  bool keeps_left = false;
  /// Small print beneath the name, which says in words what the outline and colour say.
  std::vector<std::string> notes = {};
  std::vector<Bar> bars = {};
  /// A measurement's mean and spread, in place of bars.
  std::string moments = {};
};

enum class Stroke : std::uint8_t {
  kArrow,
  kLine,
  kConfounded,
  kUndecided,
  /// An arrow that an intervention removed. It is invisible, and keeps its ends in their places.
  kRemoved,
};

struct Link {
  Edge ends;
  Stroke stroke;
  std::string label = {};
};

struct Scene {
  std::string title;
  /// One for each vertex of the structure.
  std::vector<Box> boxes;
  std::vector<Link> links;
  std::vector<Hyperedge> junctions;
  /// The chain components with several members.
  std::vector<std::vector<VertexId>> groups;
  /// Whether the SVG names its elements, for a script: "v0" is a vertex, "h0" a junction, "v0_h0" a
  /// stroke between two of those, and "cv0" the group that starts with that vertex.
  bool has_ids = false;
};

/// Hyperedges become arrows or lines where those stand for the same hyperedges, and junctions
/// elsewhere. A hyperedge on one vertex says nothing about structure, and is left out.
Scene scene_of(const Structure& structure, bool all_junctions);

/// Redraws these edges as undecided, and says so in the title.
void mark_undecided(Scene& scene, std::span<const Edge> undecided);

/// A flag for each vertex: whether the options ask for it.
std::vector<bool> part_to_draw(const Structure& structure, const DrawOptions& options);

/// Keeps the flagged vertices, and notes on each how many of its edges lead out of the picture.
void crop(Scene& scene, const std::vector<bool>& kept);

/// The scenes from left to right.
Picture picture_of(std::span<const Scene> scenes);

}  // namespace hyperdo::view
