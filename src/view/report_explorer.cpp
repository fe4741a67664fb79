#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "view/json.hpp"
#include "view/report_parts.hpp"
#include "view/support.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

std::string shown_json(std::string_view text) { return json::string(printable(text)); }

std::string shown_list(std::span<const std::string> texts) {
  return json::array(texts.size(), [&](std::size_t i) { return shown_json(texts[i]); });
}

std::vector<std::string> redirection_notes(const Model& model, VertexId variable) {
  constexpr std::size_t kMostEdges = 6;
  auto edges = redirected_edges(model, variable);
  if (!edges) return {"Its dotted edges stay as they are, since their directions are unknown."};
  std::erase_if(*edges, [](const RedirectedEdge& edge) {
    return edge.before.tail.size() + edge.before.head.size() == 1;
  });
  if (edges->empty()) return {"Nothing acts on it, so no edge changes."};
  const Names& names = model.graph().names();
  return first_words(edges->size(), kMostEdges, [&](std::size_t i) {
    const auto& [before, after] = (*edges)[i];
    return after.head.empty()
               ? fmt::format("({}) is dropped.", describe(names, before))
               : fmt::format("({}) becomes ({}).", describe(names, before), describe(names, after));
  });
}

class ExplorerWriter {
 public:
  explicit ExplorerWriter(const Report& report)
      : report_(report),
        model_(report.model),
        counted_(outcome_variables(report.experiment.outcome)),
        usual_(model_.variable_count()) {
    for (const auto& [variable, numbers] : report.baseline.marginals) {
      usual_[variable] = cells(variable, numbers);
    }
  }

  /// Its name, the labels of its numbers, and those numbers with nothing done.
  std::string variable_json(VertexId variable) const {
    const std::vector<std::string> moments{"mean", "sd"};
    const bool is_measured = model_.is_measurement(variable);
    return json::object({{"name", shown_json(model_.name(variable))},
                         {"labels", shown_list(is_measured ? moments : model_.states(variable))},
                         {"usual", json::string(usual_[variable])}});
  }

  /// The page before a choice: every variable, with the outcome's first.
  std::string baseline_json() const {
    std::vector<VertexId> order;
    order.reserve(report_.baseline.marginals.size());
    for (const auto& each : report_.baseline.marginals) order.push_back(each.variable);
    std::ranges::stable_partition(order, [&](VertexId v) { return is_counted(v); });
    std::vector<std::string> notes;
    add_notes(notes, "", report_.baseline);
    const auto row = [&](std::size_t i) { return fmt::format("[{}]", std::size_t{order[i]}); };
    return json::object({{"rows", json::array(order.size(), row)}, {"notes", shown_list(notes)}});
  }

  std::string choice_json(const DoneAndSeen& choice) const {
    std::vector<std::string> notes;
    add_notes(notes, "Doing: ", choice.done);
    add_notes(notes, "Seeing: ", choice.seen);
    return json::object({{"state", shown_json(label_of(model_, choice.setting))},
                         {"summary", shown_json(summary(choice))},
                         {"rows", rows_json(choice)},
                         {"notes", shown_list(notes)}});
  }

 private:
  bool is_counted(VertexId variable) const {
    return std::ranges::binary_search(counted_, variable);
  }

  double spread(VertexId variable) const {
    const std::vector<double>& moments = *report_.baseline.find(variable);
    return moments.empty() ? 0 : std::sqrt(moments[1]);
  }

  /// The numbers between spaces; empty if there are none.
  std::string cells(VertexId variable, std::span<const double> numbers) const {
    if (model_.is_measurement(variable) && !numbers.empty()) {
      return format_on_scale(numbers[0], spread(variable)) + " " +
             format_on_scale(std::sqrt(numbers[1]), spread(variable));
    }
    return joined(first_words(numbers.size(), kAllRows,
                              [&](std::size_t i) { return percentage(numbers[i]); }),
                  " ");
  }

  std::string cells_under(const Outlook& outlook, VertexId variable) const {
    if (!outlook.has_answer) return "";
    const std::vector<double>* numbers = outlook.find(variable);
    return numbers == nullptr ? usual_[variable] : cells(variable, *numbers);
  }

  /// The largest change in a probability, or that of a mean in standard deviations.
  double movement(const Outlook& outlook, VertexId variable) const {
    const std::vector<double>* after = outlook.find(variable);
    const std::vector<double>& before = *report_.baseline.find(variable);
    if (after == nullptr || after->empty() || before.empty()) return 0;
    if (model_.is_measurement(variable)) {
      return before[1] > 0 ? std::abs((*after)[0] - before[0]) / spread(variable) : 1;
    }
    double largest = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
      largest = std::max(largest, std::abs((*after)[i] - before[i]));
    }
    return largest;
  }

  /// [variable, done, seen], where 0 stands for the usual numbers. A variable whose numbers all
  /// print as usual is left out, unless it is the outcome.
  std::string rows_json(const DoneAndSeen& choice) const {
    std::vector<std::pair<std::tuple<bool, double, double>, std::string>> rows;
    for (const auto& [variable, numbers] : report_.baseline.marginals) {
      if (variable == choice.setting.variable) continue;
      const std::string done = cells_under(choice.done, variable);
      const std::string seen = cells_under(choice.seen, variable);
      const std::string& usual = usual_[variable];
      if (done == usual && seen == usual && !is_counted(variable)) continue;
      const auto own = [&](const std::string& text) {
        return text == usual ? "0" : json::string(text);
      };
      rows.emplace_back(std::tuple(is_counted(variable), movement(choice.done, variable),
                                   movement(choice.seen, variable)),
                        fmt::format("[{},{},{}]", std::size_t{variable}, own(done), own(seen)));
    }
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first; });
    return json::array(rows.size(), [&](std::size_t i) { return rows[i].second; });
  }

  std::string summary(const DoneAndSeen& choice) const {
    if (!report_.baseline.expected) return "";
    const auto value = [&](const Outlook& outlook) {
      return outlook.expected ? "is " + format_outcome(report_, *outlook.expected)
                              : "has no number";
    };
    return fmt::format("If {} is done, {} {}. Where that is merely seen, it {}. Left alone, it {}.",
                       describe(model_, {&choice.setting, 1}),
                       describe_outcome(model_, report_.experiment.outcome), value(choice.done),
                       value(choice.seen), value(report_.baseline));
  }

  static void add_notes(std::vector<std::string>& notes, const std::string& prefix,
                        const Outlook& outlook) {
    if (!outlook.reason.empty()) notes.push_back(as_sentence(prefix + outlook.reason));
    const std::string gaps = joined(support_notes({outlook.gaps}), " ");
    if (!gaps.empty()) notes.push_back(as_sentence(prefix + gaps));
  }

  const Report& report_;
  const Model& model_;
  std::vector<VertexId> counted_;
  std::vector<std::string> usual_;
};

}  // namespace

std::string explorer_json(const Report& report, const ReportDrawing& drawing) {
  const Model& model = report.model;
  const ExplorerWriter writer(report);
  std::map<VertexId, std::vector<std::string>> choices;
  for (const DoneAndSeen& choice : report.interventions) {
    choices[choice.setting.variable].push_back(writer.choice_json(choice));
  }
  std::vector<std::string> offers;
  offers.reserve(choices.size());
  for (const auto& [variable, own] : choices) {
    offers.push_back(json::object({{"variable", std::to_string(variable)},
                                   {"marks", drawing.marks[variable]},
                                   {"redirection", shown_list(redirection_notes(model, variable))},
                                   {"choices", "[" + joined(own) + "]"}}));
  }
  const auto variable = [&](std::size_t i) { return writer.variable_json(VertexId(i)); };
  return json::object({{"variables", json::array(model.variable_count(), variable)},
                       {"baseline", writer.baseline_json()},
                       {"offers", "[" + joined(offers) + "]"}});
}

}  // namespace hyperdo::view
