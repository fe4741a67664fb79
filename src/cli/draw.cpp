#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/signals.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/picture.hpp"
#include "hyperdo/view/text.hpp"
#include "view/json.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kDrawExamples = R"(
  hyperdo draw 'a => c, d; a, b => d, e' --do c --compare --output redirected.svg
  hyperdo draw examples/kidney_stones.json --bars --given treatment=open --output seen.svg
  hyperdo draw examples/example2.json --around e --dot)";

/// The arguments that say what to draw, as typed.
struct DrawArguments {
  void add_to(Arguments& arguments) {
    arguments.add("STRUCTURE", &request.model, kStructureHelp);
    arguments.add("[TARGET...]", &request.targets, "Draw a model's marginals in these variables");
    arguments.add("--bars", &bars, "Draw them in every variable");
    request.add_conditions_to(arguments);
    arguments.add("--compare", &options.compare, "Before and after --do, side by side");
    arguments.add("--around X", &around, "Draw only the part near X; repeats");
    arguments.add("--radius N", &radius, "How many steps are near (default: 1)");
    arguments.add("--hyperedges", &options.hyperedges, "Draw a dot for every hyperedge");
  }

  Picture picture() {
    if (radius && around.empty()) throw InputError("--radius needs --around X");
    if (radius) options.radius = parse_count("--radius", *radius);
    bars = bars || !request.targets.empty();
    const bool needs_numbers = bars || !request.likelihoods.empty() || !request.mechanisms.empty();
    if (is_model_file(request.model)) {
      if (needs_numbers || has_setting()) return of_model(request.resolve());
      const Model model = load(request.model, terminal_progress());
      const bool is_plain = request.intervention.empty() && request.given.empty();
      return model.has_measurements() && is_plain ? of_model({model}) : of_graph(graph_of(model));
    }
    const StructureOrPattern graph = load_structure_or_pattern(request.model, terminal_progress());
    if (needs_numbers) {
      throw InputError(
          "targets, --bars, --shift, --policy and --likelihood need a model file; a structure has "
          "no numbers");
    }
    return of_graph(graph);
  }

  /// Whether a value of --do or --given has a state.
  bool has_setting() const {
    for (const auto* words : {&request.intervention, &request.given}) {
      for (const std::string& word : *words) {
        if (word.find('=') != std::string::npos) return true;
      }
    }
    return false;
  }

  Picture of_model(Request resolved) {
    if (!bars) resolved.targets.clear();
    options.around = parse_vertices(Structure(resolved.model.graph()), around);
    return hyperdo::draw(Engine(resolved.model), resolved.conditions, resolved.targets, options,
                         resolved.options);
  }

  Picture of_graph(const StructureOrPattern& graph) {
    const Structure structure(Statements{statements_of(graph).vertices});
    options.around = parse_vertices(structure, around);
    return draw_graph(graph, parse_vertices(structure, request.intervention),
                      parse_vertices(structure, request.given), options);
  }

  RequestArguments request;
  DrawOptions options;
  bool bars = false;
  std::vector<std::string> around;
  std::optional<std::string> radius;
};

std::string as_json_member(std::string_view key, std::string_view text) {
  return view::json::object({{key, view::json::string(text)}});
}

}  // namespace

void draw(Arguments& arguments) {
  DrawArguments typed;
  std::optional<std::string> output;
  bool as_dot = false;
  typed.add_to(arguments);
  arguments.add("-o,--output FILE", &output, "Write a .svg, .dot or .gv file (default: print SVG)");
  arguments.add("--dot", &as_dot, "Print DOT instead of SVG");
  arguments.parse(kDrawExamples);
  if (output && as_dot) throw InputError("--dot prints, and --output writes a file; keep one");

  const Picture picture = typed.picture();
  if (output) {
    with_clean_stop([&](const Progress& progress) { save(picture, *output, progress); });
    print(arguments.wants_json() ? as_json_member("output", *output)
                                 : "Wrote " + printable(*output));
    return;
  }
  std::string text = picture.dot;
  if (!as_dot) with_clean_stop([&](const Progress& progress) { text = to_svg(picture, progress); });
  print(arguments.wants_json() ? as_json_member(as_dot ? "dot" : "svg", text)
                               : text.substr(0, text.size() - 1));
}

}  // namespace hyperdo::cli
