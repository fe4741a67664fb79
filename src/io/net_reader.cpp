#include <algorithm>
#include <utility>

#include "hyperdo/io/limits.hpp"
#include "io/formats.hpp"
#include "io/net_scanner.hpp"
#include "io/table_assembler.hpp"

namespace hyperdo {
namespace {

/// The attributes of a node that name its states.
struct NetStates {
  std::vector<std::pair<const char*, std::string>> labels;
  std::vector<std::pair<const char*, std::string>> values;
  std::string subtype;
};

class NetReader {
 public:
  explicit NetReader(Source& source)
      : source_(source),
        in_(source),
        network_(source, {"NET", "node", "potential"}),
        table_(network_, RowKind::kWeights) {}

  Model read() {
    const char* start = in_.place();
    const bool is_class = is_keyword(in_.token(), "class");
    if (is_class) {
      in_.name();
      in_.expect('{');
    } else {
      in_.move_to(start);
    }
    while (in_.peek() != '\0' && !(is_class && in_.peek() == '}')) read_block(is_class);
    if (is_class) in_.expect('}');
    if (in_.peek() != '\0') {
      source_.fail(in_.place(), "this follows the end of the class; keep one class in a file");
    }
    for (const char* header : postponed_) {
      in_.move_to(header);
      read_potential(false);
    }
    return network_.take_model();
  }

 private:
  void read_block(bool in_class) {
    const std::string_view word = in_.token();
    const auto is_any = [&](std::initializer_list<std::string_view> keywords) {
      return std::ranges::any_of(keywords, [&](auto keyword) { return is_keyword(word, keyword); });
    };
    if (in_class && in_.accept('=')) {
      in_.skip_value();
    } else if (is_any({"net"})) {
      skip_attributes();
    } else if (is_any({"potential"})) {
      read_potential(true);
    } else if (is_any({"node"})) {
      read_node();
    } else if (is_any({"discrete", "continuous"})) {
      const std::string_view kind = in_.token();
      if (!is_any({"discrete"}) || !is_keyword(kind, "node")) {
        network_.refuse_kind(place_of(word), in_.token(), fmt::format("{} {}", word, kind));
      }
      read_node();
    } else if (is_any({"decision", "utility", "function", "instance", "temporal"})) {
      network_.refuse_kind(place_of(word), in_.token(), word);
    } else {
      source_.fail(place_of(word),
                   "expected net, node or potential but found {}; is this a NET file?",
                   shown(word));
    }
  }

  /// Reads a block of "key = value;". `read_value` takes each value, with its semicolon.
  template <class ReadValue>
  void read_attributes(ReadValue read_value) {
    in_.expect('{');
    while (!in_.accept('}')) {
      if (in_.peek() == '\0') in_.expect('}');
      const std::string_view key = in_.token();
      in_.expect('=');
      read_value(key);
    }
  }

  void skip_attributes() {
    read_attributes([&](std::string_view) { in_.skip_value(); });
  }

  std::string read_name_value() {
    std::string name = in_.name();
    in_.expect(';');
    return name;
  }

  auto read_list() {
    std::vector<std::pair<const char*, std::string>> items;
    in_.expect('(');
    while (!in_.accept(')')) {
      const char* place = in_.place();
      items.emplace_back(place, in_.name());
      if (items.size() > kMaxFileStates) {
        source_.fail<LimitError>(place, "this list is past the limit of {} states; merge some",
                                 kMaxFileStates);
      }
    }
    in_.expect(';');
    return items;
  }

  void read_node() {
    const char* place = in_.place();
    const VertexId variable = network_.declare(place, in_.name());
    const std::string name_key = net_name_key(network_[variable].name);
    NetStates states;
    read_attributes([&](std::string_view key) {
      if (is_keyword(key, "states")) {
        states.labels = read_list();
      } else if (is_keyword(key, "state_values")) {
        states.values = read_list();
      } else if (is_keyword(key, "subtype")) {
        states.subtype = read_name_value();
      } else if (key == name_key) {
        network_.rename(place_of(key), variable, read_name_value());
      } else {
        in_.skip_value();
      }
    });
    add_states(variable, states);
    network_.require_states(variable, R"(states = ("no" "yes");)");
  }

  /// Numbered, interval and boolean nodes may leave their labels empty.
  void add_states(VertexId variable, NetStates& states) {
    auto& [labels, values, subtype] = states;
    const bool is_interval = is_keyword(subtype, "interval") && !values.empty();
    const std::size_t valued = values.size() - (is_interval ? 1 : 0);
    if (labels.empty()) labels.resize(valued, {network_[variable].place, ""});
    for (std::size_t k = 0; k < labels.size(); ++k) {
      auto& [place, label] = labels[k];
      if (label.empty() && labels.size() == valued) {
        label = values[k].second + (is_interval ? " - " + values[k + 1].second : "");
      } else if (label.empty() && labels.size() == 2 && is_keyword(subtype, "boolean")) {
        label = k == 0 ? "false" : "true";
      }
      network_.add_state(place, variable, label);
    }
  }

  /// With `may_wait`, a potential that names a node not yet declared is left for later.
  void read_potential(bool may_wait) {
    const char* header = in_.place();
    std::vector<VertexId> family;
    bool waits = false;
    const auto read_member = [&] {
      const char* place = in_.place();
      const std::string id = in_.name();
      const auto variable = may_wait ? network_.find(id) : network_.id(place, id);
      waits = waits || !variable;
      family.push_back(variable.value_or(VertexId()));
    };
    in_.expect('(');
    read_member();
    if (!in_.accept('|') && in_.peek() != ')') {
      source_.fail(in_.place(),
                   "a chain-graph potential, with several nodes before the bar, is not read; give "
                   "each node its own, or write the hyperedge in a JSON model file");
    }
    while (!in_.accept(')')) read_member();
    if (waits) {
      postponed_.push_back(header);
      return skip_attributes();
    }
    table_.start(header, family.front(), {family.begin() + 1, family.end()});
    read_data(header, network_[family.front()].name);
    table_.finish();
  }

  void read_data(const char* header, std::string_view name) {
    bool has_data = false;
    std::string_view unknown_list;
    read_attributes([&](std::string_view key) {
      if (is_keyword(key, "data")) {
        has_data = true;
        return table_.read_table(place_of(key), ChildAxis::kFastest,
                                 [&](std::vector<double>& values) { in_.entries(values); });
      }
      const bool is_list = in_.peek() == '(';
      if (!in_.skip_value()) return;
      if (is_keyword(key, "model_data")) {
        source_.fail(place_of(key),
                     "node '{}' is of the kind 'expression' (model_data), which is not read; "
                     "switch it to a manual table in Hugin",
                     name);
      }
      if (is_list && !is_keyword(key, "experience") && !is_keyword(key, "fading"))
        unknown_list = key;
    });
    if (has_data) return;
    if (!unknown_list.empty()) {
      source_.fail(place_of(unknown_list), "the potential of '{}' has {} but no data; add the data",
                   name, shown(unknown_list));
    }
    table_.read_default(header, [&](std::vector<double>& row) { row.assign(table_.width(), 1); });
  }

  Source& source_;
  NetScanner in_;
  DeclaredNetwork network_;
  TableAssembler table_;
  std::vector<const char*> postponed_;
};

}  // namespace

Model read_net(Source& source) { return NetReader(source).read(); }

}  // namespace hyperdo
