#include <string>

#include "cli/console.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/view/learned.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kCompareExamples = R"(
  hyperdo compare 'a -> b -> c; a -> d' 'a -> b <- c; d'
  hyperdo compare 'a => c, d; b => d, e' examples/example2.json --as-written)";

constexpr std::size_t kMostDifferenceRows = 40;

}  // namespace

void compare(Arguments& arguments) {
  std::string found;
  std::string truth;
  bool as_written = false;
  bool all = false;
  arguments.add("FOUND", &found, "A structure, a pattern or a model, as text or a file");
  arguments.add("TRUE", &truth, "The one to judge it by");
  arguments.add("--as-written", &as_written, "Compare the graphs, not their equivalence classes");
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kCompareExamples);

  const Progress progress = terminal_progress();
  const StructureOrPattern first = load_structure_or_pattern(found, progress);
  const StructureDistance distance =
      distance_between(first, load_structure_or_pattern(truth, progress), as_written, progress);
  print(arguments.wants_json() ? to_json(distance)
                               : to_text(distance, all ? kAllRows : kMostDifferenceRows));
}

}  // namespace hyperdo::cli
