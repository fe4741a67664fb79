#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/structures.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/markov.hpp"
#include "hyperdo/view/independence.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::string_view kSeparatedExamples = R"(
  hyperdo separated 'a -> c <- b' a b --given c      # no, with the route that connects them
  hyperdo separated examples/example2.json c b,e --find   # a minimal separator
  hyperdo separated 'a -> b -- c -- d' --list local)";

constexpr std::size_t kDefaultStatementLimit = 100;

StatementList first_statements(MarkovStatements statements, std::size_t limit) {
  StatementList list{statements.structure()};
  while (std::optional<Independence> statement = statements.next()) {
    list.is_complete = list.statements.size() < limit;
    if (!list.is_complete) break;
    list.statements.push_back(*std::move(statement));
  }
  return list;
}

}  // namespace

void separated(Arguments& arguments) {
  std::string source;
  std::vector<std::string> sides;
  std::vector<std::string> given;
  std::vector<std::string> forbid;
  std::optional<std::string> list;
  std::optional<std::string> limit;
  bool find = false;
  arguments.add("STRUCTURE", &source, kStructureHelp);
  arguments.add("[X Y]", &sides, "Two sets of vertices, each a name or a list such as a,b");
  arguments.add("--given Z", &given, "Vertices to condition on; repeats");
  arguments.add("--find", &find, "Find a minimal separator that holds all that is given");
  arguments.add("--forbid W", &forbid, "Vertices that --find must not use; repeats");
  arguments.add("--list PROPERTY", &list, "List the 'local' or the 'pairwise' Markov statements");
  arguments.add("--limit N", &limit, "The most statements to list (default: 100)");
  arguments.parse(kSeparatedExamples);

  if (!forbid.empty() && !find) throw InputError("--forbid limits a separator; add --find");
  if (limit && !list) throw InputError("--limit cuts a list short; add --list");
  if (list && (find || !sides.empty() || !given.empty())) {
    throw InputError("--list covers the whole structure; leave out the sets, --given and --find");
  }
  if (!list && sides.size() != 2) {
    throw InputError("name two sets of vertices after the structure, as in: a b,c --given d");
  }

  const Structure structure = with_hidden_causes(read_member(source).structure);
  const auto show = [&](const auto& answer) {
    print(arguments.wants_json() ? to_json(answer) : to_text(answer));
  };
  if (list) {
    show(first_statements({structure, markov_property(*list)},
                          limit ? parse_count("--limit", *limit) : kDefaultStatementLimit));
    return;
  }
  const Independence question{parse_vertices(structure, std::span(sides).first(1)),
                              parse_vertices(structure, std::span(sides).last(1)),
                              parse_vertices(structure, given)};
  const auto& [first, second, known] = question;
  if (first.empty() || second.empty()) throw InputError("name at least one vertex on each side");
  if (find) {
    const std::vector<VertexId> forbidden = parse_vertices(structure, forbid);
    show(SeparatorAnswer{structure, question, forbidden,
                         minimal_separator(structure, first, second, known, forbidden)});
  } else {
    show(SeparationAnswer{structure, question,
                          connecting_route(structure.outline(), first, second, known)});
  }
}

}  // namespace hyperdo::cli
