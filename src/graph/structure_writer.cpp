#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "graph/structure_scanner.hpp"
#include "hyperdo/graph/pattern_text.hpp"

namespace hyperdo {
namespace {

class StructureWriter {
 public:
  explicit StructureWriter(const Statements& said) : said_(said) {}

  std::string write() && {
    edges(said_.arrows, " -> ");
    edges(said_.lines, " -- ");
    for (const auto& [tail, head] : said_.hyperedges) {
      list(tail);
      text_ += tail.empty() ? "=> " : " => ";
      list(head);
      text_ += '\n';
    }
    edges(said_.confounded, " <-> ");
    // Vertices are numbered as the text first mentions them.
    if (is_in_order_) {
      text_ += vertices_from(mentioned_);
    } else {
      text_.insert(0, vertices_from(0));
    }
    for (VertexId vertex; vertex < said_.states.size(); ++vertex) states(vertex);
    for (const NoisyVertex& vertex : said_.noisy) noisy(vertex);
    if (!said_.hidden.empty()) {
      text_ += "hidden ";
      list(said_.hidden);
    }
    if (text_.ends_with('\n')) text_.pop_back();
    return std::move(text_);
  }

 private:
  void mention(VertexId vertex) {
    if (vertex > mentioned_) is_in_order_ = false;
    if (vertex == mentioned_) ++mentioned_;
    text_ += format_name(said_.vertices[vertex]);
  }

  void list(std::span<const VertexId> vertices) {
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      if (i > 0) text_ += ", ";
      mention(vertices[i]);
    }
  }

  void edges(std::span<const Edge> pairs, std::string_view sign) {
    for (const auto& [first, second] : pairs) {
      mention(first);
      text_ += sign;
      mention(second);
      text_ += '\n';
    }
  }

  void states(VertexId vertex) {
    const std::vector<std::string>& labels = said_.states[vertex];
    if (labels.empty()) return;
    mention(vertex);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      text_.append(i == 0 ? ": " : ", ").append(format_name(labels[i]));
    }
    text_ += '\n';
  }

  void noisy(const NoisyVertex& vertex) {
    text_ += "noisy ";
    mention(vertex.effect);
    for (std::size_t i = 0; i < vertex.off.size(); ++i) {
      text_ += i == 0 ? " off " : ", ";
      mention(vertex.off[i].vertex);
      text_.append("=").append(format_name(vertex.off[i].label));
    }
    text_ += '\n';
  }

  std::string vertices_from(std::size_t first) const {
    constexpr std::size_t kPerLine = 10;
    std::string text;
    for (std::size_t i = first; i < said_.vertices.size(); ++i) {
      const bool ends_line = i + 1 == said_.vertices.size() || (i + 1 - first) % kPerLine == 0;
      text.append(format_name(said_.vertices[i])).append(ends_line ? "\n" : ", ");
    }
    return text;
  }

  const Statements& said_;
  std::string text_;
  std::size_t mentioned_ = 0;
  bool is_in_order_ = true;
};

}  // namespace

std::string format_name(std::string_view name) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  const auto is = [&](std::string_view word) { return std::ranges::equal(name, word, {}, lower); };
  const bool is_keyword = is("hidden") || is("noisy") || is("undecided");
  if (is_bare_name(name) && !is_keyword) return std::string(name);
  std::string text = "\"";
  for (const char c : name) {
    if (c == '"' || c == '\\') text += '\\';
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      text += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text + '"';
}

std::string format_structure(const Structure& structure) {
  return StructureWriter(structure.statements()).write();
}

std::string format_pattern(const Pattern& pattern) {
  const Names& names = pattern.names();
  std::string text = "pdag {\n";
  for (const std::string& name : names.all()) text += fmt::format("  {}\n", format_name(name));
  for (const auto& [edges, sign] :
       {std::pair(pattern.arrows(), "->"), {pattern.undirected(), "--"}}) {
    for (const auto [first, second] : edges) {
      text +=
          fmt::format("  {} {} {}\n", format_name(names[first]), sign, format_name(names[second]));
    }
  }
  return text + '}';
}

std::string format_graph(const StructureOrPattern& graph) {
  if (const auto* pattern = std::get_if<Pattern>(&graph)) return format_pattern(*pattern);
  const ClassMember member = member_of(graph);
  std::string text = format_structure(member.structure);
  for (const auto [first, second] : member.undecided) {
    text += fmt::format("\nundecided {} -- {}", format_name(member.names()[first]),
                        format_name(member.names()[second]));
  }
  return text;
}

}  // namespace hyperdo
