#include "view/words.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>

#include "hyperdo/view/text.hpp"

namespace hyperdo::view {

std::string format_count(double count) {
  if (std::isinf(count)) return "more than 1e+23";
  if (count >= 1e12) return fmt::format("{:.1e}", count);
  return fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(std::round(count))));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string percentage(double probability) {
  if (probability == 0) return "0%";
  if (probability == 1) return "100%";
  if (probability < 0.001) return "<0.1%";
  if (probability > 0.999) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * probability);
}

std::string symbol(std::string_view name) {
  const bool plain = name.find_first_of(" ,()|=\"") == std::string_view::npos;
  return plain && printable(name) == name ? std::string(name) : fmt::format("{:?}", name);
}

std::string joined(std::span<const std::string> words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::size_t most_names(std::size_t max_rows) { return max_rows == kAllRows ? kAllRows : 10; }

std::string symbols(const Hypergraph& graph, std::span<const VertexId> vertices, std::size_t most) {
  return joined(first_words(vertices.size(), most,
                            [&](std::size_t i) { return symbol(graph.name(vertices[i])); }));
}

std::size_t display_width(std::string_view text) {
  // fmt pads by display width, which is never more than the number of bytes.
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

}  // namespace hyperdo::view
