#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/attempt.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/report.hpp"
#include "view/json.hpp"
#include "view/report_parts.hpp"
#include "view/scene.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

/// Collects, for each vertex, what setting it does to the elements of a picture. The classes are
/// "cut", "bare" for an arrow that loses its head, and "forward" or "backward" for a stroke that
/// gains one at its second or its first end.
class Restyling {
 public:
  Restyling(const Scene& scene, std::vector<bool> is_offered)
      : is_offered_(std::move(is_offered)), marks_(scene.boxes.size()) {
    for (const auto& [ends, stroke, label] : scene.links) {
      const std::string id = stroke_id(vertex_id(ends.first), vertex_id(ends.second));
      if (stroke == Stroke::kArrow) add(ends.second, id, "cut");
      if (stroke != Stroke::kLine) continue;
      add(ends.first, id, "forward");
      add(ends.second, id, "backward");
    }
    for (std::size_t i = 0; i < scene.junctions.size(); ++i) {
      const Hyperedge& edge = scene.junctions[i];
      for (const VertexId member : edge.head) {
        const bool is_open = edge.head.size() > 1 && scene.boxes[member].is_undecided;
        if (is_offered_[member] && !is_open) add_junction(member, edge, fmt::format("h{}", i));
      }
    }
    for (const std::vector<VertexId>& group : scene.groups) {
      for (const VertexId member : group) {
        if (!scene.boxes[member].is_undecided)
          add(member, fmt::format("c{}", vertex_id(group[0])), "cut");
      }
    }
  }

  std::vector<std::string> objects() const {
    std::vector<std::string> objects;
    objects.reserve(marks_.size());
    for (const auto& marks : marks_) {
      objects.push_back(json::object(marks.size(), [&](std::size_t i) {
        return json::Member(marks[i].first, json::string(marks[i].second));
      }));
    }
    return objects;
  }

 private:
  static std::string vertex_id(VertexId vertex) { return fmt::format("v{}", std::size_t{vertex}); }
  static std::string stroke_id(const std::string& from, const std::string& to) {
    return from + "_" + to;
  }

  void add(VertexId set, std::string id, std::string_view style) {
    if (is_offered_[set]) marks_[set].emplace_back(std::move(id), style);
  }

  void add_junction(VertexId set, const Hyperedge& edge, const std::string& dot) {
    if (edge.head.size() == 1) {
      add(set, dot, "cut");
      add(set, stroke_id(dot, vertex_id(set)), "cut");
      for (const VertexId parent : edge.tail) add(set, stroke_id(vertex_id(parent), dot), "cut");
    } else if (!edge.tail.empty()) {
      add(set, stroke_id(dot, vertex_id(set)), "bare");
    } else {
      for (const VertexId member : edge.head) {
        if (member != set) add(set, stroke_id(vertex_id(member), dot), "backward");
      }
    }
  }

  std::vector<bool> is_offered_;
  std::vector<std::vector<std::pair<std::string, std::string_view>>> marks_;
};

std::string drawing_key(const Scene& scene) {
  const auto has = [&](Stroke stroke) {
    return std::ranges::count(scene.links, stroke, &Link::stroke) > 0;
  };
  std::vector<std::string> parts;
  if (has(Stroke::kArrow)) parts.emplace_back("An arrow leads from a cause to its effect.");
  if (has(Stroke::kLine)) parts.emplace_back("A line is mutual influence.");
  if (!scene.junctions.empty()) {
    parts.emplace_back(
        "A dot is one hyperedge: its bare strokes act on those that its arrows point to, and "
        "without arrows all act on one another.");
  }
  if (std::ranges::any_of(scene.boxes, &Box::is_undecided)) {
    parts.emplace_back("A dotted edge has an unknown direction.");
  }
  return joined(parts, " ");
}

}  // namespace

std::optional<std::vector<RedirectedEdge>> redirected_edges(const Model& model, VertexId variable) {
  const FitRecord* record = model.fit_record();
  const auto touches = [&](Edge edge) { return edge.first == variable || edge.second == variable; };
  if (record != nullptr && std::ranges::any_of(record->undecided, touches)) return std::nullopt;
  const Hypergraph& graph = model.graph();
  const std::vector<bool> is_set = flags_of(graph, {&variable, 1});
  std::vector<RedirectedEdge> edges;
  for (const HyperedgeId edge : graph.incoming(variable)) {
    edges.push_back({graph.hyperedge(edge), redirect(graph, edge, is_set)});
  }
  return edges;
}

ReportDrawing draw_report(const Report& report, const Progress& progress) {
  const Structure structure = structure_of(report.model);
  const std::size_t count = report.model.variable_count();
  Scene scene = scene_of(structure, /*all_junctions=*/false);
  if (const FitRecord* record = report.model.fit_record()) mark_undecided(scene, record->undecided);
  scene.title.clear();
  scene.has_ids = true;

  std::vector<VertexId> offered;
  offered.reserve(report.interventions.size());
  for (const DoneAndSeen& each : report.interventions) offered.push_back(each.setting.variable);
  ReportDrawing drawing;
  if (count > kMostReportVertices) {
    DrawOptions part{.around = outcome_variables(report.experiment.outcome)};
    part.around.insert(part.around.end(), offered.begin(), offered.end());
    const std::vector<bool> kept = part_to_draw(structure, part);
    crop(scene, kept);
    if (const auto shown = std::ranges::count(kept, true); shown < std::ssize(kept)) {
      drawing.captions.push_back(
          fmt::format("Of {}, the {} next to the outcome or to an intervention on offer are drawn.",
                      counted(count, "variable"), format_count(static_cast<double>(shown))));
    }
  }
  drawing.marks = Restyling(scene, flags_of(report.model.graph(), offered)).objects();
  const auto [svg, reason] = attempt([&] { return to_svg(picture_of({&scene, 1}), progress); });
  if (!svg) return {"", {"The hypergraph is too large to draw here."}, std::move(drawing.marks)};
  drawing.svg = svg->substr(svg->find("<svg"));
  drawing.captions.push_back(drawing_key(scene));
  return drawing;
}

}  // namespace hyperdo::view
