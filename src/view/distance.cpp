#include <fmt/core.h>

#include <array>
#include <utility>

#include "hyperdo/view/learned.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

const char* sign_of_mark(PairMark mark) {
  constexpr std::array kSigns{"none", "->", "<-", "--"};
  return kSigns[static_cast<std::size_t>(mark)];
}

view::Grid recovery_grid(const StructureDistance& distance) {
  std::vector<std::pair<std::string, Recovery>> kinds{{"adjacencies", distance.adjacencies},
                                                      {"arrows", distance.arrows}};
  if (distance.hyperedges) kinds.emplace_back("hyperedges", *distance.hyperedges);
  const auto row = [kinds](std::size_t i) -> view::Cells {
    const auto& [kind, recovery] = kinds[i];
    const auto share = [](std::optional<double> value) {
      return value ? fmt::format("{:.3f}", *value) : "undefined";
    };
    return {kind,
            std::to_string(recovery.found),
            std::to_string(recovery.truth),
            std::to_string(recovery.both),
            share(recovery.precision()),
            share(recovery.recall())};
  };
  return {{{""},
           {"found", true},
           {"true", true},
           {"both", true},
           {"precision", true},
           {"recall", true}},
          kinds.size(),
          row};
}

view::Grid differing_pair_grid(const StructureDistance& distance) {
  view::Grid grid{
      .notes = {fmt::format(
          "Structural Hamming distance: {}, between {}.", distance.hamming(),
          distance.is_between_classes ? "the equivalence classes" : "the graphs as written")}};
  if (!distance.unshared.empty()) {
    grid.notes.push_back(fmt::format("Only in one graph, and isolated in the other: {}.",
                                     listed(distance.unshared)));
  }
  if (distance.differences.empty()) return grid;
  grid.columns = {{"first"}, {"second"}, {"found"}, {"true"}};
  grid.row_count = distance.differences.size();
  grid.row = [&](std::size_t i) -> view::Cells {
    const auto& [pair, found, truth] = distance.differences[i];
    return {distance.names[pair.first], distance.names[pair.second], sign_of_mark(found),
            sign_of_mark(truth)};
  };
  return grid;
}

std::string recovery_json(const Recovery& recovery) {
  return view::json::object({{"found", std::to_string(recovery.found)},
                             {"true", std::to_string(recovery.truth)},
                             {"both", std::to_string(recovery.both)},
                             {"precision", view::json::number(recovery.precision())},
                             {"recall", view::json::number(recovery.recall())}});
}

}  // namespace

std::string to_text(const StructureDistance& distance, std::size_t max_rows) {
  return view::render_text(recovery_grid(distance), kAllRows) + "\n\n" +
         view::render_text(differing_pair_grid(distance), max_rows);
}

std::string to_html(const StructureDistance& distance, std::size_t max_rows) {
  return view::render_html(recovery_grid(distance), kAllRows) +
         view::render_html(differing_pair_grid(distance), max_rows);
}

std::string to_json(const StructureDistance& distance) {
  namespace json = view::json;
  const auto difference = [&](std::size_t i) {
    const auto& [pair, found, truth] = distance.differences[i];
    return json::object({{"first", json::string(distance.names[pair.first])},
                         {"second", json::string(distance.names[pair.second])},
                         {"found", json::string(sign_of_mark(found))},
                         {"true", json::string(sign_of_mark(truth))}});
  };
  return json::object(
      {{"shd", std::to_string(distance.hamming())},
       {"adjacencies", recovery_json(distance.adjacencies)},
       {"arrows", recovery_json(distance.arrows)},
       {"hyperedges", distance.hyperedges ? recovery_json(*distance.hyperedges) : "null"},
       {"differences", json::array(distance.differences.size(), difference)},
       {"unshared", json::strings(distance.unshared)}});
}

}  // namespace hyperdo
