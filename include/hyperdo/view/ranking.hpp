#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/analysis/rank_support.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// A ranking, or the best set, with all that its views need.
template <class Result>
struct Ranked {
  Model model;
  RankQuestion question;
  Result result;
  RankSupport support = {};
};

/// What a measurement is set to, or shifted by; NaN for a category.
double candidate_value(const Model& model, const RankQuestion& question, const Setting& candidate);
/// That to six digits, or a category's state.
std::string candidate_label(const Model& model, const RankQuestion& question,
                            const Setting& candidate);

std::string to_text(const Ranked<Ranking>& ranked, std::size_t max_rows = kAllRows);
std::string to_html(const Ranked<Ranking>& ranked, std::size_t max_rows = kAllRows);
std::string to_json(const Ranked<Ranking>& ranked);

std::string to_text(const Ranked<BestSet>& ranked);
std::string to_html(const Ranked<BestSet>& ranked);
std::string to_json(const Ranked<BestSet>& ranked);

/// What the numbers alone do not say: why some are missing, and where no data support them.
std::vector<std::string> notices(const Ranked<Ranking>& ranked);

/// A bar for each candidate's change. All text is raw, and a number that is absent is NaN.
struct RankChart {
  struct Bar {
    std::string variable;
    std::string state;
    double change;
    double lower;
    double upper;
    double first;
    bool has_gap;
  };

  std::string title;
  /// Lines beneath the title.
  std::vector<std::string> captions = {};
  std::vector<Bar> bars = {};
};

inline constexpr std::size_t kUsualChartBars = 25;

/// The title and the captions alone.
RankChart empty_chart(const Ranked<Ranking>& ranked);
RankChart chart_of(const Ranked<Ranking>& ranked);

/// The first `most_bars` bars, and how many are left out. It needs no Graphviz.
std::string to_svg(const RankChart& chart, std::size_t most_bars = kUsualChartBars);

/// Writes a .svg file, whole or not at all.
void save_svg(std::string_view svg, const std::filesystem::path& path,
              const Progress& progress = {});

}  // namespace hyperdo
