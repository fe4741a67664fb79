#include "hyperdo/view/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "hyperdo/infer/hidden.hpp"
#include "view/csv_text.hpp"
#include "view/json.hpp"
#include "view/support.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// What stands before and after a cell.
using Punctuation = std::pair<std::string, std::string>;

/// Writes rows by joining cells. States are spelled once, with their punctuation.
class SampleLines {
 public:
  /// `around(position)` is a column's punctuation, and `spell(state)` the text of a state.
  template <class Around, class Spell>
  SampleLines(const Model& model, std::span<const VertexId> targets, Around around, Spell spell) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      Column& column = columns_.emplace_back(Column{targets[i], around(i)});
      const auto& [before, after] = column.around;
      std::size_t longest =
          model.is_measurement(targets[i]) ? before.size() + kLongestNumber + after.size() : 0;
      for (const std::string& state : model.states(targets[i])) {
        column.cells.push_back(std::string(before).append(spell(state)).append(after));
        longest = std::max(longest, column.cells.back().size());
      }
      longest_row_ += longest;
    }
  }

  /// Valid until the next call.
  std::string_view of(const SampledRows& rows) {
    text_.resize(std::max(text_.size(), rows.size * longest_row_));
    char* end = text_.data();
    for (std::size_t row = 0; row < rows.size; ++row) {
      for (const auto& [variable, around, cells] : columns_) {
        if (!cells.empty()) {
          end = std::ranges::copy(cells[rows.column(variable)[row]], end).out;
          continue;
        }
        end = std::ranges::copy(around.first, end).out;
        end = std::to_chars(end, end + kLongestNumber, rows.measurement(variable)[row]).ptr;
        end = std::ranges::copy(around.second, end).out;
      }
    }
    return {text_.data(), end};
  }

 private:
  /// As in -2.2250738585072014e-308.
  static constexpr std::size_t kLongestNumber = 24;

  struct Column {
    VertexId variable;
    Punctuation around;
    /// None for a measurement.
    std::vector<std::string> cells = {};
  };

  std::vector<Column> columns_;
  std::size_t longest_row_ = 0;
  std::string text_;
};

SampleSummary sample_for(const Model& model, const SampleRequest& request,
                         const std::function<void(const SampledRows&)>& take) {
  return sample(model, request.targets, request.rows, request.conditions, request.options, take);
}

}  // namespace

SampleSummary sample_as_csv(const Model& model, const SampleRequest& request,
                            const LineSink& write) {
  std::vector<std::string> header;
  for (const VertexId target : request.targets) {
    require_known(model, target);
    header.push_back(view::csv_text(model.name(target)));
  }
  const auto around = [&](std::size_t i) {
    return Punctuation("", i + 1 < header.size() ? "," : "\n");
  };
  SampleLines lines(model, request.targets, around, view::csv_text);
  // Nothing is written until the request has proved sound.
  const auto write_header = [&] {
    if (!header.empty()) write(view::joined(std::exchange(header, {}), ","));
  };
  const SampleSummary summary = sample_for(model, request, [&](const SampledRows& rows) {
    write_header();
    const std::string_view text = lines.of(rows);
    write(text.substr(0, text.size() - 1));
  });
  write_header();
  return summary;
}

SampleSummary sample_as_json(const Model& model, const SampleRequest& request,
                             const LineSink& write) {
  const std::vector<VertexId>& targets = request.targets;
  for (const VertexId target : targets) require_known(model, target);
  const auto around = [&](std::size_t i) {
    return Punctuation(
        fmt::format("{}{}: ", i == 0 ? "{" : "", view::json::string(model.name(targets[i]))),
        i + 1 < targets.size() ? ", " : "},\n");
  };
  SampleLines lines(model, targets, around, view::json::string);
  constexpr std::string_view kOpening = R"({"sample": [)";
  std::size_t written = 0;
  const SampleSummary summary = sample_for(model, request, [&](const SampledRows& rows) {
    if (written == 0) write(kOpening);
    written += rows.size;
    const std::string_view text = lines.of(rows);
    write(text.substr(0, text.size() - (written < request.rows ? 1 : 2)));
  });
  write(fmt::format("{}], {}", written == 0 ? kOpening : "", to_json(summary).substr(1)));
  return summary;
}

SampleSummary save_sample(const Model& model, const SampleRequest& request,
                          const std::filesystem::path& path) {
  SampleSummary summary;
  view::save_lines(
      path, [&](const LineSink& write) { summary = sample_as_csv(model, request, write); },
      request.options.query.progress);
  return summary;
}

std::vector<std::string> notices(const Engine& engine, const SampleRequest& request) {
  std::vector<std::string> found = view::support_notes(
      {named_gaps(engine, request.targets, request.conditions, {}, request.options.query)});
  const auto hidden = hidden_in_query(engine.model(), request.targets, request.conditions);
  if (const auto notice = label_notice(engine.model(), hidden)) found.push_back(*notice);
  return found;
}

std::string to_text(const SampleSummary& summary) {
  const std::string rows = view::counted(summary.rows, "row");
  if (summary.is_exact()) return rows + ", exact and independent";
  return fmt::format(
      "{}, approximate: {} by Gibbs sampling, after {} of burn-in{} (largest R-hat {:.3f})", rows,
      view::counted(summary.gibbs_variables, "variable"), view::counted(summary.burn_in, "sweep"),
      summary.spacing == 0 ? " for each row" : fmt::format(" and {} sweeps apart", summary.spacing),
      summary.r_hat);
}

std::string to_json(const SampleSummary& summary) {
  namespace json = view::json;
  std::vector<json::Member> members{
      {"rows", std::to_string(summary.rows)},
      {"sampler", json::string(summary.is_exact() ? "exact" : "gibbs")}};
  if (!summary.is_exact()) {
    members.insert(members.end(), {{"gibbs_variables", std::to_string(summary.gibbs_variables)},
                                   {"burn_in", std::to_string(summary.burn_in)},
                                   {"spacing", std::to_string(summary.spacing)},
                                   {"r_hat", json::number(summary.r_hat)}});
  }
  return json::object(members);
}

}  // namespace hyperdo
