#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/causal/axioms.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/independence.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kCheckExamples = R"(
  hyperdo check examples/cancelling_paths.json   # against its own structure
  hyperdo check 'size -> treatment -> success' examples/kidney_stones.json)";

}  // namespace

void check(Arguments& arguments) {
  std::vector<std::string> inputs;
  std::optional<std::string> tolerance;
  std::optional<std::string> most;
  arguments.add("[STRUCTURE] MODEL", &inputs,
                "A model file, after a structure as text or a file; by default the model's own");
  arguments.add("--tolerance T", &tolerance,
                "The largest dependence, from 0 to 1, that counts as none; 1e-13 by default");
  arguments.add("--most-statements N", &most,
                "For each axiom, if the model is too large to try them all; 2000 by default");
  arguments.parse(kCheckExamples);
  if (inputs.empty() || inputs.size() > 2) {
    throw InputError("give a model, or a structure and a model: hyperdo check [STRUCTURE] MODEL");
  }
  if (inputs.size() == 2 && is_model_file(inputs.front()) && !is_model_file(inputs.back())) {
    throw InputError("the model goes last: hyperdo check STRUCTURE MODEL");
  }

  CheckOptions options{.progress = terminal_progress()};
  if (tolerance) options.tolerance = parse_number("--tolerance", *tolerance);
  if (most) options.most_statements = parse_count("--most-statements", *most);
  const Model model = load(inputs.back(), options.progress);
  const Structure structure =
      inputs.size() == 2 ? read_structure(inputs.front()) : structure_of(model);
  const AxiomReport found = hyperdo::check(structure, Engine(model), options);
  print(arguments.wants_json() ? to_json(found) : to_text(found));
}

}  // namespace hyperdo::cli
