#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/data_arguments.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/causal/axioms.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/structure.hpp"
#include "hyperdo/view/data_report.hpp"
#include "hyperdo/view/independence.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kCheckExamples = R"(
  hyperdo check 'size -> treatment -> success' examples/kidney_stones.csv --weight count
  hyperdo check 'light -> heat -> growth' examples/greenhouse.csv --family gaussian
  hyperdo check 'size -> treatment -> success' examples/kidney_stones.json
  hyperdo check examples/cancelling_paths.json   # against its own structure)";

constexpr std::size_t kTestsShown = 20;

struct CheckArguments {
  std::vector<std::string> inputs;
  std::optional<std::string> tolerance;
  std::optional<std::string> most;
  std::optional<std::string> alpha;
  DataArguments table;
};

std::string check_model(const CheckArguments& typed, bool as_json) {
  const DataArguments& table = typed.table;
  if (typed.alpha || table.weight || table.intervened || table.separator || table.encoding ||
      !table.missing.empty() || table.family_name || !table.bins.empty()) {
    throw InputError(
        "--alpha and the options for reading a table need one: hyperdo check STRUCTURE DATA");
  }
  CheckOptions options{.progress = terminal_progress()};
  if (typed.tolerance) options.tolerance = parse_number("--tolerance", *typed.tolerance);
  if (typed.most) options.max_statements = parse_count("--max-statements", *typed.most);
  const Model model = load(typed.inputs.back(), options.progress);
  const Structure structure =
      typed.inputs.size() == 2 ? read_structure(typed.inputs.front()) : structure_of(model);
  const AxiomReport found = hyperdo::check(structure, Engine(model), options);
  return as_json ? to_json(found) : to_text(found);
}

std::string check_table(const CheckArguments& typed, bool as_json) {
  if (typed.tolerance || typed.most) {
    throw InputError("--tolerance and --max-statements are for a model; for data, use --alpha");
  }
  DataCheckOptions options{.weight = typed.table.weight,
                           .intervened = typed.table.intervened,
                           .family = typed.table.family(),
                           .progress = terminal_progress()};
  if (typed.alpha) options.alpha = parse_number("--alpha", *typed.alpha);
  if (is_model_file(typed.inputs.front()))
    options.variables = variables_of(load(typed.inputs.front()));
  const DataReport found = hyperdo::check(read_member(typed.inputs.front()).structure,
                                          typed.table.source(typed.inputs.back()), options);
  return as_json ? to_json(found) : to_text(found, kTestsShown);
}

}  // namespace

void check(Arguments& arguments) {
  CheckArguments typed;
  arguments.add("[STRUCTURE] MODEL|DATA", &typed.inputs,
                "A structure as text or a file, then a model or CSV file; or a model alone");
  arguments.add("--tolerance T", &typed.tolerance,
                "The largest dependence, from 0 to 1, that counts as none (default: 1e-13)");
  arguments.add("--max-statements N", &typed.most,
                "For each axiom, if the model is too large to try them all (default: 2000)");
  arguments.add("--alpha LEVEL", &typed.alpha,
                "For data, the accepted chance of any false rejection (default: 0.05)");
  typed.table.add_to(arguments);
  typed.table.add_family_to(arguments);
  arguments.parse(kCheckExamples);
  const std::size_t count = typed.inputs.size();
  if (count == 0 || count > 2) {
    throw InputError(
        "give a model, or a structure and then a model or data: hyperdo check [STRUCTURE] MODEL");
  }
  if (count == 2 && is_structure_text(typed.inputs.back())) {
    throw InputError("the model goes last, as does data: hyperdo check STRUCTURE MODEL");
  }
  const bool has_data = count == 2 && !is_model_file(typed.inputs.back());
  print((has_data ? check_table : check_model)(typed, arguments.wants_json()));
}

}  // namespace hyperdo::cli
