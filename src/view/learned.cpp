#include "hyperdo/view/learned.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "graph/complexes.hpp"
#include "graph/vertex_sets.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

std::span<const Hyperedge> learned_hyperedges(const Learned& learned) {
  if (!learned.structure) return {};
  return learned.structure->statements().hyperedges;
}

std::string share_text(double share) { return fmt::format("{:.2f}", share); }

view::Grid grid_unless_empty(std::vector<view::Column> columns, std::vector<view::Cells> rows) {
  return rows.empty() ? view::Grid() : view::grid_of_rows(std::move(columns), std::move(rows));
}

view::Grid learned_edge_grid(const Learned& learned) {
  const Names& names = learned.pattern.names();
  std::map<std::pair<VertexId, VertexId>, EdgeStability> shares;
  for (const EdgeStability& edge : learned.stability) {
    shares[{edge.pair.first, edge.pair.second}] = edge;
    shares[{edge.pair.second, edge.pair.first}] = {edge.pair, edge.backward, edge.forward,
                                                   edge.undirected};
  }
  std::vector<view::Cells> rows;
  const auto add = [&](std::span<const Edge> edges, std::string_view sign, const char* meaning) {
    for (const auto [first, second] : edges) {
      view::Cells& cells = rows.emplace_back(view::Cells{
          fmt::format("{} {} {}", format_name(names[first]), sign, format_name(names[second])),
          meaning});
      if (learned.resamples == 0) continue;
      const EdgeStability edge = shares.extract({first, second}).mapped();
      shares.erase({second, first});
      for (const double share : {edge.adjacent(), edge.forward, edge.backward, edge.undirected}) {
        cells.push_back(share_text(share));
      }
    }
  };
  add(learned.pattern.arrows(), "->", "directed");
  add(learned.lines, "--", "mutual");
  add(learned.undecided, "--", "undecided");
  std::vector<Edge> near_misses;
  for (const EdgeStability& edge : learned.stability) {
    if (edge.adjacent() < 0.5 || !shares.contains({edge.pair.first, edge.pair.second})) continue;
    near_misses.push_back(edge.pair);
  }
  add(near_misses, "..", "not found");

  std::vector<view::Column> columns{{"edge"}, {"status"}};
  if (learned.resamples > 0) {
    for (const char* title : {"stability", "->", "<-", "--"}) columns.push_back({title, true});
  }
  return grid_unless_empty(std::move(columns), std::move(rows));
}

view::Grid learned_hyperedge_grid(const Learned& learned) {
  const Names& names = learned.pattern.names();
  std::map<std::pair<sets::Set, sets::Set>, double> shares;
  for (const auto& [edge, share] : learned.hyperedge_stability) {
    shares[{edge.tail, edge.head}] = share;
  }
  const auto side = [&](const std::vector<VertexId>& vertices) {
    return view::joined(view::first_words(
        vertices.size(), kAllRows, [&](std::size_t i) { return format_name(names[vertices[i]]); }));
  };
  std::vector<view::Cells> rows;
  for (const auto& [tail, head] : learned_hyperedges(learned)) {
    view::Cells& cells = rows.emplace_back();
    cells.push_back(fmt::format("{}{}=> {}", side(tail), tail.empty() ? "" : " ", side(head)));
    if (learned.resamples == 0) continue;
    cells.push_back(share_text(shares[{sets::sorted(tail), sets::sorted(head)}]));
  }
  std::vector<view::Column> columns{{"hyperedge"}};
  if (learned.resamples > 0) columns.push_back({"stability", true});
  return grid_unless_empty(std::move(columns), std::move(rows));
}

std::vector<VertexId> binned_vertices(const Learned& learned) {
  std::vector<VertexId> binned;
  for (VertexId v; v < learned.cuts.size(); ++v) {
    if (!learned.cuts[v].empty()) binned.push_back(v);
  }
  return binned;
}

std::vector<std::string> learned_notes(const Learned& learned, std::size_t max_rows) {
  constexpr std::array kNouns{"A class of DAGs", "A chain graph", "A hypergraph"};
  const Pattern& pattern = learned.pattern;
  const bool is_dag = learned.kind == StructureKind::kDag;
  std::vector<std::string> notes{fmt::format(
      "{} on {}, with {}, from {} rows.", kNouns[static_cast<std::size_t>(learned.kind)],
      view::counted(pattern.names().size(), "variable"),
      view::counted(pattern.arrows().size() + pattern.undirected().size(), "edge"),
      view::format_count(learned.rows))};
  if (!learned.undecided.empty()) {
    notes.emplace_back(
        is_dag ? "The data do not tell the direction of an undecided edge."
               : "An undecided edge may be an arrow or mutual influence; to declare the latter, "
                 "give 'blocks' or 'mutual'.");
  }
  if (learned.resamples > 0) {
    notes.push_back(
        fmt::format("Stability is the share of {} that have the edge, in any direction.",
                    view::counted(learned.resamples, "resample")));
  }
  if (const std::vector<VertexId> binned = binned_vertices(learned); !binned.empty()) {
    const auto cuts = [&](std::size_t i) {
      return fmt::format("{} at {}", format_name(pattern.names()[binned[i]]),
                         fmt::join(learned.cuts[binned[i]], ", "));
    };
    notes.push_back(fmt::format("Cut into bins: {}.",
                                fmt::join(view::first_words(binned.size(), max_rows, cuts), "; ")));
  }
  for (const std::string& note : learned.notes) notes.push_back(note + '.');
  const auto conflict = [&](std::size_t i) { return "Conflict: " + learned.conflicts[i] + '.'; };
  const std::size_t most = max_rows == kAllRows ? kAllRows : 5;
  for (std::string& line : view::first_words(learned.conflicts.size(), most, conflict)) {
    notes.push_back(std::move(line));
  }
  return notes;
}

std::string rendered_learned(const Learned& learned, std::size_t max_rows,
                             std::string (*render)(const view::Grid&, std::size_t)) {
  const std::string hyperedges =
      learned_hyperedges(learned).empty() ? "" : render(learned_hyperedge_grid(learned), max_rows);
  view::Grid edges = learned_edge_grid(learned);
  edges.notes = learned_notes(learned, max_rows);
  return hyperedges + (hyperedges.empty() ? "" : "\n\n") + render(edges, max_rows);
}

/// They are the arrows of a chain graph's pattern.
std::vector<Edge> arrows_of_complexes(const Learned& learned) {
  if (learned.kind != StructureKind::kChain || !learned.structure) return {};
  const MixedGraph graph = observed_shadow(*learned.structure);
  const std::vector<bool> is_in_complex = complex_arrows(graph, {});
  std::vector<Edge> arrows;
  for (std::size_t edge = 0; edge < graph.edge_count(); ++edge) {
    if (is_in_complex[edge]) arrows.push_back(graph.edge(edge));
  }
  return arrows;
}

}  // namespace

std::string to_text(const Learned& learned, std::size_t max_rows) {
  return rendered_learned(learned, max_rows, view::render_text);
}

std::string to_html(const Learned& learned, std::size_t max_rows) {
  return rendered_learned(learned, max_rows, view::render_html);
}

std::string to_json(const Learned& learned) {
  namespace json = view::json;
  std::vector<std::string> quoted;
  for (const std::string& name : learned.pattern.names().all()) {
    quoted.push_back(json::string(name));
  }
  const auto vertices = [&](const std::vector<VertexId>& list) {
    return json::array(list.size(), [&](std::size_t i) { return quoted[list[i]]; });
  };
  const auto pairs = [&](std::span<const Edge> edges) {
    return json::array(edges.size(), [&](std::size_t i) {
      return vertices({edges[i].first, edges[i].second});
    });
  };
  const auto hyperedge = [&](std::size_t i) {
    const auto& [tail, head] = learned_hyperedges(learned)[i];
    return json::object({{"tail", vertices(tail)}, {"head", vertices(head)}});
  };
  const auto stability = [&](std::size_t i) {
    const EdgeStability& edge = learned.stability[i];
    return json::object({{"first", quoted[edge.pair.first]},
                         {"second", quoted[edge.pair.second]},
                         {"stability", json::number(edge.adjacent())},
                         {"forward", json::number(edge.forward)},
                         {"backward", json::number(edge.backward)},
                         {"undirected", json::number(edge.undirected)}});
  };
  const auto hyperedge_stability = [&](std::size_t i) {
    const auto& [edge, share] = learned.hyperedge_stability[i];
    return json::object({{"tail", vertices(edge.tail)},
                         {"head", vertices(edge.head)},
                         {"stability", json::number(share)}});
  };
  const std::vector<VertexId> binned = binned_vertices(learned);
  const auto cuts = [&](std::size_t i) {
    const std::vector<double>& values = learned.cuts[binned[i]];
    return json::Member(
        learned.pattern.names()[binned[i]],
        json::array(values.size(), [&](std::size_t k) { return json::number(values[k]); }));
  };
  const bool is_chain = learned.kind == StructureKind::kChain;
  return json::object(
      {{"kind", json::string(name_of(learned.kind))},
       {"vertices", json::array(quoted.size(), [&](std::size_t i) { return quoted[i]; })},
       {"arrows", pairs(learned.pattern.arrows())},
       {"undirected", pairs(learned.undecided)},
       {"lines", pairs(learned.lines)},
       {"complex_arrows", is_chain ? pairs(arrows_of_complexes(learned)) : "null"},
       {"hyperedges", json::array(learned_hyperedges(learned).size(), hyperedge)},
       {"rows", json::number(learned.rows)},
       {"score", json::number(learned.score)},
       {"cuts", json::object(binned.size(), cuts)},
       {"resamples", std::to_string(learned.resamples)},
       {"stability", json::array(learned.stability.size(), stability)},
       {"hyperedge_stability",
        json::array(learned.hyperedge_stability.size(), hyperedge_stability)},
       {"conflicts", json::strings(learned.conflicts)},
       {"notes", json::strings(learned.notes)}});
}

}  // namespace hyperdo
