#include "analysis/network_template.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "data/spelling.hpp"
#include "graph/structure_scanner.hpp"
#include "hyperdo/analysis/network.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo::networks {
namespace {

constexpr std::array<std::string_view, 3> kPoolNames{"mean", "sum", "any"};
/// Edges, terms and states, counted each time that they are stated.
constexpr std::size_t kMostStated = 100'000;

/// Variables on one side of a sign.
struct Side {
  std::vector<VertexId> own = {};
  std::vector<Others> others = {};

  std::size_t size() const { return own.size() + others.size(); }
  std::vector<Side> singly() const {
    std::vector<Side> sides;
    sides.reserve(size());
    for (const VertexId variable : own) sides.push_back({{variable}, {}});
    for (const Others& each : others) sides.push_back({{}, {each}});
    return sides;
  }
  /// Without regard to whose they are.
  std::vector<VertexId> variables() const {
    std::vector<VertexId> all = own;
    for (const Others& each : others) {
      if (std::ranges::count(all, each.variable) == 0) all.push_back(each.variable);
    }
    return all;
  }
};

class TemplateReader {
 public:
  explicit TemplateReader(const StructureScanner& scanner) : in_(scanner) {}

  void read() {
    for (; !in_.token().empty(); in_.advance()) {
      if (!in_.at_break()) statement();
      if (!at_end()) in_.expected("->, <-, --, =>, =, a comma or the end of the statement");
    }
  }

  /// Its errors have no one place in the text.
  Template finish() && {
    if (unit_.variables.size() == 0) {
      throw InputError("there is no variable; write statements such as 'mean(a) -> y'");
    }
    graph_.vertices = outline_.vertices = unit_.variables;
    outline_.arrows = graph_.arrows;
    outline_.lines = graph_.lines;
    const Structure outline(std::move(outline_));
    require_few_cliques();
    const Hypergraph canonical = Structure(std::move(graph_)).hypergraph();
    for (HyperedgeId edge; edge < canonical.hyperedge_count(); ++edge) {
      auto [tail, head] = canonical.hyperedge(edge);
      add_terms({std::move(tail)}, {std::move(head)});
    }
    const Hypergraph& graph = outline.outline();
    unit_.states.resize(graph.vertex_count());
    for (VertexId variable; variable < graph.vertex_count(); ++variable) {
      unit_.stage_of.push_back(graph.component_of(variable));
      if (!graph.incoming(variable).empty()) term_like({{variable}});
    }
    for (ComponentId component; component < graph.component_count(); ++component) {
      const auto members = graph.members(component);
      unit_.stages.push_back({{members.begin(), members.end()}});
    }
    std::ranges::stable_sort(unit_.terms, {}, [&](const Term& term) {
      return std::tuple(unit_.stage_of[term.own.back()], term.is_line, term.others.has_value(),
                        term.own.size());
    });
    for (std::size_t i = 0; i < unit_.terms.size(); ++i) {
      unit_.stages[unit_.stage_of[unit_.terms[i].own.back()]].terms.push_back(i);
    }
    return std::move(unit_);
  }

 private:
  bool at_end() const { return in_.at_break() || in_.token().empty(); }

  /// Lists multiply, so a short text could ask for much.
  void count(std::size_t items) {
    stated_ += items;
    if (stated_ <= kMostStated) return;
    in_.fail<LimitError>(start_,
                         fmt::format("the template states more than {} edges, terms and states, "
                                     "the limit; state each once, and shorten the lists",
                                     kMostStated));
  }

  /// Each clique of lines is a term, so this stops long before the maximal ones could be listed.
  void require_few_cliques() const {
    std::set<std::pair<VertexId, VertexId>> lines;
    for (const auto [a, b] : graph_.lines) lines.insert(std::minmax(a, b));
    std::vector<std::vector<VertexId>> cliques;
    cliques.reserve(lines.size());
    for (const auto& [a, b] : lines) cliques.push_back({a, b});
    for (std::size_t i = 0; i < cliques.size(); ++i) {
      if (cliques.size() > kMaxNetworkParameters) refuse_size();
      const std::vector<VertexId> clique = cliques[i];
      for (const auto& [last, next] : lines) {
        const auto is_joined = [&, to = next](VertexId v) { return lines.contains({v, to}); };
        if (last != clique.back() || !std::ranges::all_of(clique, is_joined)) continue;
        cliques.emplace_back(clique).push_back(next);
      }
    }
  }

  std::string name() {
    std::string_view place = in_.token();
    std::string text = in_.take_name();
    if (text.empty()) in_.fail(place, "this name is empty; write one between the quotes");
    return text;
  }

  VertexId variable_named(const std::string& text) {
    return VertexId(unit_.variables.insert(text).first);
  }

  /// What follows "mean(".
  Others others(std::string_view pool, std::string_view place) {
    const auto* const found = std::ranges::find(kPoolNames, lower_case(pool));
    if (found == kPoolNames.end()) {
      in_.fail(place, "name other units' variables as mean(x), sum(x) or any(x)");
    }
    Others pooled{static_cast<Pool>(found - kPoolNames.begin()), variable_named(name())};
    if (in_.take("in")) pooled.relation = unit_.group_kinds.insert(name()).first + 1;
    if (!in_.take(")")) in_.expected("), or 'in' and the column that names the groups");
    return pooled;
  }

  Side side() {
    Side found;
    do {
      std::string_view place = in_.token();
      const std::string text = name();
      if (in_.take("(")) {
        found.others.push_back(others(text, place));
      } else {
        found.own.push_back(variable_named(text));
      }
      if (found.size() > kMaxNetworkParameters) refuse_size();
    } while (in_.take(","));
    return found;
  }

  void statement() {
    start_ = in_.token();
    Side left = in_.token() == "=>" ? Side() : side();
    if (in_.take(":")) return declare(left);
    if (in_.take("=>")) {
      const Side head = side();
      return hyperedge(left, head, values());
    }
    if (in_.token() == "<->" || (start_ == "hidden" && in_.at_name())) {
      in_.fail(start_, "a template has no hidden causes; each variable needs a column or values");
    }
    for (bool is_first = true; in_.token() == "->" || in_.token() == "<-" || in_.token() == "--";
         is_first = false) {
      const std::string_view sign = in_.token();
      in_.advance();
      Side right = side();
      if (in_.token() == "=" && (!is_first || left.size() * right.size() > 1)) {
        in_.fail(in_.token(), "a value belongs to one edge; give each edge its own statement");
      }
      const std::vector<double> given = values();
      count(left.size() * right.size());
      for (const Side& a : left.singly()) {
        for (const Side& b : right.singly()) {
          sign == "<-" ? edge(b, a, false, given) : edge(a, b, sign == "--", given);
        }
      }
      left = std::move(right);
    }
  }

  void declare(const Side& members) {
    Names labels;
    do {
      if (!labels.insert(name()).second) in_.fail(start_, "a state is listed twice; list it once");
    } while (in_.take(","));
    for (const std::string& label : labels.all()) {
      count(members.size() * (1 + label.size() / sizeof(std::string)));
    }
    unit_.states.resize(unit_.variables.size());
    for (const VertexId member : members.variables()) {
      if (!unit_.states[member].empty()) {
        in_.fail(start_, fmt::format("'{}' already has states; declare them once",
                                     unit_.variables[member]));
      }
      unit_.states[member].assign(labels.all().begin(), labels.all().end());
    }
  }

  std::vector<double> values() {
    std::vector<double> numbers;
    for (bool more = in_.take("="); more; more = in_.take(",")) {
      std::string_view place = in_.token();
      std::string text;  // 1e-3 is several tokens.
      for (; !at_end() && in_.token() != "," && in_.token().data() == place.data() + text.size();
           in_.advance()) {
        text += in_.token();
      }
      const std::optional<double> number = number_in(text);
      if (!number || std::abs(*number) > 100) {
        in_.fail(place, "write a log odds between -100 and 100 here, such as -0.3");
      }
      numbers.push_back(*number);
    }
    return numbers;
  }

  void edge(const Side& from, Side to, bool is_line, const std::vector<double>& given) {
    if (given.empty() && from.others.empty() && to.others.empty() && from.own != to.own) {
      (is_line ? graph_.lines : graph_.arrows).push_back({from.own[0], to.own[0]});
      return;
    }
    if (!is_line) return hyperedge(from, to, given);
    to.own.insert(to.own.end(), from.own.begin(), from.own.end());
    to.others.insert(to.others.end(), from.others.begin(), from.others.end());
    hyperedge({}, to, given);
  }

  void hyperedge(const Side& tail, const Side& head, std::vector<double> given) {
    if (head.own.empty()) {
      in_.fail(start_, "one of the unit's own variables must be influenced, as in 'mean(a) -> y'");
    }
    if (tail.others.size() + head.others.size() > 1) {
      in_.fail(start_, "a hyperedge takes one variable of other units; give each its own");
    }
    Hyperedge collapsed{tail.variables(), head.variables()};
    for (const VertexId variable : collapsed.head) {
      if (std::ranges::count(collapsed.tail, variable) == 0) continue;
      in_.fail(start_, fmt::format("'{0}' cannot be its own cause; for influence between units "
                                   "write a line, as in 'mean({0}) -- {0}'",
                                   format_name(unit_.variables[variable])));
    }
    outline_.hyperedges.push_back(std::move(collapsed));
    Term& whole = add_terms(tail, head);
    if (whole.is_line && head.others[0].pool == Pool::kAny &&
        (!whole.is_mutual() || head.others[0].relation == 0)) {
      in_.fail(start_,
               "no joint distribution has this line; any() is in a line only as 'any(y in group) "
               "-- y', so use mean() or sum()");
    }
    if (given.empty()) return;
    if (!whole.values.empty()) in_.fail(start_, "this term already has a value; give it once");
    whole.values = std::move(given);
  }

  /// Adds each interaction that meets the unit's own head, and returns that of all the variables.
  Term& add_terms(Side tail, Side head) {
    if (tail.size() + head.size() > 10) refuse_size();
    std::ranges::sort(tail.own);
    std::ranges::sort(head.own);
    const std::vector<Others>& pooled = head.others.empty() ? tail.others : head.others;
    const std::size_t own_count = tail.own.size() + head.own.size();
    Term* last = nullptr;
    for (unsigned subset = 1; subset < 1U << (own_count + pooled.size()); ++subset) {
      Term term{{}};
      for (std::size_t i = 0; i < own_count; ++i) {
        if (((subset >> i) & 1U) == 0) continue;
        const bool is_tail = i < tail.own.size();
        term.own.push_back(is_tail ? tail.own[i] : head.own[i - tail.own.size()]);
        term.tail_size += is_tail ? 1 : 0;
      }
      if (subset >> own_count != 0) {
        term.others = pooled[0];
        term.is_line = !head.others.empty();
      }
      if (!term.head().empty()) last = &term_like(term);
    }
    return *last;
  }

  Term& term_like(const Term& term) {
    count(1);
    const auto known = std::ranges::find_if(unit_.terms, [&](const Term& other) {
      return other.own == term.own && other.others == term.others;
    });
    if (known != unit_.terms.end()) return *known;
    if (unit_.terms.size() == kMaxNetworkParameters) refuse_size();
    return unit_.terms.emplace_back(term);
  }

  [[noreturn]] static void refuse_size() {
    throw LimitError(fmt::format(
        "the template has more than {} terms, the limit. Arrows into one variable stand for all "
        "their interactions; write 'a => y; b => y' to leave those out",
        kMaxNetworkParameters));
  }

  StructureScanner in_;
  std::string_view start_;
  std::size_t stated_ = 0;
  Template unit_{};
  /// The arrows and lines within a unit, which stand for their canonical hyperedges.
  Statements graph_{};
  /// Everything, with other units' variables as the unit's own. It has the stages as components.
  Statements outline_{};
};

}  // namespace

bool Template::uses_ties() const {
  return std::ranges::any_of(
      terms, [](const Term& term) { return term.others && term.others->relation == 0; });
}

bool Template::gives_every_value() const {
  return std::ranges::none_of(terms, [](const Term& term) { return term.values.empty(); });
}

Template parse_template(std::string_view text, std::string_view source) {
  const Progress none;
  TemplateReader reader(StructureScanner(text, source, none));
  reader.read();
  try {
    return std::move(reader).finish();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }
}

std::string term_name(const Template& unit, const Term& term, std::span<const std::string> states) {
  const auto word = [&](VertexId variable, std::size_t axis) {
    return format_name(unit.variables[variable]) + (states.empty() ? "" : "=" + states[axis]);
  };
  std::vector<std::string> tail;
  std::vector<std::string> head;
  for (std::size_t i = 0; i < term.own.size(); ++i) {
    (i < term.tail_size ? tail : head).push_back(word(term.own[i], i));
  }
  if (const auto& others = term.others) {
    const std::string group =
        others->relation == 0 ? "" : " in " + format_name(unit.group_kinds[others->relation - 1]);
    (term.is_line ? head : tail)
        .push_back(fmt::format("{}({}{})", kPoolNames[static_cast<std::size_t>(others->pool)],
                               word(others->variable, term.own.size()), group));
  }
  if (tail.empty() && head.size() == 2) {
    return fmt::format("{} -- {}", head[term.is_line ? 1 : 0], head[term.is_line ? 0 : 1]);
  }
  return fmt::format("{}{}=> {}", fmt::join(tail, ", "), tail.empty() ? "" : " ",
                     fmt::join(head, ", "));
}

}  // namespace hyperdo::networks
