#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "graph/statements.hpp"
#include "graph/structure_scanner.hpp"
#include "hyperdo/graph/pattern_text.hpp"

namespace hyperdo {
namespace {

using Group = std::vector<VertexId>;

constexpr std::size_t kMaxTextVertices = 10'000'000;
/// Groups multiply, so a short text could ask for a huge structure. It may have fewer edges.
constexpr std::size_t kEdgesPerByte = 10;
constexpr std::size_t kEdgesInAnyText = 1'000'000;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string in_lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// Reads structure text, or dagitty's, which shares its chains and groups.
class StructureReader {
 public:
  StructureReader(const StructureScanner& scanner, bool takes_patterns)
      : in_(scanner), takes_patterns_(takes_patterns) {}

  /// Whether the lines that were read are edges of unknown direction.
  bool is_pattern() const { return takes_patterns_ && dagitty_type_ == "pdag"; }

  std::vector<Edge>& undecided() { return undecided_; }

  Statements read() {
    while (in_.at_break()) in_.advance();
    if (take_dagitty_header()) {
      while (!in_.take("}")) dagitty_statement();
      if (!in_.token().empty()) in_.fail(in_.token(), "text follows the closing }; remove it");
    } else if (is_dagitty_file(in_.source())) {
      dagitty_type_ = "dag";
      in_.ignore_breaks();
      while (!in_.token().empty()) dagitty_statement();
    }
    while (!in_.token().empty()) {
      if (!in_.at_break()) statement();
      if (!in_.at_break() && !in_.token().empty()) {
        in_.expected("->, <-, --, <->, =>, a comma or the end of the statement");
      }
      in_.advance();
    }
    return std::move(said_);
  }

 private:
  VertexId vertex_named(const std::string& name, std::string_view place) {
    if (name.empty()) in_.fail(place, "this name is empty; write one between the quotes");
    const std::size_t position = said_.vertices.insert(name).first;
    if (position == kMaxTextVertices) {
      in_.fail<LimitError>(
          place, fmt::format("the structure passes the limit of {} vertices here; split it",
                             kMaxTextVertices));
    }
    return VertexId(position);
  }

  VertexId vertex() {
    std::string_view place = in_.token();
    std::string name = in_.take_name();
    while (!dagitty_type_.empty() && place.starts_with('"') && in_.take("+"))
      name += in_.take_name();
    const VertexId named = vertex_named(name, place);
    if (!open_groups_.empty()) open_groups_.back().push_back(named);
    return named;
  }

  /// In dagitty's text, braces hold statements and stand for all their vertices.
  Group dagitty_group() {
    constexpr std::size_t kMaxGroupDepth = 64;
    if (open_groups_.size() == kMaxGroupDepth) {
      in_.fail<LimitError>(in_.token(), fmt::format("braces are nested past the limit of {} here; "
                                                    "flatten them",
                                                    kMaxGroupDepth));
    }
    in_.advance();
    open_groups_.emplace_back();
    while (!in_.take("}")) {
      if (!in_.take(",")) dagitty_statement();
    }
    Group members = std::move(open_groups_.back());
    open_groups_.pop_back();
    if (!open_groups_.empty()) {
      open_groups_.back().insert(open_groups_.back().end(), members.begin(), members.end());
    }
    return members;
  }

  /// "a", "{a b}", "{a, b}" or, outside dagitty's text, "a, b".
  Group group() {
    if (!dagitty_type_.empty() && in_.token() == "{") return dagitty_group();
    Group members;
    if (in_.take("{")) {
      while (!in_.take("}")) {
        if (in_.at_name()) {
          members.push_back(vertex());
        } else if (in_.at_break() || in_.token() == ",") {
          in_.advance();
        } else {
          in_.expected("a name or }");
        }
      }
      return members;
    }
    members.push_back(vertex());
    while (dagitty_type_.empty() && in_.take(",")) members.push_back(vertex());
    return members;
  }

  void statement() {
    std::string_view start = in_.token();
    if (in_.token() == "=>") return hyperedge({}, start);
    if (take_keyword("hidden")) return hide(group());
    if (take_keyword("undecided")) return leave_undecided(start);
    if (take_keyword("noisy")) return noisy(group());
    Group first = group();
    if (in_.token() == "=>") return hyperedge(std::move(first), start);
    if (in_.take(":")) return states(first, start);
    chain(std::move(first));
  }

  /// A word is a keyword only where a vertex of that name could not stand.
  bool take_keyword(std::string_view word) {
    if (in_lower_case(in_.token()) != word) return false;
    StructureScanner ahead = in_;
    ahead.advance();
    if (ahead.token() == ":") {
      in_.fail(ahead.token(),
               fmt::format("write '{} u' with no colon, or put a vertex's name in quotes", word));
    }
    if (!ahead.at_name() && ahead.token() != "{") return false;
    in_.advance();
    return true;
  }

  void hide(const Group& members) {
    said_.hidden.insert(said_.hidden.end(), members.begin(), members.end());
  }

  /// The rest of "undecided a -- b".
  void leave_undecided(std::string_view start) {
    if (!takes_patterns_) {
      in_.fail(start,
               "this edge is undecided, and here each must be known. Learn with tiers, blocks or "
               "'mutual', or remove these statements to take the edges as they are written");
    }
    const VertexId first = vertex();
    if (!in_.take("--")) in_.expected("-- and the other end of the edge");
    undecided_.push_back({first, vertex()});
  }

  /// The rest of "noisy y, z" or "noisy y off y=no, a=no".
  void noisy(const Group& effects) {
    for (const VertexId effect : effects) said_.noisy.push_back({effect});
    if (in_lower_case(in_.token()) != "off") return;
    if (effects.size() != 1) in_.fail(in_.token(), "off states follow one noisy vertex at a time");
    in_.advance();
    do {
      const VertexId named = vertex();
      if (!in_.take("=")) in_.expected("= and the state that is off");
      said_.noisy.back().off.push_back({named, in_.take_name()});
    } while (in_.take(","));
  }

  void hyperedge(Group tail, std::string_view start) {
    in_.advance();
    Group head = group();
    if (head.empty()) in_.fail(start, "this hyperedge has an empty head; give it one or remove it");
    Group scope = tail;
    scope.insert(scope.end(), head.begin(), head.end());
    std::sort(scope.begin(), scope.end());
    if (const auto twice = std::ranges::adjacent_find(scope); twice != scope.end()) {
      in_.fail(start, fmt::format("this hyperedge lists '{}' twice; list it once",
                                  said_.vertices[*twice]));
    }
    count(1, start);
    said_.hyperedges.push_back({std::move(tail), std::move(head)});
    if (at_edge() || in_.token() == "=>") refuse_chained_hyperedge();
  }

  void states(const Group& members, std::string_view start) {
    Names labels;
    std::size_t size = 0;
    do {
      std::string_view place = in_.token();
      const std::string label = in_.take_name();
      if (label.empty() || !labels.insert(label).second) {
        in_.fail(place, "this state is empty or listed twice; give each its own name");
      }
      size += 1 + label.size() / sizeof(std::string);  // Each member gets a copy of a long one too.
    } while (in_.take(","));
    count(members.size() * size, start);
    said_.states.resize(said_.vertices.size());
    for (const VertexId member : members) {
      std::vector<std::string>& declared = said_.states[member];
      if (!declared.empty() && !std::ranges::equal(declared, labels.all())) {
        in_.fail(start, fmt::format("'{}' already has the states {}; declare them once",
                                    said_.vertices[member], listed(declared)));
      }
      declared.assign(labels.all().begin(), labels.all().end());
    }
  }

  bool at_edge() const { return is_among(in_.token(), {"->", "<-", "--", "<->"}); }

  void chain(Group left) {
    while (at_edge()) {
      const std::string_view sign = in_.token();
      in_.advance();
      refuse_circle();
      Group right = group();
      join(left, sign, right);
      left = std::move(right);
    }
    refuse_circle();
    if (in_.token() == "=>") refuse_chained_hyperedge();
  }

  /// dagitty's "@->", "<-@", "@-@", "--@" and "@--".
  void refuse_circle() const {
    if (dagitty_type_.empty() || in_.token() != "@") return;
    in_.fail(in_.token(),
             "an edge with a circle, @, leaves its kind unknown; write it as ->, <- or <->");
  }

  [[noreturn]] void refuse_chained_hyperedge() const {
    in_.fail(in_.token(),
             dagitty_type_.empty()
                 ? "a hyperedge cannot be part of a chain; give it a statement of its own"
                 : "dagitty's text has no hyperedges; write the structure without the braces");
  }

  void join(const Group& left, std::string_view sign, const Group& right) {
    if (sign == "--" && !dagitty_type_.empty() && dagitty_type_ != "graph" && !is_pattern()) {
      in_.fail(sign,
               fmt::format("in a {0}, -- is an edge of unknown direction; direct it or, for mutual "
                           "influence, write the structure without '{0} {{ }}'",
                           dagitty_type_));
    }
    count(left.size() * right.size(), sign);
    auto& edges = sign == "--" ? said_.lines : sign == "<->" ? said_.confounded : said_.arrows;
    for (const VertexId a : left) {
      for (const VertexId b : right) {
        if (a == b) {
          in_.fail(sign,
                   fmt::format("this joins '{}' to itself; remove the loop", said_.vertices[a]));
        }
        edges.push_back(sign == "<-" ? Edge{b, a} : Edge{a, b});
      }
    }
  }

  void count(std::size_t items, std::string_view place) {
    item_count_ += items;
    const std::size_t limit =
        std::clamp(kEdgesPerByte * in_.text_size(), kEdgesInAnyText, kMaxEdges);
    if (item_count_ <= limit) return;
    in_.fail<LimitError>(place,
                         fmt::format("the structure passes the limit of {} edges and states "
                                     "here{}; write one hyperedge for each effect, as in "
                                     "'a, b, c => y'",
                                     limit, limit < kMaxEdges ? ", for a text of its size" : ""));
  }

  /// "dag {", with an optional "strict" before the type and a name after it.
  bool take_dagitty_header() {
    StructureScanner ahead = in_;
    if (in_lower_case(ahead.token()) == "strict") ahead.advance();
    std::string type = in_lower_case(ahead.token());
    if (!is_among(type, {"dag", "pdag", "mag", "pag", "graph", "digraph"})) return false;
    ahead.advance();
    if (ahead.at_name()) ahead.advance();
    ahead.ignore_breaks();
    if (ahead.token() != "{") return false;
    if (type == "mag" || type == "pag") {
      in_.fail(in_.token(), fmt::format("the edges of a {} tell of ancestry, not of direct "
                                        "influence; give a dag, with <-> for hidden causes",
                                        type));
    }
    dagitty_type_ = std::move(type);
    in_.ignore_breaks();
    while (!in_.take("{")) in_.advance();
    return true;
  }

  void dagitty_statement() {
    if (!in_.at_name() && in_.token() != "{") in_.expected("a name, an edge or the closing }");
    if (in_.at_name()) {
      StructureScanner ahead = in_;
      ahead.advance();
      if (ahead.token() == "=") {
        attribute();
        return;
      }
      const bool sets_defaults = is_among(in_.token(), {"graph", "node"}) ||
                                 (in_.token() == "edge" && dagitty_type_.ends_with("graph"));
      if (ahead.token() == "[" && sets_defaults) {
        in_.advance();
        attributes_say_latent();
        return;
      }
    }
    const Group first = group();
    const bool has_edges = at_edge();
    chain(first);
    if (attributes_say_latent() && !has_edges) hide(first);
  }

  /// Reads "[latent, pos="1,2"]", if it is there.
  bool attributes_say_latent() {
    bool is_latent = false;
    if (!in_.take("[")) return false;
    while (!in_.take("]")) {
      if (!in_.at_name()) in_.expected("an attribute or ]");
      is_latent |= is_among(attribute(), {"latent", "unobserved", "l", "u"});
      in_.take(",");
    }
    return is_latent;
  }

  /// Reads "key" or "key=value", and returns the key.
  std::string attribute() {
    std::string_view place = in_.token();
    std::string key = in_lower_case(in_.take_name());
    if (key == "dir") in_.fail(place, "'dir' is not read; write the edge as ->, <- or <->");
    if (in_.take("=")) {
      do in_.take_name();
      while (in_.take("+"));
    }
    return key;
  }

  StructureScanner in_;
  bool takes_patterns_;
  Statements said_{};
  std::vector<Edge> undecided_;
  std::string dagitty_type_;  // Empty in structure text.
  std::vector<Group> open_groups_;
  std::size_t item_count_ = 0;
};

StructureOrPattern parse_graph_text(std::string_view text, std::string_view source,
                                    const Progress& progress, bool takes_patterns) {
  StructureReader reader(StructureScanner(text, source, progress), takes_patterns);
  Statements said = reader.read();
  try {
    if (reader.is_pattern() && said.hidden.empty() && said.confounded.empty()) {
      return Pattern(std::move(said.vertices), std::move(said.arrows), std::move(said.lines));
    }
    if (reader.is_pattern() && !said.lines.empty()) {
      throw InputError("a pattern has no hidden causes; remove them, or direct every edge");
    }
    Structure structure(std::move(said));
    check_noisy_vertices(structure);
    if (reader.undecided().empty()) return structure;
    ClassMember member{std::move(structure), std::move(reader.undecided())};
    check_undecided(member);
    return member;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace

Structure parse_structure(std::string_view text, std::string_view source,
                          const Progress& progress) {
  return std::get<Structure>(parse_graph_text(text, source, progress, false));
}

StructureOrPattern parse_structure_or_pattern(std::string_view text, std::string_view source,
                                              const Progress& progress) {
  return parse_graph_text(text, source, progress, true);
}

Statements parse_statements(std::string_view text, std::string_view source) {
  const Progress none;
  StructureReader reader(StructureScanner(text, source, none), true);
  Statements said = reader.read();
  if (reader.undecided().empty()) return said;
  return statements_of(parse_structure_or_pattern(text, source));
}

}  // namespace hyperdo
