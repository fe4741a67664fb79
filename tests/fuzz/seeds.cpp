#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <iterator>
#include <set>

#include "fuzz/targets.hpp"
#include "hyperdo/io/files.hpp"
#include "io/disk.hpp"

namespace hyperdo::fuzz {
namespace {

constexpr std::size_t kLongestSeed = 6000;

constexpr auto kTroublesome = std::to_array<std::string_view>({"0",
                                                               "1",
                                                               "2",
                                                               "-1",
                                                               "-0",
                                                               "0.5",
                                                               "1,5",
                                                               "1e308",
                                                               "1e-320",
                                                               "1e999",
                                                               "nan",
                                                               "inf",
                                                               "999999",
                                                               "1e9",
                                                               "4294967296",
                                                               "18446744073709551615",
                                                               "null",
                                                               "true",
                                                               "[]",
                                                               "{}",
                                                               "()",
                                                               "\"\"",
                                                               "\"",
                                                               "\\",
                                                               "\\000",
                                                               "\xFF",
                                                               "\xE2\x82",
                                                               "\xC3\xA9",
                                                               "\r",
                                                               "\n",
                                                               ";",
                                                               ",",
                                                               "&#0;",
                                                               "&#10;",
                                                               "<!->",
                                                               "<a/>",
                                                               "<![CDATA[]]>",
                                                               "NA"});

std::vector<std::string> files_ending_in(std::string_view extension) {
  std::set<std::filesystem::path> paths;
  for (const char* folder : {"examples", "tests/io", "tests/fuzz/seeds"}) {
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
      if (path.extension() == extension) paths.insert(path);
    }
  }
  std::vector<std::string> texts;
  for (const std::filesystem::path& path : paths) {
    std::string& text = texts.emplace_back(read_file(path));
    const std::size_t longest = extension == ".csv" ? kLongestSeed / 10 : kLongestSeed;
    if (text.size() > longest) text.resize(text.rfind('\n', longest) + 1);
  }
  return texts;
}

std::string gzipped(std::string_view text) {
  const std::filesystem::path& path = scratch_file("");
  write_file(path, text, true);
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct Piece {
  std::size_t start;
  std::size_t size;
};

/// A word or number, one sign, or now and then a whole line.
Piece piece_of(std::string_view text, std::mt19937& random) {
  const bool is_line = random() % 4 == 0;
  const auto is_inside = [&](unsigned char c) {
    return is_line ? c != '\n' : std::isalnum(c) != 0 || c == '.' || c == '_';
  };
  std::size_t start = random() % text.size();
  std::size_t end = start + 1;
  if (!is_inside(text[start])) return {start, 1};
  while (start > 0 && is_inside(text[start - 1])) --start;
  while (end < text.size() && is_inside(text[end])) ++end;
  return {start, end - start + (is_line && end < text.size() ? 1 : 0)};
}

}  // namespace

std::vector<std::string> seeds_of(const Target& target) {
  if (target.extension == ".gz") {
    const std::string member = gzipped(files_ending_in(".bif").front());
    return {member, member + member, gzipped(std::string(90'000, ' '))};
  }
  std::vector<std::string> seeds = files_ending_in(target.extension);
  if (target.extension != ".json" && has_model_extension("f" + std::string(target.extension))) {
    for (const char* name : {"example2", "fever", "kidney_stones"}) {
      const Model model = load("examples/" + std::string(name) + ".json");
      seeds.push_back(format_model(model, format_named(target.extension)));
    }
  }
  std::erase_if(seeds, [&](const std::string& seed) { return !accepts(target, seed); });
  return seeds;
}

std::string mutated(std::string text, std::mt19937& random) {
  while (!text.empty()) {
    const auto [start, size] = piece_of(text, random);
    const auto [other_start, other_size] = piece_of(text, random);
    const std::string other = text.substr(other_start, other_size);
    switch (random() % 8) {
      case 0:
        text.erase(start, random() % 8 == 0 ? std::string::npos : size);
        break;
      case 1:
        text.insert(start, text.substr(start, size));
        break;
      case 2:
        text.insert(start, other);
        break;
      case 3:
      case 4:
        text.replace(start, size, other);
        break;
      case 5:
        text[start] = static_cast<char>(random());
        break;
      default:
        text.replace(start, size, kTroublesome[random() % kTroublesome.size()]);
    }
    if (random() % 3 != 0) break;
  }
  return text;
}

}  // namespace hyperdo::fuzz
