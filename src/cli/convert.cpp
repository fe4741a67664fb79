#include <string>

#include "cli/console.hpp"
#include "cli/request.hpp"
#include "cli/signals.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kConvertExamples = R"(
  hyperdo convert examples/kidney_stones.json kidney_stones.bif
  hyperdo convert kidney_stones.bif kidney_stones.json.gz)";

}  // namespace

void convert(Arguments& arguments) {
  std::string input;
  std::string output;
  arguments.add("INPUT", &input, kModelHelp);
  arguments.add("OUTPUT", &output, "The file to write or replace; its extension names the format");
  arguments.parse(kConvertExamples);

  Saved saved{load(input, terminal_progress()), output, {}};
  with_clean_stop(
      [&](const Progress& progress) { saved.notices = save(saved.model, output, progress); });
  for (const std::string& notice : saved.notices) report("note", notice);
  print(arguments.wants_json() ? to_json(saved) : to_text(saved));
}

}  // namespace hyperdo::cli
