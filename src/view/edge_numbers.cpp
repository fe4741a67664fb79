#include "view/edge_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "hyperdo/model/gaussian.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

constexpr double kNoEdgeNumber = std::numeric_limits<double>::quiet_NaN();

/// Adds the term's entries of K, B and h to their edges, and K's diagonal to `diagonal`.
void add_term_numbers(EdgeNumbers& numbers, std::vector<double>& diagonal, const Model& model,
                      HyperedgeId edge) {
  const auto head = model.graph().head(edge);
  const auto causes = measurements_among(model, model.graph().tail(edge));
  const auto categories = categories_among(model, model.graph().tail(edge));
  const auto [precision, slopes, intercepts] = gaussian_term(model, edge);
  for (std::size_t i = 0; i < head.size(); ++i) {
    const auto add = [&](VertexId from, bool is_line, std::size_t position, double value) {
      EdgeNumber& number = numbers[{from, head[i]}];
      number.is_line = is_line;
      if (number.values.size() <= position) number.values.resize(position + 1);
      number.values[position] += value;
    };
    diagonal[head[i]] += precision[i * head.size() + i];
    for (std::size_t j = 0; j < head.size(); ++j) {
      if (head[j] < head[i]) add(head[j], true, 0, -precision[i * head.size() + j]);
    }
    for (std::size_t j = 0; j < causes.size(); ++j) {
      add(causes[j], false, 0, slopes[i * causes.size() + j]);
    }
    for (const VertexId category : categories) {
      numbers.try_emplace({category, head[i]});
      for (std::size_t s = 1; s < model.state_count(category); ++s) {
        add(category, false, s - 1,
            categories.size() > 1 ? kNoEdgeNumber
                                  : intercepts[s * head.size() + i] - intercepts[i]);
      }
    }
  }
}

}  // namespace

EdgeNumbers edge_numbers(const Model& model, std::span<const Edge> undecided) {
  EdgeNumbers numbers;
  std::vector<double> diagonal(model.variable_count());
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    if (model.is_gaussian(edge)) add_term_numbers(numbers, diagonal, model, edge);
  }
  for (const auto [first, second] : undecided) diagonal[first] = diagonal[second] = kNoEdgeNumber;
  for (auto& [ends, number] : numbers) {
    const double own = diagonal[ends.second];
    const double scale = number.is_line ? std::sqrt(own) * std::sqrt(diagonal[ends.first]) : own;
    for (double& value : number.values) value = value / scale + 0.0;
    if (!std::ranges::all_of(number.values, [](double x) { return std::isfinite(x); })) {
      number.values.clear();
    }
  }
  return numbers;
}

std::string edge_label(const Model& model, const EdgeNumbers::value_type& edge, int digits,
                       std::size_t most) {
  const VertexId from = edge.first.first;
  const std::vector<double>& values = edge.second.values;
  return joined(first_words(values.size(), most, [&](std::size_t i) {
    if (model.is_measurement(from)) {
      return fmt::format("{}{:.{}g}", edge.second.is_line ? "r = " : "", values[i], digits);
    }
    return fmt::format("{}: {:+.{}g}", symbol(model.states(from)[i + 1]), values[i], digits);
  }));
}

Grid edge_grid(const Model& model, std::size_t most) {
  std::vector<Cells> rows;
  for (const auto& edge : edge_numbers(model)) {
    const auto [from, to] = edge.first;
    rows.push_back({fmt::format("{} {} {}", symbol(model.name(from)),
                                edge.second.is_line ? "--" : "->", symbol(model.name(to))),
                    edge.second.values.empty() ? "varies" : edge_label(model, edge, 6, most)});
  }
  if (rows.empty()) return {};
  return grid_of_rows(
      {{"edge"}, {"strength", true}}, std::move(rows),
      {"Slopes and partial correlations hold the other parents and neighbours fixed."});
}

std::string edges_json(const Model& model) {
  const EdgeNumbers numbers = edge_numbers(model);
  auto next = numbers.begin();
  return json::array(numbers.size(), [&](std::size_t) {
    const auto [from, to] = next->first;
    const EdgeNumber& number = next++->second;
    const auto states = model.states(from);
    json::Member strength{number.is_line ? "partial_correlation" : "slope", "null"};
    if (!states.empty()) strength.first = "differences";
    if (!number.values.empty()) {
      strength.second = states.empty()
                            ? json::number(number.values[0])
                            : json::object(number.values.size(), [&](std::size_t i) {
                                return json::Member(states[i + 1], json::number(number.values[i]));
                              });
    }
    return json::object(
        {{"from", json::string(model.name(from))}, {"to", json::string(model.name(to))}, strength});
  });
}

Structure pairwise_structure(const Model& model) {
  const Hypergraph& graph = model.graph();
  if (!model.has_measurements()) return Structure(graph);
  Statements said{graph.names()};
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (!model.is_gaussian(edge)) said.hyperedges.push_back(graph.hyperedge(edge));
  }
  for (const auto& [ends, number] : edge_numbers(model)) {
    (number.is_line ? said.lines : said.arrows).push_back({ends.first, ends.second});
  }
  return Structure(std::move(said));
}

}  // namespace hyperdo::view
