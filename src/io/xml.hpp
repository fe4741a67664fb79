#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace hyperdo {

/// An XML file whose elements know their places in the source. Nothing outside it is ever loaded.
class XmlFile {
 public:
  /// The root's tag must be `root`, which like all tags here is in lower case and matches either.
  XmlFile(Source& source, std::string_view root);

  pugi::xml_node root() const { return document_.document_element(); }
  const char* place(pugi::xml_node element) const { return place_in_source(element.name()); }

  /// The child with this tag, or a null node. There may not be two.
  pugi::xml_node optional_child(pugi::xml_node element, std::string_view tag) const;
  pugi::xml_node child(pugi::xml_node element, std::string_view tag) const;

  /// Appends the table entries in the element's text.
  void entries(pugi::xml_node element, std::vector<double>& values) const;

 private:
  const char* place_in_source(const char* parsed) const {
    return source_.begin() + (parsed - buffer_.data());
  }
  void check_declarations();
  void check_depth() const;

  Source& source_;
  std::string buffer_;  // A copy of the text, parsed in place.
  pugi::xml_document document_;
};

inline bool has_tag(pugi::xml_node node, std::string_view tag) {
  return is_keyword(node.name(), tag);
}

/// An attribute's value, or the empty string. `name` is in lower case and matches either.
std::string_view attribute_of(pugi::xml_node element, std::string_view name);

/// An element's text, without comments and without the white space at its ends.
std::string text_of(pugi::xml_node element);

/// The pieces of `text` between white space.
std::vector<std::string_view> words_of(std::string_view text);

/// Throws InputError, naming `format`, for a name or state that XML text cannot keep.
void require_xml_names(const Model& model, std::string_view format);

/// Adds an element with text, which is escaped when it is written.
pugi::xml_node add_text(pugi::xml_node parent, const char* tag, const std::string& text);

std::string xml_text(const pugi::xml_document& document);

}  // namespace hyperdo
