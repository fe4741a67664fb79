#include <string>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/signals.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kConvertExamples = R"(
  hyperdo convert examples/kidney_stones.json kidney_stones.bif
  hyperdo convert kidney_stones.bif kidney_stones.xdsl.gz
  hyperdo convert "z -> x -> y; z -> y" graph.dagitty)";

}  // namespace

void convert(Arguments& arguments) {
  std::string input;
  std::string output;
  const std::string input_help = std::string(kModelHelp) + ", or a structure";
  arguments.add("INPUT", &input, input_help);
  arguments.add("OUTPUT", &output,
                "The file to write or replace; its extension names the format: one of those, or "
                ".dagitty for the graph alone");
  arguments.parse(kConvertExamples);

  Saved saved{.path = output, .notices = {}};
  if (is_model_file(input) || (has_model_extension(output) && !is_structure_text(input))) {
    const Model model = load(input, terminal_progress());
    saved.variables = model.variable_count();
    saved.notices = save_and_note([&](const Progress& stop) { return save(model, output, stop); });
  } else {
    const StructureOrPattern graph = load_structure_or_pattern(input, terminal_progress());
    saved.variables = std::visit([](const auto& found) { return found.names().size(); }, graph);
    saved.notices =
        save_and_note([&](const Progress& stop) { return save_graph(graph, output, stop); });
  }
  print(arguments.wants_json() ? to_json(saved) : to_text(saved));
}

}  // namespace hyperdo::cli
