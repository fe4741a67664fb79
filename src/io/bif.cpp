#include <fmt/format.h>

#include <iterator>
#include <utility>

#include "io/bif_scanner.hpp"
#include "io/bif_table.hpp"
#include "io/formats.hpp"
#include "io/network.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

class BifReader {
 public:
  explicit BifReader(Source& source)
      : source_(source), scanner_(source), table_reader_(source, scanner_) {}

  Model read() {
    while (scanner_.peek() != '\0') read_block_or_free_text();
    for (const char* header : postponed_) {
      scanner_.move_to(header);
      read_probability(false);
    }
    if (declared_.empty()) source_.fail(nullptr, "there is no variable block; is this a BIF file?");
    std::vector<Variable> variables;
    variables.reserve(declared_.size());
    for (const auto& [name, states, place] : declared_) {
      if (potentials_[variables.size()].head.empty()) {
        source_.fail(place, "variable '{}' has no probability block; add one", name);
      }
      variables.push_back({name, {states.all().begin(), states.all().end()}});
    }
    declared_ = {};
    return source_.model(std::move(variables), std::move(potentials_));
  }

 private:
  /// Text between blocks is skipped, but not a brace, which would hide a misspelt block.
  void read_block_or_free_text() {
    const std::string_view word = scanner_.word();
    if (is_keyword(word, "probability") && scanner_.peek() == '(') {
      read_probability(true);
    } else if (is_keyword(word, "variable") && opens_block()) {
      read_variable();
    } else if (is_keyword(word, "network") && opens_block()) {
      if (scanner_.at_name()) scanner_.name();
      scanner_.expect('{');
      scanner_.skip_block();
    } else if (word == "{" || word == "}") {
      source_.fail(place_of(word),
                   "this brace belongs to no block. A block starts with 'network NAME', 'variable "
                   "NAME' or 'probability (...)', and a name with spaces goes in double quotes");
    }
  }

  /// Whether a brace comes next, or after a name.
  bool opens_block() {
    const char* start = scanner_.place();
    if (scanner_.at_name()) scanner_.name();
    const bool opens = scanner_.peek() == '{';
    scanner_.move_to(start);
    return opens;
  }

  /// Reads a name that is new to `names`, and adds it.
  void declare(Names& names, std::string_view what) {
    const char* place = scanner_.place();
    const std::string_view name = scanner_.name();
    if (name.empty()) source_.fail(place, "this {} has no name; name it", what);
    if (!is_utf8(name)) source_.fail(place, "this name is not UTF-8; save the file as UTF-8");
    if (!names.insert(name).second) {
      source_.fail(place, "the {} {} is declared twice; rename one of them", what, shown(name));
    }
  }

  void read_variable() {
    BifVariable& variable = declared_.emplace_back();
    potentials_.emplace_back();
    variable.place = scanner_.place();
    declare(names_, "variable");
    variable.name = names_.all().back();
    scanner_.expect('{');
    while (!scanner_.accept('}')) {
      const std::string_view word = scanner_.word();
      if (is_keyword(word, "property")) {
        scanner_.skip_property();
      } else if (is_keyword(word, "type") && variable.states.size() == 0) {
        read_type(variable);
      } else {
        source_.fail(place_of(word), "expected one type, a property or '}}' but found {}",
                     shown(word));
      }
    }
    if (variable.states.size() == 0) {
      source_.fail(
          variable.place,
          "variable '{}' has no states; add 'type discrete [ 2 ] {{ no, yes }};' or the like",
          variable.name);
    }
  }

  void read_type(BifVariable& variable) {
    if (const std::string_view type = scanner_.word(); !is_keyword(type, "discrete")) {
      source_.fail(place_of(type), "variable '{}' must have the type discrete, not {}",
                   variable.name, shown(type));
    }
    scanner_.expect('[');
    const char* place = scanner_.place();
    const std::size_t count = source_.count(scanner_.word(), "the number of states");
    scanner_.expect(']');
    scanner_.expect('{');
    while (scanner_.at_name()) declare(variable.states, "state");
    scanner_.expect('}');
    scanner_.accept(';');
    if (variable.states.size() != count) {
      source_.fail(place,
                   "variable '{}' declares {} states and lists {}; correct the count, or put names "
                   "with spaces in double quotes",
                   variable.name, count, variable.states.size());
    }
  }

  /// With `may_wait`, a block that names a variable not yet declared is left for later.
  void read_probability(bool may_wait) {
    const char* header = scanner_.place();
    scanner_.expect('(');
    Potential potential;
    family_.clear();
    bool waits = false;
    for (bool is_child = true; is_child || scanner_.at_name(); is_child = false) {
      const char* place = scanner_.place();
      const std::string_view name = scanner_.name();
      if (const auto position = names_.find(name)) {
        (is_child ? potential.head : potential.tail).emplace_back(*position);
        family_.push_back(&declared_[*position]);
      } else if (may_wait) {
        waits = true;
      } else {
        source_.fail(place, "'{:.60}' has no variable block{}", name,
                     suggestion(name, names_.all()));
      }
      if (is_child) scanner_.accept('|');
    }
    if (scanner_.peek() == '|') {
      source_.fail(scanner_.place(), "a probability block has one variable before the bar");
    }
    scanner_.expect(')');
    scanner_.expect('{');
    if (waits) {
      postponed_.push_back(header);
      scanner_.skip_block();
      return;
    }
    Potential& slot = potentials_[potential.head.front()];
    if (!slot.head.empty()) {
      source_.fail(header, "this is a second probability block for '{}'; keep one",
                   family_[0]->name);
    }
    potential.table = table_reader_.read(header, family_);
    slot = std::move(potential);
  }

  Source& source_;
  BifScanner scanner_;
  BifTableReader table_reader_;
  Names names_;
  std::vector<BifVariable> declared_;
  std::vector<Potential> potentials_;  // One for each variable, empty until its block is read.
  std::vector<const char*> postponed_;
  std::vector<const BifVariable*> family_;
};

/// A model's names as they are written.
struct Tokens {
  std::string name;
  std::vector<std::string> states;
};

/// Every row is labelled, which is the form that all readers agree on.
void append_probability(std::string& text, const Model& model, std::span<const Tokens> tokens,
                        const Potential& table) {
  const Tokens& child = tokens[table.head.front()];
  text += "probability ( " + child.name;
  for (std::size_t i = 0; i < table.tail.size(); ++i) {
    text += (i == 0 ? " | " : ", ") + tokens[table.tail[i]].name;
  }
  text += " ) {\n";
  std::vector<std::size_t> states(table.tail.size());
  for (std::size_t start = 0; start < table.table.size(); start += child.states.size()) {
    for (std::size_t i = 0; i < states.size(); ++i) {
      text += i == 0 ? "  (" : ", ";
      text += tokens[table.tail[i]].states[states[i]];
    }
    fmt::format_to(std::back_inserter(text), "{} {};\n", states.empty() ? "  table" : ")",
                   fmt::join(std::span(table.table).subspan(start, child.states.size()), ", "));
    check_written_bytes(text);
    next_row(model, table.tail, states);
  }
  text += "}\n";
}

}  // namespace

Model read_bif(Source& source) { return BifReader(source).read(); }

Written write_bif(const Model& model) {
  BayesianNetwork network = as_network(model, "BIF");
  std::string text = "network unknown {\n}\n";
  std::vector<Tokens> tokens;
  for (const VertexId variable : all_variables(model)) {
    auto& [name, states] = tokens.emplace_back();
    name = bif_token(model.name(variable));
    for (const std::string& state : model.states(variable)) states.push_back(bif_token(state));
    fmt::format_to(std::back_inserter(text),
                   "variable {} {{\n  type discrete [ {} ] {{ {} }};\n}}\n", name, states.size(),
                   fmt::join(states, ", "));
  }
  for (const Potential& table : network.tables) append_probability(text, model, tokens, table);
  return {std::move(text), std::move(network.notices)};
}

}  // namespace hyperdo
