#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "hyperdo/io/limits.hpp"
#include "io/formats.hpp"
#include "io/network.hpp"
#include "io/rounding.hpp"
#include "io/uai_scanner.hpp"

namespace hyperdo {
namespace {

/// Nothing is reserved from a declared count: lists grow only as their items are read.
class UaiReader {
 public:
  explicit UaiReader(Source& source) : source_(source), scanner_(source) {}

  Model read() {
    const std::string_view kind = scanner_.word();
    const bool bayes = is_keyword(kind, "bayes");
    if (!bayes && !is_keyword(kind, "markov")) {
      source_.fail(place_of(kind), "a UAI file starts with BAYES or MARKOV, not {}", shown(kind));
    }
    read_sizes();
    read_scopes();
    for (Potential& factor : factors_) read_table(factor);
    if (const std::string_view extra = scanner_.word(); !extra.empty()) {
      source_.fail(place_of(extra), "{} comes after the last of the {} tables; check the counts",
                   shown(extra), factors_.size());
    }
    if (bayes && is_network()) direct_factors();
    place_constants();
    return source_.model(variables(), std::move(factors_));
  }

 private:
  void read_sizes() {
    const char* start = scanner_.place();
    const std::size_t limit = max_uai_states(source_.text().size());
    std::size_t states = 0;
    for (std::size_t left = scanner_.count("the number of variables"); left > 0; --left) {
      const char* place = scanner_.place();
      const std::size_t size = scanner_.count("a variable's number of states");
      if (size == 0) source_.fail(place, "variable {} has no states; it needs one", sizes_.size());
      if (size > limit - states) {
        source_.fail<LimitError>(place,
                                 "the variables have more than {} states in all, the limit for a "
                                 "file of this size; check the counts",
                                 limit);
      }
      states += size;
      sizes_.push_back(size);
    }
    if (sizes_.empty()) source_.fail(start, "the file has no variables");
  }

  void read_scopes() {
    const char* place = scanner_.place();
    const std::size_t count = scanner_.count("the number of tables");
    if (count > kMaxUaiTables) {
      source_.fail<LimitError>(place, "{} tables are past the limit of {}; merge some", count,
                               kMaxUaiTables);
    }
    while (factors_.size() < count) read_scope();
  }

  void read_scope() {
    std::vector<VertexId>& scope = factors_.emplace_back().head;
    for (std::size_t left = scanner_.count("the size of a scope"); left > 0; --left) {
      const char* place = scanner_.place();
      const std::size_t variable = scanner_.count("a variable's index");
      if (variable >= sizes_.size()) {
        source_.fail(place, "there is no variable {}; they are numbered from 0 to {}", variable,
                     sizes_.size() - 1);
      }
      scope.emplace_back(variable);
    }
  }

  void read_table(Potential& factor) {
    double needed = 1;
    for (const VertexId variable : factor.head) needed *= static_cast<double>(sizes_[variable]);
    const char* place = scanner_.place();
    const std::size_t size = scanner_.count("the size of a table");
    if (static_cast<double>(size) != needed) {
      source_.fail(place, "table {} of {} declares {} entries, and its scope needs {}",
                   &factor - factors_.data() + 1, factors_.size(), size, needed);
    }
    source_.add_table(place, needed);
    factor.table.reserve(std::min<std::size_t>(size, (source_.end() - place) / 2));
    while (factor.table.size() < size) factor.table.push_back(scanner_.entry());
  }

  /// Whether each variable is last in exactly one scope, and all rows are distributions.
  bool is_network() const {
    std::vector<bool> has_table(sizes_.size());
    for (const Potential& factor : factors_) {
      if (factor.head.empty() || has_table[factor.head.back()]) return false;
      has_table[factor.head.back()] = true;
      const std::size_t width = sizes_[factor.head.back()];
      for (std::size_t start = 0; start < factor.table.size(); start += width) {
        if (!is_rounded_distribution({&factor.table[start], width})) return false;
      }
    }
    return factors_.size() == sizes_.size();
  }

  void direct_factors() {
    for (Potential& factor : factors_) {
      factor.tail = std::exchange(factor.head, {factor.head.back()});
      factor.tail.pop_back();
      const std::size_t width = sizes_[factor.head.front()];
      for (std::size_t start = 0; start < factor.table.size(); start += width) {
        normalise({&factor.table[start], width});
      }
    }
  }

  /// A hyperedge needs a head, so a constant becomes a flat table over the smallest variable.
  void place_constants() {
    const VertexId smallest(std::ranges::min_element(sizes_) - sizes_.begin());
    for (Potential& factor : factors_) {
      if (!factor.head.empty()) continue;
      source_.add_table(nullptr, static_cast<double>(sizes_[smallest] - 1));
      factor = {{}, {smallest}, std::vector<double>(sizes_[smallest], factor.table.front())};
    }
  }

  std::vector<Variable> variables() const {
    std::vector<Variable> named(sizes_.size());
    for (std::size_t i = 0; i < named.size(); ++i) {
      named[i].name = std::to_string(i);
      named[i].states.reserve(sizes_[i]);
      for (std::size_t k = 0; k < sizes_[i]; ++k) named[i].states.push_back(std::to_string(k));
    }
    return named;
  }

  Source& source_;
  UaiScanner scanner_;
  std::vector<std::size_t> sizes_;
  std::vector<Potential> factors_;
};

bool is_numbered(std::span<const std::string> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(i)) return false;
  }
  return true;
}

std::string uai_text(const Model& model, std::string_view kind,
                     std::span<const Potential> factors) {
  std::string text = fmt::format("{}\n{}\n", kind, model.variable_count());
  const auto out = std::back_inserter(text);
  for (const VertexId variable : all_variables(model)) {
    fmt::format_to(out, "{}{}", variable == 0 ? "" : " ", model.state_count(variable));
  }
  fmt::format_to(out, "\n{}\n", factors.size());
  for (const Potential& factor : factors) {
    fmt::format_to(out, "{}", factor.tail.size() + factor.head.size());
    for (const std::size_t variable : factor.tail) fmt::format_to(out, " {}", variable);
    for (const std::size_t variable : factor.head) fmt::format_to(out, " {}", variable);
    text += '\n';
  }
  for (const Potential& factor : factors) {
    fmt::format_to(out, "\n{}\n", factor.table.size());
    const std::size_t width = model.state_count(factor.head.back());
    for (std::size_t start = 0; start < factor.table.size(); start += width) {
      fmt::format_to(out, "{}\n", fmt::join(std::span(factor.table).subspan(start, width), " "));
      check_written_bytes(text);
    }
  }
  return text;
}

}  // namespace

Model read_uai(Source& source) { return UaiReader(source).read(); }

Written write_uai(const Model& model) {
  const Hypergraph& graph = model.graph();
  const std::vector<VertexId> variables = all_variables(model);
  Written written;
  if (is_undirected(model)) {
    std::vector<Potential> factors;
    for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
      const auto table = model.table(edge);
      factors.push_back({{}, graph.hyperedge(edge).head, {table.begin(), table.end()}});
    }
    written.text = uai_text(model, "MARKOV", factors);
  } else {
    BayesianNetwork network = as_network(model, "UAI");
    written = {uai_text(model, "BAYES", network.tables), std::move(network.notices)};
  }
  if (!is_numbered(graph.names().all()) ||
      !std::ranges::all_of(variables, [&](VertexId v) { return is_numbered(model.states(v)); })) {
    written.notices.emplace_back(
        "UAI has no names, so variables and states are numbered from 0, in order. JSON keeps them");
  }
  return written;
}

}  // namespace hyperdo
