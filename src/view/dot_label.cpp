#include "view/dot_label.hpp"

#include <fmt/core.h>

#include <cmath>

#include "hyperdo/view/text.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

/// Graphviz cannot read a run of 16,384 bytes.
constexpr std::size_t kMostLabelCharacters = 200;
constexpr int kBarPoints = 48;

std::string bar_part(long points, std::string_view colour) {
  if (points == 0) return "";
  return fmt::format(R"(<td width="{}" height="8" fixedsize="true" bgcolor="{}"></td>)", points,
                     colour);
}

std::string bar_row(const Bar& bar) {
  const long filled = std::lround(bar.probability * kBarPoints);
  return fmt::format(
      R"(<tr><td align="right"><font point-size="10">{}</font></td><td width="{}">)"
      R"(<table border="0" cellspacing="0" cellpadding="0" width="{}" height="8" fixedsize="true">)"
      R"(<tr>{}{}</tr></table></td><td align="right"><font point-size="10">{}</font></td></tr>)",
      dot_text(bar.state), kBarPoints + 6, kBarPoints, bar_part(filled, "#2b6cb0"),
      bar_part(kBarPoints - filled, "#dde3ea"), dot_text(percentage(bar.probability)));
}

std::string box_label(const Box& box) {
  if (box.notes.empty() && box.bars.empty() && box.moments.empty()) return dot_text(box.name);
  const auto wide_row = [&](const std::string& content) {
    return fmt::format(R"(<tr><td colspan="{}">{}</td></tr>)", box.bars.empty() ? 1 : 3, content);
  };
  std::string rows = wide_row(dot_text(box.name));
  for (const std::string& note : box.notes) {
    rows += wide_row(R"(<font point-size="10"><i>)" + dot_text(note) + "</i></font>");
  }
  if (!box.moments.empty()) {
    rows +=
        wide_row(R"(<font point-size="11" color="#1d4f8c">)" + dot_text(box.moments) + "</font>");
  }
  for (const Bar& bar : box.bars) rows += bar_row(bar);
  return R"(<table border="0" cellspacing="0" cellpadding="1">)" + rows + "</table>";
}

}  // namespace

std::string dot_text(std::string_view text) {
  std::string result;
  std::size_t characters = 0;
  for (const char c : printable(text)) {
    const bool starts_character = (static_cast<unsigned char>(c) & 0xC0U) != 0x80U;
    if (starts_character && ++characters > kMostLabelCharacters) return result + "…";
    if (c == '\\') {
      result += R"(\\)";  // Even in these labels, \N would be the node's id.
    } else if (std::string_view("&<>\"[]").find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", int{c});
    } else {
      result += c;
    }
  }
  return result;
}

std::string dot_attributes(const Box& box) {
  std::string attributes = "label=<" + box_label(box) + ">";
  if (box.is_intervened) {
    attributes += R"(, peripheries=2, color="#b4500f", fillcolor="#fff1e0")";
  } else if (box.is_observed) {
    attributes += R"(, penwidth=2.2, color="#1f2933", fillcolor="#c9d3df")";
  }
  if (box.is_intervened || box.is_hidden) {
    attributes += fmt::format(R"(, style="filled{}{}")", box.is_intervened ? "" : ",rounded",
                              box.is_hidden ? ",dashed" : "");
  }
  return attributes;
}

}  // namespace hyperdo::view
