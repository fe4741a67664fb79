#include <utility>

#include "io/formats.hpp"
#include "io/network.hpp"
#include "io/network_text.hpp"
#include "io/table_assembler.hpp"
#include "io/xml.hpp"

namespace hyperdo {
namespace {

class XmlbifReader {
 public:
  explicit XmlbifReader(Source& source)
      : source_(source),
        file_(source, "bif"),
        network_(source, {"XMLBIF", "<VARIABLE>", "<DEFINITION>"}),
        table_(network_),
        version_(attribute_of(file_.root(), "version")) {}

  Model read() {
    if (!version_.empty() && version_ != "0.2" && version_ != "0.3") {
      source_.fail(file_.place(file_.root()),
                   "this is XMLBIF version {}, and only 0.2 and 0.3 are read; save it as 0.3",
                   shown(version_));
    }
    std::vector<pugi::xml_node> definitions;
    for (const pugi::xml_node part : file_.child(file_.root(), "network")) {
      if (has_tag(part, "variable")) {
        read_variable(part);
      } else if (has_tag(part, "definition") || has_tag(part, "probability")) {
        definitions.push_back(part);
      } else if (!has_tag(part, "name")) {
        skip(part, "<VARIABLE>, <DEFINITION>");
      }
    }
    for (const pugi::xml_node definition : definitions) read_definition(definition);
    return network_.take_model();
  }

 private:
  /// Any element but a property could be a misspelt one that matters.
  void skip(pugi::xml_node part, std::string_view others) const {
    if (part.type() != pugi::node_element || has_tag(part, "property")) return;
    source_.fail(file_.place(part), "expected {} or <PROPERTY> but found <{:.60}>; remove it",
                 others, part.name());
  }

  void read_variable(pugi::xml_node element) {
    const char* place = file_.place(element);
    const std::string name = text_of(file_.child(element, "name"));
    const std::string type = text_of(file_.optional_child(element, "type"));
    for (const std::string_view kind : {attribute_of(element, "type"), std::string_view(type)}) {
      if (kind.empty() || is_keyword(kind, "nature") || is_keyword(kind, "chance") ||
          is_keyword(kind, "discrete")) {
        continue;
      }
      network_.refuse_kind(place, name, kind);
    }
    const VertexId variable = network_.declare(place, name);
    for (const pugi::xml_node part : element) {
      if (has_tag(part, "outcome") || has_tag(part, "value")) {
        network_.add_state(file_.place(part), variable, text_of(part));
      } else if (!has_tag(part, "name") && !has_tag(part, "type")) {
        skip(part, "<OUTCOME>");
      }
    }
    network_.require_states(variable, "<OUTCOME>yes</OUTCOME>");
  }

  VertexId named_by(pugi::xml_node element) const {
    return network_.id(file_.place(element), text_of(element));
  }

  /// Files of version 0.2 need not state it, and then their <PROBABILITY> tells.
  ChildAxis axis_of(pugi::xml_node definition) const {
    const bool is_old = version_.empty() ? has_tag(definition, "probability") : version_ == "0.2";
    return is_old ? ChildAxis::kSlowest : ChildAxis::kFastest;
  }

  auto entries_of(pugi::xml_node element) const {
    return [this, element](std::vector<double>& values) { file_.entries(element, values); };
  }

  void read_definition(pugi::xml_node element) {
    std::vector<VertexId> parents;
    for (const pugi::xml_node part : element) {
      if (has_tag(part, "given")) parents.push_back(named_by(part));
    }
    table_.start(file_.place(element), named_by(file_.child(element, "for")), std::move(parents));
    for (const pugi::xml_node part : element) {
      if (has_tag(part, "table")) {
        table_.read_table(file_.place(part), axis_of(element), entries_of(part));
      } else if (has_tag(part, "default")) {
        table_.read_default(file_.place(part), entries_of(part));
      } else if (has_tag(part, "entry")) {
        read_entry(part);
      } else if (!has_tag(part, "for") && !has_tag(part, "given")) {
        skip(part, "<GIVEN>, <TABLE>");
      }
    }
    table_.finish();
  }

  void read_entry(pugi::xml_node entry) {
    for (const pugi::xml_node part : entry) {
      if (has_tag(part, "value")) table_.add_label(file_.place(part), text_of(part));
    }
    table_.end_labels(file_.place(entry));
    table_.read_row(file_.place(entry), entries_of(file_.child(entry, "table")));
  }

  Source& source_;
  XmlFile file_;
  DeclaredNetwork network_;
  TableAssembler table_;
  std::string_view version_;
};

}  // namespace

Model read_xmlbif(Source& source) { return XmlbifReader(source).read(); }

Written write_xmlbif(const Model& model) {
  require_xml_names(model, "XMLBIF");
  BayesianNetwork network = as_network(model, "XMLBIF");
  const std::vector<Position> positions = layout_of(network).positions;
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("BIF");
  root.append_attribute("VERSION") = "0.3";
  pugi::xml_node body = root.append_child("NETWORK");
  add_text(body, "NAME", "network");
  for (const VertexId variable : all_variables(model)) {
    pugi::xml_node element = body.append_child("VARIABLE");
    element.append_attribute("TYPE") = "nature";
    add_text(element, "NAME", model.name(variable));
    for (const std::string& state : model.states(variable)) add_text(element, "OUTCOME", state);
    const auto [x, y] = positions[variable];
    add_text(element, "PROPERTY", fmt::format("position = ({}, {})", x, y));
  }
  for (const Potential& table : network.tables) {
    const pugi::xml_node element = body.append_child("DEFINITION");
    add_text(element, "FOR", model.name(table.head.front()));
    for (const VertexId parent : table.tail) add_text(element, "GIVEN", model.name(parent));
    add_text(element, "TABLE", spaced(table.table));
  }
  return {xml_text(document), std::move(network.notices)};
}

}  // namespace hyperdo
