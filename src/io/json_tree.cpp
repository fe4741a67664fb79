#include "io/json_tree.hpp"

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>
#include <utility>

#include "hyperdo/io/limits.hpp"

namespace hyperdo {
namespace {

/// Feeds the parser from the source, and so knows how far it has read.
class Feed : public std::streambuf {
 public:
  explicit Feed(std::string_view text) {
    char* begin = const_cast<char*>(text.data());  // An input buffer is never written to.
    setg(begin, begin, begin + text.size());
  }
  const char* position() const { return gptr(); }
};

class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  TreeBuilder(Source& source, const Feed& feed, const TakeHyperedge& take)
      : source_(source), feed_(feed), take_(take), consumed_(source.begin()) {}

  Json result() && { return std::move(open_.front().items.front()); }

  bool null() override { return add(start(Json::Kind::kNull)); }
  bool boolean(bool value) override {
    return add(start(value ? Json::Kind::kTrue : Json::Kind::kFalse));
  }
  bool binary(binary_t& /*value*/) override { return null(); }
  bool number_integer(number_integer_t value) override { return add(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& text) override {
    if (value == 0 && text.find_first_of("123456789") < text.find_first_of("eE")) {
      source_.fail(token(), "{} is too small to tell from zero; scale the table", shown(text));
    }
    return add(value);
  }
  bool string(string_t& value) override {
    Json json = start(Json::Kind::kString);
    json.string = value;
    return add(std::move(json));
  }
  bool key(string_t& value) override {
    key_ = value;
    key_place_ = token();
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(Json::Kind::kObject); }
  bool start_array(std::size_t /*size*/) override { return open(Json::Kind::kList); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    token();
    Json json = std::move(open_.back());
    open_.pop_back();
    return add(std::move(json));
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const char* place = source_.begin() + std::min(position - 1, source_.text().size());
    // Keep the reason alone, without the library's code, its place and its copy of the input.
    std::string_view reason = error.what();
    reason = reason.substr(0, reason.find("; last read"));
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find("] ") + 2);
    if (reason.ends_with("UTF-8 byte")) {
      source_.fail(place, "this text is not UTF-8; save the file as UTF-8");
    }
    // JSON has no NaN or infinity, so a table that holds one fails here.
    if (open_.size() == 5 && open_[2].key == "hyperedges" && open_[4].key == "table") {
      source_.fail(
          place,
          "hyperedge {}: entry {} of the table is not valid JSON for a finite number: {:.200}",
          taken_ + open_[2].items.size() + 1, open_[4].numbers.size() + 1, reason);
    }
    source_.fail(place, "this is not valid JSON: {:.200}", reason);
  }

 private:
  /// The start of the token that the parser has just read.
  const char* token() {
    const char* place = std::exchange(consumed_, feed_.position());
    while (place != consumed_ && (is_space(*place) || *place == ',' || *place == ':')) ++place;
    source_.reached(place);
    return place;
  }

  Json start(Json::Kind kind) {
    Json json;
    json.kind = kind;
    json.place = token();
    if (open_.back().kind == Json::Kind::kObject) {
      json.key = std::move(key_);
      json.place = key_place_;
    }
    return json;
  }

  bool open(Json::Kind kind) {
    open_.push_back(start(kind));
    if (open_.size() > kMaxJsonDepth + 1) {
      source_.fail<LimitError>(open_.back().place,
                               "lists and objects are nested past the limit of {}", kMaxJsonDepth);
    }
    return true;
  }

  bool add(Json json) {
    Json& parent = open_.back();
    if (take_ && open_.size() == 3 && parent.key == "hyperedges" && parent.items.empty() &&
        parent.kind == Json::Kind::kList && json.kind == Json::Kind::kObject &&
        take_(open_[1], json)) {
      ++taken_;
      return true;
    }
    json.position = static_cast<std::uint32_t>(parent.items.size() + parent.numbers.size());
    parent.items.push_back(std::move(json));
    return true;
  }

  bool add(double number) {
    if (open_.back().kind == Json::Kind::kList) {
      token();
      open_.back().numbers.push_back(number);
      return true;
    }
    Json json = start(Json::Kind::kNumber);
    json.numbers = {number};
    return add(std::move(json));
  }

  Source& source_;
  const Feed& feed_;
  const TakeHyperedge& take_;
  std::size_t taken_ = 0;
  const char* consumed_;
  std::vector<Json> open_{1};  // A holder for the result, then the values that are not yet closed.
  std::string key_;
  const char* key_place_ = nullptr;
};

}  // namespace

bool has_few_json_values(std::string_view text) {
  if (text.size() <= kMaxJsonValues) return true;
  std::size_t count = 0;
  char last = 0;  // Outside strings and white space.
  for (std::size_t i = 0; i < text.size() && count <= kMaxJsonValues; ++i) {
    const char c = text[i];
    if (is_space(c)) continue;
    // A member is counted at its key.
    if (last != ':' && (c == '[' || c == '{' || c == '"' || c == 't' || c == 'f' || c == 'n')) {
      ++count;
    }
    last = c;
    if (c != '"') continue;
    for (++i; i < text.size() && text[i] != '"';) i += text[i] == '\\' ? 2 : 1;
  }
  return count <= kMaxJsonValues;
}

Json parse_json(Source& source, const TakeHyperedge& take) {
  if (!has_few_json_values(source.text())) {
    source.fail<LimitError>(
        nullptr, "the file is past the limit of {} JSON values; split the model", kMaxJsonValues);
  }
  Feed feed(source.text());
  std::istream stream(&feed);
  TreeBuilder builder(source, feed, take);
  nlohmann::json::sax_parse(stream, &builder);
  return std::move(builder).result();
}

std::string json_string(std::string_view text) { return nlohmann::json(text).dump(); }

}  // namespace hyperdo
