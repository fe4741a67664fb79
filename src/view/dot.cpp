#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "view/dot_label.hpp"
#include "view/scene.hpp"

namespace hyperdo::view {
namespace {

/// The white sheet keeps a picture readable on a dark page. A second pass over crossings would
/// shuffle the members of a component, and bend its lines around them.
constexpr std::string_view kDotDefaults = R"(digraph {
  graph [bgcolor=white, pad=0.2, nodesep=0.3, ranksep=0.4, labelloc=t, remincross=false,
         fontname="Liberation Sans,Arial,sans-serif", fontsize=14, fontcolor="#1f2933"]
  node [shape=box, style="filled,rounded", color="#52606d", fillcolor="#f8fafc", width=0.45,
        height=0.4, margin="0.12,0.05", fontsize=13, fontcolor="#1f2933",
        fontname="Liberation Sans,Arial,sans-serif"]
  edge [color="#52606d", penwidth=1.2, arrowsize=0.75]
)";

constexpr std::string_view kEdgeLabel =
    R"( [label=< {} >, fontsize=10, fontcolor="#1d4f8c", fontname="Liberation Sans,Arial,sans-serif"])";

/// They tell crossing hyperedges apart, and mean nothing else.
constexpr std::array kJunctionColours{"#0072b2", "#009e73", "#a8479a",
                                      "#b8860b", "#5b4fc4", "#c8372d"};

/// The members of a component up to this size stand in one row.
constexpr std::size_t kMostInRow = 3;

/// Past this many edges, `dot` is told to search less and to draw them straight.
constexpr std::size_t kMostCurvedEdges = 800;

std::string_view stroke_attributes(Stroke stroke) {
  switch (stroke) {
    case Stroke::kLine:
      return " [dir=none, penwidth=1.8]";
    case Stroke::kConfounded:
      return " [dir=both, style=dashed, constraint=false]";
    case Stroke::kUndecided:
      return " [dir=none, style=dotted, penwidth=1.8]";
    case Stroke::kRemoved:
      return " [style=invis]";
    case Stroke::kArrow:
      break;
  }
  return "";
}

bool has_direction(const Scene& scene) {
  return std::ranges::any_of(scene.links,
                             [](const Link& link) {
                               return link.stroke == Stroke::kArrow ||
                                      link.stroke == Stroke::kRemoved;
                             }) ||
         std::ranges::any_of(scene.junctions,
                             [](const Hyperedge& edge) { return !edge.tail.empty(); });
}

bool has_edge_labels(const Scene& scene) {
  return std::ranges::any_of(scene.links, [](const Link& link) { return !link.label.empty(); });
}

/// Redirection keeps a hyperedge's vertices, so it has one colour before and after.
class Palette {
 public:
  const char* colour_of(const Hyperedge& edge) {
    std::vector<std::size_t> scope(edge.tail.begin(), edge.tail.end());
    scope.insert(scope.end(), edge.head.begin(), edge.head.end());
    std::ranges::sort(scope);
    const std::size_t index = indices_.try_emplace(scope, indices_.size()).first->second;
    return kJunctionColours[index % kJunctionColours.size()];
  }

 private:
  std::map<std::vector<std::size_t>, std::size_t> indices_;
};

/// Appends one scene to a picture. Users' names appear only in labels, never as ids.
class SceneWriter {
 public:
  SceneWriter(const Scene& scene, std::string prefix, Palette& palette, Picture& picture)
      : scene_(scene), prefix_(std::move(prefix)), palette_(palette), picture_(picture) {}

  void write_graph() {
    if (!scene_.title.empty()) line("label=<" + dot_text(scene_.title) + ">");
    write_boxes();
    // In one order, whatever their strokes, so that both sides of a comparison are laid out alike.
    std::vector<Link> links = scene_.links;
    std::ranges::stable_sort(links, {}, [](const Link& link) {
      return std::pair<std::size_t, std::size_t>(link.ends.second, link.ends.first);
    });
    for (const auto& [ends, stroke, label] : links) {
      std::string attributes(stroke_attributes(stroke));
      if (!label.empty()) attributes += fmt::format(kEdgeLabel, dot_text(label));
      edge(id(ends.first), id(ends.second), attributes);
    }
    for (std::size_t i = 0; i < scene_.junctions.size(); ++i) write_junction(i);
  }

  /// A hyperedge without a tail lies within its component.
  void write_groups() {
    std::vector<std::string> inner_junctions(scene_.boxes.size());
    for (std::size_t i = 0; i < scene_.junctions.size(); ++i) {
      const auto& [tail, head] = scene_.junctions[i];
      if (tail.empty()) inner_junctions[head[0]].append(" ").append(junction_id(i));
    }
    // Lines hold a row in order. Without them, one panel could mirror the other.
    const bool pins_rows =
        is_panel() && std::ranges::count(scene_.links, Stroke::kLine, &Link::stroke) == 0;
    for (const std::vector<VertexId>& group : scene_.groups) {
      const bool is_row = group.size() <= kMostInRow;
      std::string members;
      std::string junctions;
      for (const VertexId vertex : group) {
        members.append(" ").append(id(vertex));
        junctions += inner_junctions[vertex];
      }
      line(fmt::format("subgraph cluster_{} {{", id(group[0])));
      line(R"(  graph [label="", style="filled,rounded", color="#b6c6d9", fillcolor="#eaf1f9",)"
           " margin=10]" +
           id_attribute("c" + id(group[0])));
      line(fmt::format("  {{{}{} }}{}", is_row ? " rank=same;" : "", members, junctions));
      if (is_row && pins_rows) {
        for (std::size_t i = 1; i < group.size(); ++i) {
          line(fmt::format("  {} -> {} [style=invis]", id(group[i - 1]), id(group[i])));
        }
      }
      line("}");
    }
  }

 private:
  bool is_panel() const { return !prefix_.empty(); }
  std::string id(VertexId vertex) const {
    return fmt::format("{}v{}", prefix_, std::size_t{vertex});
  }
  std::string junction_id(std::size_t index) const { return fmt::format("{}h{}", prefix_, index); }
  std::string id_attribute(const std::string& name) const {
    return scene_.has_ids ? " [id=" + name + "]" : "";
  }

  void line(std::string_view text) { picture_.dot.append("  ").append(text).append("\n"); }
  void edge(const std::string& from, const std::string& to, std::string_view attributes) {
    line(fmt::format("{} -> {}{}{}", from, to, attributes, id_attribute(from + "_" + to)));
    ++picture_.edge_count;
  }

  void write_boxes() {
    std::vector<VertexId> order;
    for (VertexId vertex; vertex < scene_.boxes.size(); ++vertex) {
      if (scene_.boxes[vertex].is_shown) order.push_back(vertex);
    }
    std::ranges::stable_partition(order, [&](VertexId v) { return scene_.boxes[v].keeps_left; });
    if (is_panel()) std::ranges::reverse(order);  // dot fills a cluster from the right.
    for (const VertexId vertex : order) {
      line(fmt::format("{} [{}]", id(vertex), dot_attributes(scene_.boxes[vertex])) +
           id_attribute(id(vertex)));
    }
    picture_.vertex_count += order.size();
  }

  void write_junction(std::size_t index) {
    const auto& [tail, head] = scene_.junctions[index];
    const std::string junction = junction_id(index);
    const char* colour = palette_.colour_of(scene_.junctions[index]);
    line(fmt::format(R"({0} [shape=point, label="", width=0.13, color="{1}", fillcolor="{1}"])",
                     junction, colour) +
         id_attribute(junction));
    const bool is_undecided =
        std::ranges::count_if(head, [&](VertexId v) { return scene_.boxes[v].is_undecided; }) > 1;
    const std::string look = fmt::format(R"( [color="{}", penwidth=1.6{})", colour,
                                         is_undecided ? ", style=dotted" : "");
    const std::string arrow = look + "]";
    const std::string bare = look + ", dir=none]";
    for (const VertexId vertex : tail) edge(id(vertex), junction, bare);
    for (const VertexId vertex : head) {
      if (tail.empty()) {
        edge(id(vertex), junction, bare);
      } else {
        edge(junction, id(vertex), arrow);
      }
    }
  }

  const Scene& scene_;
  std::string prefix_;
  Palette& palette_;
  Picture& picture_;
};

}  // namespace

Picture picture_of(std::span<const Scene> scenes) {
  Picture picture{std::string(kDotDefaults)};
  Palette palette;
  if (scenes.size() == 1) {
    SceneWriter writer(scenes[0], "", palette, picture);
    writer.write_graph();
    if (has_direction(scenes[0]) || scenes[0].groups.empty()) {
      writer.write_groups();
    } else {  // Rows mean nothing without arrows, and springs show such a network's shape.
      picture.dot += "  graph [layout=neato, overlap=false, sep=\"+10\"]\n";
    }
  } else {
    // Packing puts the panels in order, with tops aligned, but loses the labels of edges.
    picture.dot += std::ranges::any_of(scenes, has_edge_labels)
                       ? "  graph [remincross=true]\n"
                       : "  graph [pack=14, packmode=array_ti2]\n";
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      picture.dot += fmt::format(
          "  subgraph cluster_{} {{\n  graph [style=rounded, color=\"#cbd2d9\", margin=16]\n", i);
      SceneWriter writer(scenes[i], fmt::format("s{}", i), palette, picture);
      writer.write_graph();
      writer.write_groups();
      picture.dot += "  }\n";
    }
  }
  if (picture.edge_count > kMostCurvedEdges) {
    picture.dot += "  graph [splines=line, nslimit=2, mclimit=0.2]\n";
  }
  picture.dot += "}\n";
  return picture;
}

}  // namespace hyperdo::view
