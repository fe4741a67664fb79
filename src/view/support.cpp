#include "view/support.hpp"

#include <fmt/core.h>

#include "hyperdo/view/text.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

std::string gap_note(const NamedGap& gap) {
  constexpr std::size_t kMostNames = 10;
  const auto member = [&](std::size_t i) { return symbol(gap.variables[i]); };
  const auto parent = [&](std::size_t i) {
    return symbol(gap.example[i].first) + "=" + symbol(gap.example[i].second);
  };
  const std::string row = gap.row ? fmt::format("row {}: ", *gap.row + 1) : "";
  const std::string members = joined(first_words(gap.variables.size(), kMostNames, member));
  if (gap.example.empty()) {
    return fmt::format("  {}{}, missing or intervened on in every row", row, members);
  }
  if (gap.example.size() == 1 && gap.variables == std::vector{gap.example[0].first}) {
    return fmt::format("  {}the evidence {}, which no row shows", row, parent(0));
  }
  return fmt::format("  {}{} given states such as {} (probability {} here)", row, members,
                     joined(first_words(gap.example.size(), kMostNames, parent)),
                     format_probability(gap.probability));
}

std::string gap_json(const NamedGap& gap) {
  const auto parent = [&](std::size_t i) {
    return json::Member(gap.example[i].first, json::string(gap.example[i].second));
  };
  std::vector<json::Member> members{{"variables", json::strings(gap.variables)},
                                    {"probability", json::number(gap.probability)},
                                    {"example", json::object(gap.example.size(), parent)}};
  if (gap.row) members.emplace_back("row", std::to_string(*gap.row));
  return json::object(members);
}

}  // namespace

std::vector<std::string> support_notes(const Support& support, bool are_widened,
                                       std::string_view method) {
  constexpr std::size_t kMostGaps = 5;
  std::vector<std::string> notes;
  if (support.intervals) {
    notes.push_back(fmt::format("Intervals: {:.6g}% {}, from {}", 100 * support.intervals->level,
                                method, counted(support.intervals->resamples, "resample")));
  }
  if (!support.gaps) {
    notes.emplace_back(
        "Whether data support this answer was not checked, since that needs more than the memory "
        "limit");
  } else if (const std::vector<NamedGap>& gaps = *support.gaps; !gaps.empty()) {
    notes.emplace_back(
        "No data support part of this answer. It rests on the prior or on extrapolation for:");
    for (std::size_t i = 0; i < gaps.size() && i < kMostGaps; ++i) {
      notes.push_back(gap_note(gaps[i]));
    }
    if (gaps.size() > kMostGaps) {
      notes.push_back("  ... and " + counted(gaps.size() - kMostGaps, "more gap"));
    }
    if (support.intervals) {
      notes.emplace_back(are_widened
                             ? "The intervals are widened by as much as the data leave open."
                             : "The intervals do not reflect that.");
    }
  }
  return notes;
}

std::string gaps_json(const Gaps& gaps) {
  if (!gaps) return "null";
  const std::vector<NamedGap>& list = *gaps;
  return json::array(list.size(), [&](std::size_t i) { return gap_json(list[i]); });
}

}  // namespace hyperdo::view
