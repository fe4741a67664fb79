#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/view/equivalence.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kEquivalentExamples = R"(
  hyperdo equivalent "a -> b -> c" "a -> b <- c"   # Markov equivalence, with a witness
  hyperdo equivalent "a -> c -- d" "a; c -> d" --do c   # factorisation equivalence
  hyperdo equivalent "a -> b -> c" --list 3   # the class of one structure)";

constexpr std::size_t kMostClassRows = 40;

struct Comparison {
  bool factorisation = false;
  std::vector<std::string> in_both;
  std::vector<std::string> in_first;
  std::vector<std::string> in_second;

  bool is_of_factorisations() const {
    return factorisation || !in_both.empty() || !in_first.empty() || !in_second.empty();
  }

  std::vector<VertexId> intervened(const Structure& structure, std::vector<std::string> own) const {
    own.insert(own.end(), in_both.begin(), in_both.end());
    return parse_vertices(structure, own);
  }

  Equivalence run(const Structure& first, const Structure& second) const {
    if (!is_of_factorisations()) return markov_equivalent(first, second, terminal_progress());
    return factorisation_equivalent(first, second, intervened(first, in_first),
                                    intervened(second, in_second), terminal_progress());
  }
};

}  // namespace

void equivalent(Arguments& arguments) {
  std::string first;
  std::vector<std::string> others;
  Comparison comparison;
  std::optional<std::string> list;
  bool all = false;
  arguments.add("STRUCTURE", &first, kStructureHelp);
  arguments.add("[OTHER]", &others, "A structure to compare it with; without one, its class");
  arguments.add("--factorisation", &comparison.factorisation,
                "Compare factorisations instead of separations");
  arguments.add("--do X", &comparison.in_both, "Compare factorisations with X set in both");
  arguments.add("--do-first X", &comparison.in_first, "Likewise, with X set in STRUCTURE only");
  arguments.add("--do-second X", &comparison.in_second, "Likewise, with X set in OTHER only");
  arguments.add("--list N", &list, "List up to N DAGs of the class");
  arguments.add("--all", &all, "Print long lists whole");
  arguments.parse(kEquivalentExamples);

  if (others.size() > 1) {
    throw InputError("equivalent takes one or two structures; put each one's text in quotes");
  }
  if (!others.empty()) {
    if (list) throw InputError("--list shows the class of one structure; give only one");
    const Structure structure = read_structure(first);
    const Equivalence answer = comparison.run(structure, read_structure(others[0]));
    print(arguments.wants_json() ? to_json(answer) : to_text(answer));
    return;
  }
  if (comparison.is_of_factorisations()) {
    throw InputError("--factorisation and the --do options compare two structures; give another");
  }
  const std::size_t most_dags = list ? parse_count("--list", *list) : 0;
  const std::size_t rows = all || arguments.wants_json() ? kAllRows : kMostClassRows;
  const ClassSummary summary =
      summarise_class(read_structure(first), rows, most_dags, terminal_progress());
  print(arguments.wants_json() ? to_json(summary) : to_text(summary, rows));
}

}  // namespace hyperdo::cli
