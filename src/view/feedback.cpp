#include "hyperdo/view/feedback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/support.hpp"
#include "view/svg.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// Okabe and Ito's colours, which the colour-blind can tell apart, with grey for their yellow.
constexpr std::array kSeriesColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                    "#e69f00", "#56b4e9", "#000000", "#888888"};

/// The mean of some entries of a row of shares.
struct ShareSeries {
  std::string label;
  std::vector<std::size_t> entries;

  double in(std::span<const double> row) const {
    double sum = 0;
    for (const std::size_t entry : entries) sum += row[entry];
    return sum / static_cast<double>(entries.size());
  }
};

std::vector<ShareSeries> series_of(const Model& model, const Feedback& process) {
  const bool averages = process.starts.back() - process.members.size() > kSeriesColours.size();
  std::vector<ShareSeries> series;
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < process.members.size(); ++i) {
    const auto states = model.states(process.members[i]);
    for (std::size_t k = 1; k < states.size(); ++k) {
      const std::string label = averages ? "mean share of " + states[k]
                                         : model.name(process.members[i]) + "=" + states[k];
      const auto [found, is_new] = positions.try_emplace(label, series.size());
      if (is_new) series.push_back({label, {}});
      series[found->second].entries.push_back(process.starts[i] + k);
    }
  }
  series.resize(std::min(series.size(), kSeriesColours.size()));
  return series;
}

std::span<const double> shares_at(const Feedback& process, std::size_t step) {
  return std::span(process.shares).subspan(step * process.starts.back(), process.starts.back());
}

/// A share's variance is at most a quarter.
double largest_share_error(const Feedback& process) { return 0.5 / std::sqrt(process.runs); }

std::string plot_text(double x, double baseline, std::string_view anchor, std::string_view text) {
  return view::svg_text(x, baseline - 4, fmt::format(R"(text-anchor="{}")", anchor),
                        printable(text));
}

/// Draws in the units of the data: steps across, and shares up.
class FeedbackPlot {
 public:
  static constexpr double kLeft = 60;
  static constexpr double kRight = 560;
  static constexpr double kTop = 36;
  static constexpr double kBottom = 316;

  explicit FeedbackPlot(std::size_t steps) : steps_(steps) {}

  double x(std::size_t step) const {
    return kLeft + (kRight - kLeft) * static_cast<double>(step) / static_cast<double>(steps_);
  }
  static double y(double share) { return kBottom - (kBottom - kTop) * share; }

  static std::string line(double x1, double y1, double x2, double y2, std::string_view colour,
                          std::string_view style = "") {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" {}/>)"
                       "\n",
                       x1, y1, x2, y2, colour, style);
  }

  std::string axes(std::size_t runs) const {
    std::string svg;
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      svg += line(kLeft, y(share), kRight, y(share), "#e4e4e4");
      svg += plot_text(kLeft - 8, y(share) + 4, "end", fmt::format("{}", share));
    }
    std::size_t tick = 1;
    for (int i = 0; steps_ / tick > 8; ++i) tick = i % 3 == 1 ? tick * 5 / 2 : tick * 2;
    for (std::size_t step = 0; step <= steps_; step += tick) {
      svg += plot_text(x(step), kBottom + 18, "middle", std::to_string(step));
    }
    svg += plot_text((kLeft + kRight) / 2, kBottom + 38, "middle", "step");
    return svg + R"svg(<g transform="rotate(-90)">)svg" +
           plot_text(-y(0.5), 16, "middle", "share of " + view::counted(runs, "run")) + "</g>\n";
  }

 private:
  std::size_t steps_;
};

constexpr std::string_view kDashed = R"(stroke-dasharray="5 4")";
constexpr std::string_view kThick = R"(stroke-width="2")";

std::string series_svg(const FeedbackPlot& plot, const Feedback& process, const ShareSeries& series,
                       std::string_view colour) {
  std::string svg;
  const auto level = [&](const Equilibrium& equilibrium, std::size_t from, std::size_t to) {
    if (equilibrium.probabilities.empty() || from == to) return;
    const double y = FeedbackPlot::y(series.in(equilibrium.probabilities));
    svg += FeedbackPlot::line(plot.x(from), y, plot.x(to), y, colour, kDashed);
  };
  const std::size_t last_before = process.at > 0 ? process.at - 1 : process.steps;
  level(process.before, 0, last_before);
  level(process.after, last_before, process.steps);
  svg += fmt::format(R"(<polyline fill="none" stroke="{}" {} points=")", colour, kThick);
  for (std::size_t step = 0; step <= process.steps; ++step) {
    svg += fmt::format("{:.1f},{:.1f} ", plot.x(step),
                       FeedbackPlot::y(series.in(shares_at(process, step))));
  }
  return svg + "\"/>\n";
}

/// {"member": {"state": value(entry)}}
template <class Value>
std::string by_member_and_state(const Model& model, const Feedback& process, Value value) {
  namespace json = view::json;
  return json::object(process.members.size(), [&](std::size_t i) {
    const auto states = model.states(process.members[i]);
    const auto state = [&](std::size_t k) {
      return json::Member(states[k], value(process.starts[i] + k));
    };
    return json::Member(model.name(process.members[i]), json::object(states.size(), state));
  });
}

}  // namespace

std::string to_text(const Model& model, const Feedback& process, std::size_t max_rows) {
  const std::vector<ShareSeries> series = series_of(model, process);
  view::Grid grid{{{"step", true}}};
  for (const ShareSeries& one : series) grid.columns.push_back({one.label, true});
  std::vector<std::pair<std::string, std::span<const double>>> rows;
  const auto add_equilibrium = [&](const Equilibrium& equilibrium, std::string_view when) {
    if (!equilibrium.probabilities.empty())
      rows.emplace_back("equilibrium", equilibrium.probabilities);
    if (!equilibrium.caveat.empty()) {
      grid.notes.push_back(fmt::format("The equilibrium{} is {}", when, equilibrium.caveat));
    }
  };
  grid.notes.push_back(fmt::format("Shares of {}, with standard errors up to {:.2g}",
                                   view::counted(process.runs, "run"),
                                   largest_share_error(process)));
  if (process.at > 0)
    grid.notes.push_back(fmt::format("From step {}: {}", process.at, process.intervention));
  for (std::size_t step = 0; step <= process.steps; ++step) {
    rows.emplace_back(std::to_string(step), shares_at(process, step));
    if (step + 1 == process.at) add_equilibrium(process.before, " before that");
  }
  add_equilibrium(process.at > 0 ? process.after : process.before,
                  process.at > 0 ? " after that" : "");
  grid.row_count = rows.size();
  grid.row = [&](std::size_t row) {
    view::Cells cells{rows[row].first};
    for (const ShareSeries& one : series)
      cells.push_back(fmt::format("{:.3f}", one.in(rows[row].second)));
    return cells;
  };
  return view::render_text(grid, max_rows);
}

std::string to_json(const Model& model, const Feedback& process) {
  namespace json = view::json;
  const std::size_t length = process.steps + 1;
  const std::size_t width = process.members.size();
  const auto over_steps = [&](std::size_t entry) {
    return json::array(
        length, [&](std::size_t step) { return json::number(shares_at(process, step)[entry]); });
  };
  const auto equilibrium = [&](const Equilibrium& one) {
    const auto number = [&](std::size_t entry) { return json::number(one.probabilities[entry]); };
    return json::object(
        {{"marginals",
          one.probabilities.empty() ? "null" : by_member_and_state(model, process, number)},
         {"caveat", one.caveat.empty() ? "null" : json::string(one.caveat)}});
  };
  const auto path = [&](std::size_t run) {
    return json::object(width, [&](std::size_t i) {
      const auto state = [&](std::size_t step) {
        return json::string(
            model.states(process.members[i])[process.paths[(run * length + step) * width + i]]);
      };
      return json::Member(model.name(process.members[i]), json::array(length, state));
    });
  };
  const bool switches = process.at > 0;
  return json::object({{"runs", std::to_string(process.runs)},
                       {"largest_standard_error", json::number(largest_share_error(process))},
                       {"at", switches ? std::to_string(process.at) : "null"},
                       {"before", equilibrium(process.before)},
                       {"after", switches ? equilibrium(process.after) : "null"},
                       {"shares", by_member_and_state(model, process, over_steps)},
                       {"paths", json::array(process.paths.size() / length / width, path)}});
}

std::string to_svg(const Model& model, const Feedback& process) {
  constexpr double kKey = FeedbackPlot::kRight + 20;
  constexpr double kLetter = 7.5;
  const FeedbackPlot plot(process.steps);
  std::string body = plot.axes(process.runs);
  double width = kKey;
  const auto add_text = [&](double x, double y, std::string_view text) {
    body += plot_text(x, y, "start", text);
    width = std::max(width,
                     x + 10 + kLetter * static_cast<double>(view::display_width(printable(text))));
  };
  if (process.at > 0) {
    const double x = plot.x(process.at - 1);
    body += FeedbackPlot::line(x, FeedbackPlot::kTop - 24, x, FeedbackPlot::kBottom, "#555555");
    add_text(x + 6, FeedbackPlot::kTop - 12, process.intervention);
  }
  double key_y = FeedbackPlot::kTop;
  const auto add_key = [&](std::string_view colour, std::string_view style,
                           std::string_view label) {
    body += FeedbackPlot::line(kKey, key_y, kKey + 23, key_y, colour, style);
    add_text(kKey + 30, key_y + 4, label);
    key_y += 20;
  };
  const std::vector<ShareSeries> series = series_of(model, process);
  for (std::size_t i = 0; i < series.size(); ++i) {
    body += series_svg(plot, process, series[i], kSeriesColours[i]);
    add_key(kSeriesColours[i], kThick, series[i].label);
  }
  if (!process.before.probabilities.empty() || !process.after.probabilities.empty()) {
    const bool is_exact = process.before.caveat.empty() && process.after.caveat.empty();
    add_key("#555555", kDashed, is_exact ? "equilibrium" : "equilibrium (sampled)");
  }
  return view::svg_document(width, FeedbackPlot::kBottom + 50, R"(font-size="13")", body);
}

std::vector<std::string> notices(const Engine& engine, const Feedback& process,
                                 const QueryOptions& options) {
  std::vector<std::string> lines;
  for (const Equilibrium* equilibrium : {&process.before, &process.after}) {
    if (equilibrium == &process.after && process.at == 0) break;
    for (const std::string& line : view::support_notes(
             {named_gaps(engine, process.members, equilibrium->conditions, {}, options)})) {
      if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
  }
  return lines;
}

}  // namespace hyperdo
