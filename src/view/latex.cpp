#include "view/latex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "hyperdo/view/formula.hpp"
#include "view/factors.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// Keeps apart the pairs that TeX would join into a dash, a quotation mark or an inverted sign.
std::string latex_text(std::string_view text) {
  std::string latex = "\\text{";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    latex += text[i];
    if (pair == "--" || pair == "''" || (pair.size() == 2 && pair[1] == '`')) latex += "}\\text{";
  }
  return latex + "}";
}

}  // namespace

/// Signs are escaped in mathematics mode, the only place where LaTeX and MathJax agree on how.
std::string view::latex_name(std::string_view name) {
  if (name.size() == 1 && std::isalnum(static_cast<unsigned char>(name[0])) != 0) {
    return std::string(name);
  }
  constexpr std::string_view kSigns = "\\^~<>|#$%&_{}";
  const std::string shown = view::symbol(name);
  std::string latex;
  for (std::size_t start = 0; start < shown.size();) {
    const std::size_t end = std::min(shown.find_first_of(kSigns, start), shown.size());
    if (end > start) latex += latex_text(std::string_view(shown).substr(start, end - start));
    if (end == shown.size()) break;
    switch (const char sign = shown[end]) {
      case '\\':
        latex += "{\\backslash}";
        break;
      case '^':
        latex += "{\\wedge}";
        break;
      case '~':
        latex += "{\\sim}";
        break;
      case '<':
      case '>':
      case '|':
        latex += fmt::format("{{{}}}", sign);
        break;
      default:
        latex += fmt::format("\\{}", sign);
    }
    start = end + 1;
  }
  return latex;
}

std::string latex_factorisation(const Hypergraph& graph, std::span<const VertexId> intervened) {
  const auto list = [&](std::span<const VertexId> vertices) {
    return view::joined(view::first_words(vertices.size(), kAllRows, [&](std::size_t i) {
      return view::latex_name(graph.name(vertices[i]));
    }));
  };
  const auto product = [](std::span<const std::string> words) {
    return words.empty() ? "1" : view::joined(words, " \\, ");
  };
  std::vector<VertexId> free;
  std::vector<std::string> conditionals;
  std::string definitions;
  for (const view::Factor& factor : view::factors_of(graph, intervened)) {
    free.insert(free.end(), factor.members.begin(), factor.members.end());
    const std::string members = list(factor.members);
    conditionals.push_back(fmt::format(
        "p({}{}{})", members, factor.parents.empty() ? "" : " \\mid ", list(factor.parents)));
    std::vector<std::string> potentials;
    potentials.reserve(factor.terms.size());
    for (const view::Term& term : factor.terms) {
      potentials.push_back(
          fmt::format("\\psi_{{{}}}({})", term.source + 1, list(graph.scope(term.source))));
    }
    definitions += fmt::format(" \\\\\n{0} &= \\frac{{{1}}}{{\\sum_{{{2}}} {1}}}",
                               conditionals.back(), product(potentials), members);
  }
  std::sort(free.begin(), free.end());
  const std::string condition =
      intervened.empty() ? "" : fmt::format(" \\mid \\mathrm{{do}}({})", list(intervened));
  return fmt::format("\\begin{{aligned}}\np({}{}) &= {}{}\n\\end{{aligned}}", list(free), condition,
                     product(conditionals), definitions);
}

}  // namespace hyperdo
