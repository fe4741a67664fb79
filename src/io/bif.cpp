#include <fmt/format.h>

#include <iterator>
#include <utility>

#include "io/bif_scanner.hpp"
#include "io/formats.hpp"
#include "io/network.hpp"
#include "io/table_assembler.hpp"

namespace hyperdo {
namespace {

constexpr FormatWords kBifWords{"BIF", "variable block", "probability block",
                                "a comma separates numbers, so write decimals with a point"};

class BifReader {
 public:
  explicit BifReader(Source& source)
      : source_(source), scanner_(source), network_(source, kBifWords), table_(network_) {}

  Model read() {
    while (scanner_.peek() != '\0') read_block_or_free_text();
    for (const char* header : postponed_) {
      scanner_.move_to(header);
      read_probability(false);
    }
    return network_.take_model();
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

  void read_variable() {
    const char* place = scanner_.place();
    const VertexId variable = network_.declare(place, scanner_.name());
    scanner_.expect('{');
    while (!scanner_.accept('}')) {
      const std::string_view word = scanner_.word();
      if (is_keyword(word, "property")) {
        scanner_.skip_property();
      } else if (is_keyword(word, "type") && network_[variable].states.size() == 0) {
        read_type(variable);
      } else {
        source_.fail(place_of(word), "expected one type, a property or '}}' but found {}",
                     shown(word));
      }
    }
    network_.require_states(variable, "type discrete [ 2 ] { no, yes };");
  }

  void read_type(VertexId variable) {
    const DeclaredVariable& declared = network_[variable];
    if (const std::string_view type = scanner_.word(); !is_keyword(type, "discrete")) {
      source_.fail(place_of(type), "variable '{}' must have the type discrete, not {}",
                   declared.name, shown(type));
    }
    scanner_.expect('[');
    const char* place = scanner_.place();
    const std::size_t count = source_.count(scanner_.word(), "the number of states");
    scanner_.expect(']');
    scanner_.expect('{');
    while (scanner_.at_name()) {
      const char* label = scanner_.place();
      network_.add_state(label, variable, scanner_.name());
    }
    scanner_.expect('}');
    scanner_.accept(';');
    if (declared.states.size() != count) {
      source_.fail(place,
                   "variable '{}' declares {} states and lists {}; correct the count, or put names "
                   "with spaces in double quotes",
                   declared.name, count, declared.states.size());
    }
  }

  /// With `may_wait`, a block that names a variable not yet declared is left for later.
  void read_probability(bool may_wait) {
    const char* header = scanner_.place();
    scanner_.expect('(');
    VertexId child;
    std::vector<VertexId> parents;
    bool waits = false;
    for (bool is_child = true; is_child || scanner_.at_name(); is_child = false) {
      const char* place = scanner_.place();
      const std::string_view name = scanner_.name();
      const auto variable = may_wait ? network_.find(name) : network_.id(place, name);
      waits = waits || !variable;
      if (variable) (is_child ? child : parents.emplace_back()) = *variable;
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
    table_.start(header, child, std::move(parents));
    while (!scanner_.accept('}')) read_table_part();
    table_.finish();
  }

  void read_table_part() {
    const auto entries = [this](std::vector<double>& values) { scanner_.entries(values); };
    const std::string_view word = scanner_.word();
    if (word == "(") {
      while (scanner_.at_name()) {
        const char* label = scanner_.place();
        table_.add_label(label, scanner_.name());
      }
      table_.end_labels(scanner_.place());
      scanner_.expect(')');
      table_.read_row(place_of(word), entries);
    } else if (is_keyword(word, "table")) {
      table_.read_table(place_of(word), ChildAxis::kSlowest, entries);
    } else if (is_keyword(word, "default")) {
      table_.read_default(place_of(word), entries);
    } else if (is_keyword(word, "property")) {
      scanner_.skip_property();
    } else {
      source_.fail(place_of(word), "expected a row, table, default, property or '}}' but found {}",
                   shown(word));
    }
  }

  Source& source_;
  BifScanner scanner_;
  DeclaredNetwork network_;
  TableAssembler table_;
  std::vector<const char*> postponed_;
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
