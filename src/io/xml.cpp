#include "io/xml.hpp"

#include <algorithm>
#include <new>
#include <sstream>

#include "hyperdo/io/limits.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

bool is_xml_text(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

/// An editor that saves as UTF-8 leaves the declaration as it was, so the bytes decide too.
bool is_latin1_xml(std::string_view text) {
  constexpr std::size_t kLongestDeclaration = 200;
  const std::string_view start = text.substr(0, kLongestDeclaration);
  return pugi::xml_document().load_buffer(start.data(), start.size()).encoding ==
             pugi::encoding_latin1 &&
         std::ranges::any_of(text, [](unsigned char c) { return c > 0x7F; }) && !is_utf8(text);
}

/// Empty if only white space is left.
std::string_view take_word(std::string_view& rest) {
  const auto is_gap = [](char c) { return is_space(c); };
  const char* start = std::find_if_not(rest.begin(), rest.end(), is_gap);
  rest = {std::find_if(start, rest.end(), is_gap), rest.end()};
  return {start, rest.begin()};
}

bool fits_xml(std::string_view name) {
  return std::ranges::none_of(name, [](unsigned char c) { return c < ' '; }) &&
         name.find("\uFFFE") == std::string_view::npos &&
         name.find("\uFFFF") == std::string_view::npos && name.front() != ' ' && name.back() != ' ';
}

}  // namespace

XmlFile::XmlFile(Source& source, std::string_view root) : source_(source) {
  const auto marks =
      std::ranges::count_if(source.text(), [](char c) { return c == '<' || c == '='; });
  if (static_cast<std::size_t>(marks) > kMaxXmlMarks) {
    source.fail<LimitError>(
        nullptr, "the file is past the limit of {} tags and attributes; split it", kMaxXmlMarks);
  }
  if (is_latin1_xml(source.text())) source.decode_latin1();
  buffer_ = source.text();
  check_declarations();
  // Line ends stay as they are, so that text without a reference keeps its length.
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
      buffer_.data(), buffer_.size(), pugi::parse_default & ~pugi::parse_eol, pugi::encoding_utf8);
  if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!parsed) {
    source.fail(source.begin() + std::min<std::size_t>(parsed.offset, buffer_.size()),
                "this is not well-formed XML ({}); look for a missing tag, a file that is cut "
                "short, or a < that should be &lt;",
                parsed.description());
  }
  check_depth();
  if (!has_tag(this->root(), root)) {
    source.fail(
        place(this->root()),
        "expected <{}> but found <{:.60}>; a GeNIe file's name ends in .xdsl, and an XMLBIF "
        "file's in .xmlbif",
        root, this->root().name());
  }
  for (pugi::xml_node next = this->root().next_sibling(); next; next = next.next_sibling()) {
    if (next.type() != pugi::node_element) continue;
    source.fail(place(next), "this follows the end of the network; keep one network in a file");
  }
}

/// Refuses entities, which would stay unexpanded, and blanks aGrUM's comments with single dashes.
void XmlFile::check_declarations() {
  for (std::size_t at = buffer_.find("<!"); at != std::string::npos; at = buffer_.find("<!", at)) {
    const std::string_view rest = std::string_view(buffer_).substr(at);
    if (rest.starts_with("<!ENTITY")) {
      source_.fail(source_.begin() + at,
                   "entities are not read; write their text where they are used, and remove this");
    }
    const bool is_comment = rest.starts_with("<!--");
    const bool is_faulty = !is_comment && rest.starts_with("<!-");
    const std::string_view close = is_comment                      ? "-->"
                                   : is_faulty                     ? "->"
                                   : rest.starts_with("<![CDATA[") ? "]]>"
                                                                   : "!";
    const std::size_t length = rest.find(close);
    if (length == std::string_view::npos) return;
    if (is_faulty) std::fill_n(&buffer_[at], length + close.size(), ' ');
    at += length;
  }
}

void XmlFile::check_depth() const {
  struct Walker : pugi::xml_tree_walker {
    pugi::xml_node too_deep;

    bool for_each(pugi::xml_node& node) override {
      if (node.type() == pugi::node_element && depth() + 1 == kMaxNesting) too_deep = node;
      return too_deep.empty();
    }
  } walker;
  if (root().traverse(walker)) return;
  source_.fail<LimitError>(place(walker.too_deep),
                           "elements are nested past the limit of {} here; flatten them",
                           kMaxNesting);
}

pugi::xml_node XmlFile::optional_child(pugi::xml_node element, std::string_view tag) const {
  pugi::xml_node found;
  for (const pugi::xml_node node : element) {
    if (!has_tag(node, tag)) continue;
    if (found) source_.fail(place(node), "this is a second <{}>; keep one", node.name());
    found = node;
  }
  return found;
}

pugi::xml_node XmlFile::child(pugi::xml_node element, std::string_view tag) const {
  if (const pugi::xml_node found = optional_child(element, tag)) return found;
  source_.fail(place(element), "this <{}> has no <{}>; add one", element.name(), tag);
}

void XmlFile::entries(pugi::xml_node element, std::vector<double>& values) const {
  for (const pugi::xml_node node : element) {
    if (!is_xml_text(node)) {
      source_.fail(place(node), "expected numbers but found <{:.60}>; remove it", node.name());
    }
    for (std::string_view rest = node.value(), word; !(word = take_word(rest)).empty();) {
      values.push_back(source_.entry(place_in_source(word.begin()), word));
    }
  }
}

std::string_view attribute_of(pugi::xml_node element, std::string_view name) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (is_keyword(attribute.name(), name)) return attribute.value();
  }
  return "";
}

std::string text_of(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node node : element) {
    if (is_xml_text(node)) text += node.value();
  }
  while (!text.empty() && is_space(text.back())) text.pop_back();
  text.erase(text.begin(), std::ranges::find_if_not(text, is_space));
  return text;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = take_word(text)).empty();) words.push_back(word);
  return words;
}

void require_xml_names(const Model& model, std::string_view format) {
  for (const VertexId variable : all_variables(model)) {
    if (fits_xml(model.name(variable)) && std::ranges::all_of(model.states(variable), fits_xml)) {
      continue;
    }
    throw InputError(fmt::format(
        "{} cannot hold the name or a state of variable '{}', which has a control character or a "
        "space at an end; rename it, or save as JSON",
        format, model.name(variable)));
  }
}

pugi::xml_node add_text(pugi::xml_node parent, const char* tag, const std::string& text) {
  pugi::xml_node element = parent.append_child(tag);
  if (!element.text().set(text.c_str())) throw std::bad_alloc();
  return element;
}

std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  text << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  document.save(text, "\t", pugi::format_default | pugi::format_no_declaration);
  return std::move(text).str();
}

}  // namespace hyperdo
