#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/core/error.hpp"
#include "hyperdo/view/ranking.hpp"
#include "io/disk.hpp"
#include "view/svg.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

using view::svg_text;

// In pixels.
constexpr double kChartMargin = 16;
constexpr double kChartLine = 20;
constexpr double kPlotWidth = 380;
constexpr double kNumberWidth = 76;
/// Generous for 12-pixel type, since the reader's font is unknown.
constexpr double kLetterWidth = 7.6;

/// Printable, and cut to about `most` characters.
std::string shortened(std::string_view text, std::size_t most) {
  std::string result;
  for (const char c : printable(text)) {
    const bool starts_character = (static_cast<unsigned char>(c) & 0xC0U) != 0x80U;
    if (starts_character && most-- == 0) return result + "…";
    result += c;
  }
  return result;
}

std::string svg_path(std::string_view steps, std::string_view colour) {
  return fmt::format("<path d=\"{}\" stroke=\"{}\" fill=\"none\"/>\n", steps, colour);
}

/// An axis that holds zero and every bar, with round ticks.
class ChangeAxis {
 public:
  ChangeAxis(std::span<const RankChart::Bar> bars, double left) : left_(left) {
    double least = 0;
    double most = 0;
    for (const RankChart::Bar& bar : bars) {
      for (const double value : {bar.change, bar.lower, bar.upper}) {
        if (!std::isfinite(value)) continue;
        least = std::min(least, value);
        most = std::max(most, value);
      }
    }
    if (most - least < 1e-300) most = 1;
    const double rough = most / 6 - least / 6;
    step_ = std::pow(10, std::floor(std::log10(rough)));
    step_ *= rough > 5 * step_ ? 10 : (rough > 2 * step_ ? 5 : 2);
    first_ = static_cast<int>(std::floor(least / step_));
    last_ = static_cast<int>(std::ceil(most / step_));
  }

  double x(double value) const {
    return left_ + kPlotWidth * (value / step_ - first_) / (last_ - first_);
  }

  std::string rules(double top, double bottom) const {
    std::string svg;
    for (int tick = first_; tick <= last_; ++tick) {
      const double at = x(tick * step_);
      svg += svg_path(fmt::format("M{:.1f} {}V{}", at, top, bottom),
                      tick == 0 ? "#52606d" : "#dde3ea");
      svg += svg_text(at, bottom + 12, R"(text-anchor="middle" fill="#52606d")",
                      fmt::format("{:.3g}", tick * step_));
    }
    return svg;
  }

 private:
  double left_;
  double step_;
  int first_;
  int last_;
};

constexpr std::string_view kRightAligned = R"(text-anchor="end")";

/// All of a row but its label. `y` is its middle, and `right` the end of the plot.
std::string bar_svg(const RankChart::Bar& bar, const ChangeAxis& axis, double y, double right) {
  if (!std::isfinite(bar.change)) {
    return svg_text(right + kNumberWidth, y, kRightAligned, "no number");
  }
  const double from = axis.x(std::min(0.0, bar.change));
  std::string svg = fmt::format(
      "<rect x=\"{:.1f}\" y=\"{}\" width=\"{:.1f}\" height=\"14\" fill=\"{}\"/>\n", from, y - 7,
      axis.x(std::max(0.0, bar.change)) - from, bar.change < 0 ? "#e8a15c" : "#6ea3d8");
  if (std::isfinite(bar.lower) && std::isfinite(bar.upper)) {
    svg += svg_path(
        fmt::format("M{:.1f} {}v8m0 -4H{:.1f}m0 -4v8", axis.x(bar.lower), y - 4, axis.x(bar.upper)),
        "#1f2933");
  }
  svg += svg_text(right + kNumberWidth, y, kRightAligned,
                  bar.change == 0 ? "0" : fmt::format("{:+#.3g}", bar.change));
  if (std::isfinite(bar.first)) {
    svg += svg_text(right + 2 * kNumberWidth, y, kRightAligned,
                    fmt::format("{:.1f}%", 100 * bar.first));
  }
  return svg;
}

}  // namespace

std::string to_svg(const RankChart& chart, std::size_t most_bars) {
  constexpr std::size_t kLongestName = 40;
  constexpr std::size_t kLongestCaption = 120;
  const auto bars = std::span(chart.bars).first(std::min(most_bars, chart.bars.size()));
  const auto width_of = [](const std::string& text) {
    return kLetterWidth * static_cast<double>(view::display_width(text));
  };
  std::vector<std::string> labels;
  double left = 0;
  for (const RankChart::Bar& bar : bars) {
    labels.push_back(fmt::format("{}{} = {}", bar.has_gap ? "† " : "",
                                 shortened(bar.variable, kLongestName),
                                 shortened(bar.state, kLongestName)));
    left = std::max(left, 1.1 * width_of(labels.back()));  // Names are often in capitals.
  }
  left += kChartMargin + 10;
  const double right = left + kPlotWidth;
  const bool has_firsts =
      std::ranges::any_of(bars, [](const RankChart::Bar& bar) { return std::isfinite(bar.first); });

  std::string body;
  double width = right + kNumberWidth * (has_firsts ? 2 : 1);
  double y = kChartMargin + 6;
  const auto add_line = [&](std::string_view text, std::string_view style = R"(fill="#52606d")") {
    const std::string line = shortened(text, kLongestCaption);
    body += svg_text(kChartMargin, y, style, line);
    width = std::max(width, kChartMargin + width_of(line));
    y += kChartLine;
  };
  add_line(chart.title, R"(font-size="13" font-weight="bold")");
  for (const std::string& caption : chart.captions) add_line(caption);

  constexpr std::string_view kHeading = R"(text-anchor="end" font-weight="bold")";
  body += svg_text(right + kNumberWidth, y, kHeading, "change");
  if (has_firsts) body += svg_text(right + 2 * kNumberWidth, y, kHeading, "first");
  const ChangeAxis axis(bars, left);
  const double top = y + kChartLine / 2;
  body += axis.rules(top, top + kChartLine * static_cast<double>(bars.size()));
  for (std::size_t i = 0; i < bars.size(); ++i) {
    y += kChartLine;
    body += svg_text(left - 10, y, kRightAligned, labels[i]) + bar_svg(bars[i], axis, y, right);
  }
  y += 2.25 * kChartLine;
  if (bars.size() < chart.bars.size()) {
    add_line("… and " + view::counted(chart.bars.size() - bars.size(), "more candidate"));
  }
  if (std::ranges::any_of(bars, &RankChart::Bar::has_gap)) {
    add_line("† No data support part of this answer");
  }
  return view::svg_document(width + kChartMargin, y, R"(font-size="12" fill="#1f2933")", body);
}

void save_svg(std::string_view svg, const std::filesystem::path& path, const Progress& progress) {
  if (view::lower_extension(path) != ".svg") {
    throw InputError(fmt::format("cannot write {}: a chart's name ends in .svg", path.string()));
  }
  write_file(path, svg, false, progress);
}

}  // namespace hyperdo
