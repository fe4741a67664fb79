#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "io/formats.hpp"
#include "io/rounding.hpp"
#include "io/table_assembler.hpp"
#include "io/xml.hpp"

namespace hyperdo {
namespace {

class XdslReader {
 public:
  explicit XdslReader(Source& source)
      : source_(source),
        file_(source, "smile"),
        network_(source, {"XDSL", "node", "table"}),
        table_(network_) {}

  Model read() {
    read_real_names();
    std::vector<pugi::xml_node> nodes;
    for (const pugi::xml_node node : file_.child(file_.root(), "nodes")) {
      if (node.type() != pugi::node_element) continue;
      declare(node);
      nodes.push_back(node);
    }
    if (const pugi::xml_node dynamic = file_.optional_child(file_.root(), "dynamic");
        dynamic.first_child()) {
      source_.fail(file_.place(dynamic), "temporal nodes are not read; unroll the network first");
    }
    for (VertexId variable; variable < nodes.size(); ++variable) define(nodes[variable], variable);
    return network_.take_model();
  }

 private:
  /// The names that the writer had to replace with identifiers.
  void read_real_names() {
    for (const pugi::xml_node name :
         file_.root().child("extensions").child("hyperdo").children("name")) {
      real_names_[attribute_of(name, "node")][attribute_of(name, "state")] = text_of(name);
    }
  }

  void declare(pugi::xml_node node) {
    const char* place = file_.place(node);
    const std::string_view id = attribute_of(node, "id");
    if (!has_tag(node, "cpt") && !has_tag(node, "deterministic") && !has_tag(node, "noisymax")) {
      network_.refuse_kind(place, id, node.name());
    }
    if (!attribute_of(node, "dynamic").empty()) network_.refuse_kind(place, id, "temporal");
    const VertexId variable = network_.declare(place, id);
    const auto own = real_names_.extract(id);
    const auto real_name = [&](std::string_view state, std::string_view otherwise) {
      return own && own.mapped().contains(state) ? own.mapped().at(state) : otherwise;
    };
    network_.rename(place, variable, real_name("", id));
    for (const pugi::xml_node state : node) {
      if (!has_tag(state, "state")) continue;
      const std::string_view label = attribute_of(state, "id");
      network_.add_state(file_.place(state), variable,
                         label.empty() ? label : real_name(label, label));
    }
    network_.require_states(variable, R"(<state id="yes" />)");
  }

  void define(pugi::xml_node node, VertexId variable) {
    std::vector<VertexId> parents;
    const pugi::xml_node list = file_.optional_child(node, "parents");
    const std::string ids = text_of(list);
    for (const std::string_view id : words_of(ids)) {
      parents.push_back(network_.id(file_.place(list), id));
    }
    if (has_tag(node, "noisymax")) {
      Noisy noisy = read_noisy_max(node, variable, parents);
      return network_.define({std::move(parents), {variable}, {}, std::move(noisy)});
    }
    table_.start(file_.place(node), variable, std::move(parents));
    const bool is_table = has_tag(node, "cpt");
    const pugi::xml_node numbers =
        file_.child(node, is_table ? "probabilities" : "resultingstates");
    table_.read_table(file_.place(numbers), ChildAxis::kFastest, [&](std::vector<double>& values) {
      is_table ? file_.entries(numbers, values) : append_results(numbers, variable, values);
    });
    table_.finish();
  }

  void append_results(pugi::xml_node list, VertexId variable, std::vector<double>& values) const {
    const auto& [name, states, place] = network_[variable];
    const std::string text = text_of(list);
    const std::vector<std::string_view> results = words_of(text);
    if (results.size() != table_.row_count()) {
      source_.fail(file_.place(list),
                   "'{}' needs {} resulting states and has {}; give one for each setting of its "
                   "parents",
                   name, table_.row_count(), results.size());
    }
    Names ids;
    for (const pugi::xml_node state : list.parent()) {
      if (has_tag(state, "state")) ids.insert(attribute_of(state, "id"));
    }
    for (const std::string_view result : results) {
      const auto state = ids.find(result);
      if (!state) {
        source_.fail(file_.place(list), "variable '{}' has no state '{:.60}'; its states are {}{}",
                     name, result, listed(ids.all()), suggestion(result, ids.all()));
      }
      values.resize(values.size() + states.size());
      values[values.size() - states.size() + *state] = 1;
    }
  }

  /// For each parent in turn, its states from the strongest to the one that is off.
  std::vector<std::size_t> read_strengths(pugi::xml_node node,
                                          std::span<const VertexId> parents) const {
    std::vector<std::size_t> declared;
    for (const VertexId parent : parents) {
      for (std::size_t k = 0; k < network_[parent].states.size(); ++k) declared.push_back(k);
    }
    const pugi::xml_node list = file_.optional_child(node, "strengths");
    if (!list) return declared;
    std::vector<double> numbers;
    file_.entries(list, numbers);
    bool is_valid = numbers.size() == declared.size();
    for (std::size_t i = 0, start = 0; is_valid && i < parents.size(); ++i) {
      const auto own = std::span(numbers).subspan(start, network_[parents[i]].states.size());
      std::vector sorted(own.begin(), own.end());
      std::ranges::sort(sorted);
      is_valid = std::equal(sorted.begin(), sorted.end(), &declared[start],
                            [](double a, std::size_t b) { return a == static_cast<double>(b); });
      start += own.size();
    }
    if (!is_valid) {
      source_.fail(file_.place(list),
                   "the strengths of '{:.60}' do not fit its parents; for each in turn, list the "
                   "positions of all its states once, counting from 0",
                   attribute_of(node, "id"));
    }
    return {numbers.begin(), numbers.end()};
  }

  Noisy read_noisy_max(pugi::xml_node node, VertexId effect, std::span<const VertexId> parents) {
    const std::string& name = network_[effect].name;
    const std::size_t width = network_[effect].states.size();
    const pugi::xml_node list = file_.child(node, "parameters");
    const char* place = file_.place(list);
    std::size_t rows = 1;
    for (const VertexId parent : parents) rows += network_[parent].states.size();
    // Each step of the chain that answers queries has the effect's states twice.
    source_.add_table(place, static_cast<double>(rows) * static_cast<double>(width * width));
    std::vector<double> columns;
    file_.entries(list, columns);
    if (columns.size() != rows * width) {
      source_.fail(place,
                   "'{}' needs {} parameters and has {}; give a distribution for each state of "
                   "each parent, and one for the leak",
                   name, rows * width, columns.size());
    }
    const auto column = [&](std::size_t i) { return std::span(columns).subspan(i * width, width); };
    for (std::size_t i = 0; i < rows; ++i) {
      if (!is_rounded_distribution(column(i))) {
        source_.fail(place, "distribution {} of '{}' sums to {:.10g}; make it sum to 1", i + 1,
                     name, std::reduce(column(i).begin(), column(i).end()));
      }
      normalise(column(i));
    }
    const std::vector<std::size_t> strengths = read_strengths(node, parents);
    Noisy noisy{columns, true};
    std::size_t start = 0;
    for (const VertexId parent : parents) {
      const std::size_t end = start + network_[parent].states.size();
      for (std::size_t i = start; i < end; ++i) {
        std::ranges::copy(column(i), &noisy.links[(start + strengths[i]) * width]);
      }
      if (column(end - 1).back() != 1) {
        source_.fail(place,
                     "the weakest state of '{}' acts on '{}'; its distribution, number {}, must be "
                     "certain of the last state",
                     network_[parent].name, name, end);
      }
      start = end;
    }
    return noisy;
  }

  Source& source_;
  XmlFile file_;
  DeclaredNetwork network_;
  TableAssembler table_;
  /// By a node's identifier, and then a state's or, for the node itself, the empty one.
  std::map<std::string_view, std::map<std::string_view, std::string>> real_names_;
};

}  // namespace

Model read_xdsl(Source& source) { return XdslReader(source).read(); }

}  // namespace hyperdo
