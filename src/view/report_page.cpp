#include <fmt/core.h>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/view/data_report.hpp"
#include "hyperdo/view/effect.hpp"
#include "hyperdo/view/fit.hpp"
#include "hyperdo/view/report.hpp"
#include "io/disk.hpp"
#include "view/grid.hpp"
#include "view/report_parts.hpp"
#include "view/svg.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

using view::escaped_html;

constexpr std::size_t kPageRows = 12;
constexpr std::size_t kPageBars = 20;
constexpr std::size_t kPageRankedRows = 100;

/// The policy makes the browser itself refuse any request.
constexpr std::string_view kPageFrame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}</main>
<script type="application/json" id="content">{content}</script>
<script>
{script}</script>
</body>
</html>
)";

constexpr std::string_view kExplorerFrame = R"(<div class="controls" id="controls" hidden>
<label>Set the variable <select id="variable"><option value="">(none)</option></select></label>
<label>to <select id="state"></select></label>
</div>
<noscript><p class="reason">Choosing an intervention needs JavaScript.</p></noscript>
{omission}<p id="summary" aria-live="polite"></p>
<div class="explorer">
<figure>
<div class="scroll" id="graph" role="img" aria-label="The hypergraph">{svg}</div>
<svg class="markers" aria-hidden="true"><defs>
<marker id="head" markerUnits="userSpaceOnUse" markerWidth="11" markerHeight="9" refX="10" refY="4.5" orient="auto-start-reverse"><path d="M0 0L11 4.5L0 9z"/></marker>
<marker id="stub" markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="2.2" refY="1.1" orient="auto"><path d="M0 0H9V2.2H0z"/></marker>
</defs></svg>
<figcaption>{captions}<p id="key" hidden><span class="key set">set</span> <span class="key done">moves if it is done</span> <span class="key seen">moves only if it is seen</span></p><p id="redirection"></p></figcaption>
</figure>
<div class="marginals">
<div id="notes"></div>
<div class="scroll"><table id="marginals"></table></div>
<p class="note"><span id="rest"></span> <button id="more" type="button" hidden>Show all</button></p>
</div>
</div>
)";

std::string paragraph(std::string_view style, std::string_view text) {
  if (text.empty()) return "";
  return fmt::format("<p class=\"{}\">{}</p>\n", style, escaped_html(text));
}

std::string reason_paragraph(const std::string& reason) {
  return paragraph("reason", view::as_sentence(reason));
}

/// `id` and `heading` are ours, and `body` is markup.
std::string page_section(std::string_view id, std::string_view heading, std::string_view body) {
  return fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", id, heading, body);
}

std::string page_tables(std::string_view html) {
  return fmt::format("<div class=\"tables\">{}</div>\n", html);
}

std::string page_header(const Report& report, std::string_view title) {
  const Model& model = report.model;
  std::string facts = view::counted(model.variable_count(), "variable") + " · " +
                      view::counted(model.graph().hyperedge_count(), "hyperedge");
  if (const FitRecord* record = model.fit_record()) {
    facts += fmt::format(" · fitted to {} rows", view::format_count(record->rows));
  }
  std::string findings;
  for (const std::string& finding : view::report_findings(report)) {
    findings += "<li>" + escaped_html(finding) + "</li>\n";
  }
  return fmt::format("<header>\n<h1>{}</h1>\n{}<ul class=\"findings\">\n{}</ul>\n{}</header>\n",
                     escaped_html(title), paragraph("facts", facts), findings,
                     paragraph("note", view::joined(view::report_defaults(report), " ") +
                                           " All of this rests on the assumptions at the end."));
}

std::string explorer_section(const Report& report, const view::ReportDrawing& drawing) {
  const std::string frame = fmt::format(
      kExplorerFrame, fmt::arg("omission", paragraph("note", view::report_omission(report))),
      fmt::arg("svg", drawing.svg),
      fmt::arg("captions", paragraph("legend", view::joined(drawing.captions, " "))));
  return page_section("model", "The model, and what an intervention does to it", frame);
}

std::string effect_section(const Report& report) {
  std::string body = reason_paragraph(report.effect.reason);
  if (report.effect.result) {
    body = paragraph("lead",
                     "The causal figures are what the outcome would be if the treatment were set "
                     "for everyone. The observed ones are what it is among those who happen to "
                     "have that treatment.") +
           page_tables(to_html(*report.effect.result, kPageRows));
  }
  return page_section("effect", "Seeing against doing", body);
}

/// Drops the candidates that change nothing, in the fit or in any resample, and returns how many.
std::size_t drop_idle_candidates(Ranked<Ranking>& ranked) {
  std::vector<CandidateOutcome>& rows = ranked.result.rows;
  std::vector<Spread>& spreads = ranked.support.spreads;
  std::vector<double>& gaps = ranked.support.gap_probabilities;
  const std::size_t count = rows.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_steady =
        spreads.empty() || (spreads[i].change_lower == 0 && spreads[i].change_upper == 0);
    if (ranked.result.change(i) == 0 && is_steady && (gaps.empty() || gaps[i] == 0)) continue;
    std::swap(rows[kept], rows[i]);
    if (!spreads.empty()) spreads[kept] = spreads[i];
    if (!gaps.empty()) gaps[kept] = gaps[i];
    ++kept;
  }
  if (kept == 0) return 0;
  rows.resize(kept);
  return count - kept;
}

std::string ranking_section(const Report& report) {
  std::string body = reason_paragraph(report.ranked.reason);
  if (report.ranked.result) {
    Ranked<Ranking> ranked = view::ranked_of(report);
    const std::size_t idle = drop_idle_candidates(ranked);
    const bool is_open = ranked.result.rows.size() <= kPageRows || !notices(ranked).empty();
    body = fmt::format(
        "<div class=\"chart\" role=\"img\" aria-label=\"A chart of the table "
        "below\">{}</div>"
        "\n<details{}><summary>The ranking as a table</summary>\n{}</details>\n",
        to_svg(chart_of(ranked), kPageBars), is_open ? " open" : "",
        page_tables(to_html(ranked, is_open ? kPageBars : kPageRankedRows)));
    if (idle > 0) {
      body += paragraph("note", fmt::format("Left out, as the outcome stays as it is: {}.",
                                            view::counted(idle, "intervention")));
    }
  }
  return page_section("ranking", "Where to intervene", body);
}

std::string fit_section(const Report& report) {
  const Model& model = report.model;
  std::string body = model.fit_record() != nullptr
                         ? page_tables(to_html(FitSummary{model}, kPageRows))
                         : paragraph("note", "The model has no record of a fit to data.");
  body += "<h3>Implied independences</h3>\n";
  body += report.checks.result ? page_tables(to_html(*report.checks.result, kPageRows))
                               : paragraph("note", view::as_sentence(report.checks.reason));
  return page_section("fit", "Fit and checks", body);
}

std::string assumption_section(const Report& report) {
  std::string items;
  for (const auto& [key, heading, text] : view::assumptions_of(report)) {
    items += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", heading, escaped_html(text));
  }
  return page_section("assumptions", "Assumptions", "<dl>\n" + items + "</dl>\n");
}

/// JSON has '<' only within strings, and without it nothing can end the <script> that holds it.
std::string inert_json(std::string_view json) {
  std::string result;
  for (const char c : json) result += c == '<' ? R"(\u003c)" : std::string_view(&c, 1);
  return result;
}

}  // namespace

std::string to_html(const Report& report, const Progress& progress) {
  const view::ReportDrawing drawing = view::draw_report(report, progress);
  const std::string title = report.title.empty() ? "Causal report" : report.title;
  const std::string body = page_header(report, title) + explorer_section(report, drawing) +
                           effect_section(report) + ranking_section(report) + fit_section(report) +
                           assumption_section(report) + "<footer>Made with hyperdo</footer>\n";
  return fmt::format(kPageFrame, fmt::arg("title", view::escaped_markup(printable(title))),
                     fmt::arg("style", view::kReportStyle), fmt::arg("body", body),
                     fmt::arg("content", inert_json(view::explorer_json(report, drawing))),
                     fmt::arg("script", view::kReportScript));
}

void require_page_name(const std::filesystem::path& path) {
  if (const std::string extension = view::lower_extension(path);
      extension != ".html" && extension != ".htm") {
    throw InputError(fmt::format("cannot write {}: a page's name ends in .html", path.string()));
  }
}

void save_page(std::string_view html, const std::filesystem::path& path, const Progress& progress) {
  require_page_name(path);
  write_file(path, html, false, progress);
}

}  // namespace hyperdo
