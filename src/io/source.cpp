#include "io/source.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "core/place.hpp"
#include "hyperdo/io/limits.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

/// Makes a message that quotes the input valid UTF-8, and spells out what would be invisible.
std::string printable(std::string_view message) {
  std::string text;
  for (const char c : as_utf8(message)) {
    text += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\x{:02x}", static_cast<int>(c))
                                                : std::string(1, c);
  }
  return boost::algorithm::replace_all_copy(text, "\u00A0", "<non-breaking space>");
}

}  // namespace

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, {},
                            [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
}

std::string shown(std::string_view piece) {
  constexpr std::size_t kLongest = 60;
  if (piece.empty()) return "the end of the file";
  return fmt::format("'{}{}'", piece.substr(0, kLongest), piece.size() > kLongest ? "..." : "");
}

Source::Source(std::string_view text, std::string_view name, const Progress& progress)
    : text_(without_byte_order_mark(text)),
      name_(name),
      reporter_(progress, "parsing"),
      next_report_(begin()) {
  if (std::ranges::all_of(text_, is_space)) fail(nullptr, "the file is empty");
  if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
    fail(begin() + zero, "a zero byte, so this is binary data or UTF-16; save it as UTF-8 text");
  }
}

void Source::decode_latin1() {
  std::u16string codes;
  for (const unsigned char byte : text_) codes += byte;
  decoded_ = boost::nowide::utf::convert_string<char>(codes.data(), codes.data() + codes.size());
  text_ = decoded_;
  next_report_ = begin();
}

double Source::entry(const char* place, std::string_view word) {
  reached(place);
  const char* cursor = word.begin();
  const double value = leading_entry(cursor, word.end());
  if (value >= 0 && cursor == word.end()) return value;
  refuse_entry(place, word);
}

std::size_t Source::count(std::string_view word, std::string_view what) const {
  std::size_t value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || stop != word.data() + word.size()) {
    fail(place_of(word), "expected {}, a whole number, but found {}", what, shown(word));
  }
  return value;
}

std::size_t Source::add_table(const char* place, double entries) {
  table_entries_ += entries;
  const std::size_t limit = max_table_entries(text_.size());
  if (table_entries_ > static_cast<double>(limit)) {
    fail<LimitError>(place,
                     "with this table of {} entries the file is past the limit of {} in all{}; "
                     "split large tables into smaller hyperedges",
                     entries, limit, limit < kMaxTableEntries ? ", for a file of its size" : "");
  }
  return static_cast<std::size_t>(entries);
}

Model Source::model(std::vector<Variable> variables, std::vector<Potential> potentials) const {
  try {
    return {std::move(variables), std::move(potentials)};
  } catch (const InputError& error) {
    fail(nullptr, "{}", error.what());
  }
}

std::string Source::located(const char* place, std::string_view message) const {
  if (place == nullptr) return printable(fmt::format("{}: {}", name_, message));
  return printable(fmt::format("{}:{}: {}", name_, line_and_column(text_, place), message));
}

void Source::report(const char* place) {
  constexpr std::ptrdiff_t kStep = 1 << 16;
  next_report_ = place + std::min(kStep, end() - place);
  reporter_.report(static_cast<double>(place - begin()) / static_cast<double>(text_.size()));
}

void Source::refuse_entry(const char* place, std::string_view word) const {
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (word.empty() || stop != word.data() + word.size()) {
    fail(place, "expected a number such as 0.25 or 1e-3, but found {}", shown(word));
  }
  if (error == std::errc::result_out_of_range) {
    fail(place, "{} is outside the range of numbers, about 1e-323 to 1e+308", shown(word));
  }
  fail(place, "the table has {}; entries must be finite and not negative", shown(word));
}

}  // namespace hyperdo
