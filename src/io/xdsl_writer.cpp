#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "hyperdo/io/limits.hpp"
#include "hyperdo/model/noisy.hpp"
#include "io/formats.hpp"
#include "io/network_text.hpp"
#include "io/xml.hpp"

namespace hyperdo {
namespace {

constexpr IdentifierRules kXdslIdentifiers{.takes_unicode = true};

/// Whether each cause has a state that does nothing, as GeNIe requires.
bool fits_noisy_max(const Model& model, HyperedgeId edge) {
  std::vector<VertexId> with_off_state;
  for (const NoisyLink& link : links_of(model, edge)) {
    if (link.cause && link.is_off) with_off_state.push_back(link.cause->variable);
  }
  with_off_state.erase(std::unique(with_off_state.begin(), with_off_state.end()),
                       with_off_state.end());
  return with_off_state.size() == model.graph().tail(edge).size();
}

class XdslWriter {
 public:
  explicit XdslWriter(const Model& model)
      : model_(model),
        network_(as_network(model, "XDSL")),
        ids_(identifiers_for(model.graph().names().all(), kXdslIdentifiers)),
        is_reversed_(model.variable_count()) {}

  Written write() {
    adapt_noisy_mechanisms();
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("smile");
    root.append_attribute("version") = "1.0";
    root.append_attribute("id") = "Network";
    const pugi::xml_node nodes = root.append_child("nodes");
    pugi::xml_node extensions = root.append_child("extensions");
    pugi::xml_node genie = extensions.append_child("genie");
    genie.append_attribute("version") = "1.0";
    genie.append_attribute("app") = "hyperdo";
    genie.append_attribute("name") = "Network";
    real_names_ = extensions.append_child("hyperdo");
    const NetworkLayout layout = layout_of(network_);
    for (const VertexId variable : layout.order) {
      add_node(nodes, network_.tables[variable]);
      add_picture(genie, variable, layout.positions[variable]);
    }
    if (changed_.empty()) extensions.remove_child(real_names_);
    note_identifiers(network_.notices, "XDSL", changed_);
    return {xml_text(document), std::move(network_.notices)};
  }

 private:
  void adapt_noisy_mechanisms() {
    std::vector<VertexId> reversed;
    std::vector<VertexId> expanded;
    double entries = 0;
    for (const VertexId variable : all_variables(model_)) {
      const auto edge = noisy_edge(model_, variable);
      if (edge && !fits_noisy_max(model_, *edge)) {
        network_.tables[variable].table = full_table(model_, *edge);
        network_.tables[variable].noisy.reset();
        expanded.push_back(variable);
      } else if (edge && !model_.noisy(*edge)->last_is_off) {
        is_reversed_[variable] = true;
        reversed.push_back(variable);
      }
      check_written_entries(entries += static_cast<double>(network_.tables[variable].table.size()));
    }
    note_change(network_, model_, reversed,
                "XDSL has a noisy effect's off state last, so the states of these were reversed");
    note_change(network_, model_, expanded,
                "XDSL needs an off state for each noisy cause, so these became full tables");
  }

  /// The state at a position in the file's list, and equally the position of a state.
  std::size_t listed_state(VertexId variable, std::size_t k) const {
    return is_reversed_[variable] ? model_.state_count(variable) - 1 - k : k;
  }

  /// `state_id` is empty for the name of the node itself.
  void keep_name(const std::string& node_id, const std::string& state_id, const std::string& name) {
    const std::string& id = state_id.empty() ? node_id : state_id;
    if (id == name) return;
    changed_.push_back(fmt::format("'{}' as {}", name, id));
    pugi::xml_node element = add_text(real_names_, "name", name);
    element.append_attribute("node") = node_id.c_str();
    if (!state_id.empty()) element.append_attribute("state") = state_id.c_str();
  }

  void add_node(pugi::xml_node nodes, const Potential& table) {
    const VertexId variable = table.head.front();
    // A resulting state stands for a whole row, and must not take the file past its limit.
    const bool is_deterministic =
        !table.noisy && !table.tail.empty() && model_.state_count(variable) <= kEntriesPerByte &&
        std::ranges::all_of(table.table, [](double p) { return p == 0 || p == 1; });
    pugi::xml_node node = nodes.append_child(table.noisy        ? "noisymax"
                                             : is_deterministic ? "deterministic"
                                                                : "cpt");
    node.append_attribute("id") = ids_[variable].c_str();
    keep_name(ids_[variable], "", model_.name(variable));
    const auto states = identifiers_for(model_.states(variable), kXdslIdentifiers);
    for (std::size_t k = 0; k < states.size(); ++k) {
      const std::size_t state = listed_state(variable, k);
      node.append_child("state").append_attribute("id") = states[state].c_str();
      keep_name(ids_[variable], states[state], model_.states(variable)[state]);
    }
    std::vector<std::string_view> words;
    words.reserve(table.tail.size());
    for (const VertexId parent : table.tail) words.emplace_back(ids_[parent]);
    if (!words.empty()) add_text(node, "parents", fmt::to_string(fmt::join(words, " ")));
    if (table.noisy) return add_noisy_max(node, table);
    const std::vector<double> entries = in_listed_order(table);
    if (!is_deterministic) {
      add_text(node, "probabilities", spaced(entries));
      return;
    }
    words.clear();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i] == 1) words.emplace_back(states[i % states.size()]);
    }
    add_text(node, "resultingstates", fmt::to_string(fmt::join(words, " ")));
  }

  /// The rows follow the parents' states as the file lists them.
  std::vector<double> in_listed_order(const Potential& table) const {
    const std::size_t width = model_.state_count(table.head.front());
    std::vector<double> entries;
    entries.reserve(table.table.size());
    for (std::vector<std::size_t> states(table.tail.size()); entries.size() < table.table.size();
         next_row(model_, table.tail, states)) {
      std::size_t row = 0;
      for (std::size_t i = 0; i < states.size(); ++i) {
        row = row * model_.state_count(table.tail[i]) + listed_state(table.tail[i], states[i]);
      }
      std::copy_n(&table.table[row * width], width, std::back_inserter(entries));
    }
    return entries;
  }

  void add_noisy_max(pugi::xml_node node, const Potential& table) const {
    const VertexId effect = table.head.front();
    std::vector<NoisyLink> links = links_of(model_, *noisy_edge(model_, effect));
    auto first = links.begin();
    for (const VertexId cause : table.tail) {
      const auto last = std::next(first, static_cast<std::ptrdiff_t>(model_.state_count(cause)));
      std::stable_partition(first, last, [](const NoisyLink& link) { return !link.is_off; });
      first = last;
    }
    std::vector<std::size_t> strengths;
    std::vector<double> parameters;
    for (const auto& [cause, probabilities, is_off] : links) {
      if (cause) strengths.push_back(listed_state(cause->variable, cause->state));
      for (std::size_t k = 0; k < probabilities.size(); ++k) {
        parameters.push_back(probabilities[listed_state(effect, k)]);
      }
    }
    if (!strengths.empty()) add_text(node, "strengths", fmt::to_string(fmt::join(strengths, " ")));
    add_text(node, "parameters", spaced(parameters));
  }

  void add_picture(pugi::xml_node genie, VertexId variable, Position at) const {
    pugi::xml_node node = genie.append_child("node");
    node.append_attribute("id") = ids_[variable].c_str();
    add_text(node, "name", model_.name(variable));
    node.append_child("interior").append_attribute("color") = "e5f6f7";
    node.append_child("outline").append_attribute("color") = "000080";
    pugi::xml_node font = node.append_child("font");
    font.append_attribute("color") = "000000";
    font.append_attribute("name") = "Arial";
    font.append_attribute("size") = "8";
    add_text(node, "position", fmt::format("{} {} {} {}", at.x, at.y, at.x + 100, at.y + 50));
  }

  const Model& model_;
  BayesianNetwork network_;
  std::vector<std::string> ids_;
  std::vector<bool> is_reversed_;
  pugi::xml_node real_names_;
  std::vector<std::string> changed_;
};

}  // namespace

Written write_xdsl(const Model& model) {
  require_xml_names(model, "XDSL");
  return XdslWriter(model).write();
}

}  // namespace hyperdo
