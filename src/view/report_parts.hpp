#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/analysis/report.hpp"
#include "hyperdo/view/ranking.hpp"

/// The parts of a report's page and JSON. Text is raw unless a comment says otherwise.
namespace hyperdo::view {

/// report.css and report.js, which the build embeds.
extern const std::string_view kReportStyle;
extern const std::string_view kReportScript;

/// The report has a ranking.
Ranked<Ranking> ranked_of(const Report& report);

/// With a capital, if it starts with a word, and a full stop.
std::string as_sentence(std::string text);

/// To the third significant digit of `scale`, though only zero prints as zero.
std::string format_on_scale(double value, double scale);
/// A value of the outcome, or with a sign a change in it.
std::string format_outcome(const Report& report, double value, bool has_sign = false);

/// The main findings, and which defaults were taken, as sentences.
std::vector<std::string> report_findings(const Report& report);
std::vector<std::string> report_defaults(const Report& report);
/// Empty unless interventions were left out.
std::string report_omission(const Report& report);

struct Assumption {
  /// For programs.
  std::string_view key;
  std::string_view heading;
  std::string text;
};

std::vector<Assumption> assumptions_of(const Report& report);

/// What setting a variable does to one hyperedge. `after` has no head if it is dropped.
struct RedirectedEdge {
  Hyperedge before;
  Hyperedge after;
};

/// Those with the variable in their head. Absent if it has an undecided edge.
std::optional<std::vector<RedirectedEdge>> redirected_edges(const Model& model, VertexId variable);

/// One layout, and how each intervention restyles it.
struct ReportDrawing {
  /// An <svg> element, or nothing if the picture is too large.
  std::string svg;
  std::vector<std::string> captions;
  /// For each variable, a JSON object from the ids of elements to the classes that they gain.
  std::vector<std::string> marks;
};

ReportDrawing draw_report(const Report& report, const Progress& progress);

/// The JSON that report.js shows, in which every number is already text.
std::string explorer_json(const Report& report, const ReportDrawing& drawing);

}  // namespace hyperdo::view
