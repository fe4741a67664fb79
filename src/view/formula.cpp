#include "hyperdo/view/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "view/factors.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

using view::Factor;

constexpr std::size_t kLineWidth = 100;

/// "left = a b c", broken between the words of the right side.
std::string equation(std::string_view left, std::span<const std::string> right) {
  constexpr std::string_view kIndent = "     ";
  std::string text = fmt::format("{} =", left);
  std::size_t column = view::display_width(text);
  for (const std::string& word : right) {
    const std::size_t width = 1 + view::display_width(word);
    if (column + width > kLineWidth) {
      text.append("\n").append(kIndent);
      column = kIndent.size();
    }
    text.append(" ").append(word);
    column += width;
  }
  return right.empty() ? text + " 1" : text;
}

class FactorNotation {
 public:
  FactorNotation(const Hypergraph& graph, std::size_t max_rows)
      : graph_(graph), max_rows_(max_rows) {}

  std::string joint(std::span<const Factor> factors, std::span<const VertexId> intervened) const {
    constexpr std::size_t kMostNamed = 10;
    std::vector<VertexId> free;
    for (const Factor& factor : factors) {
      free.insert(free.end(), factor.members.begin(), factor.members.end());
    }
    std::sort(free.begin(), free.end());
    const bool named = !free.empty() && free.size() <= kMostNamed;
    const std::string subject = named ? list(free) : view::counted(free.size(), "variable");
    if (intervened.empty()) return fmt::format("p({})", subject);
    return fmt::format("p({} | do({}))", subject, list(intervened));
  }

  std::string conditional(const Factor& factor) const {
    if (factor.parents.empty()) return fmt::format("p({})", list(factor.members));
    return fmt::format("p({} | {})", list(factor.members), list(factor.parents));
  }

  std::string definition(const Factor& factor, std::size_t number) const {
    std::vector<std::string> words = view::first_words(
        factor.terms.size(), max_rows_, [&](std::size_t i) { return potential(factor.terms[i]); });
    if (words.empty()) words.emplace_back("1");
    words.push_back(fmt::format("/ Z{}", number));
    if (!factor.parents.empty()) words.back() += fmt::format("({})", list(factor.parents));
    return equation("  " + conditional(factor), words);
  }

 private:
  std::string list(std::span<const VertexId> vertices) const {
    return view::symbols(graph_, vertices, view::most_names(max_rows_));
  }

  std::string potential(const view::Term& term) const {
    return fmt::format("{}({})", view::potential_name(term.source),
                       list(graph_.scope(term.source)));
  }

  const Hypergraph& graph_;
  std::size_t max_rows_;
};

}  // namespace

std::string factorisation(const Hypergraph& graph, std::span<const VertexId> intervened,
                          std::size_t max_rows) {
  const std::vector<Factor> factors = view::factors_of(graph, intervened);
  const FactorNotation notation(graph, max_rows);
  const auto conditional = [&](std::size_t i) { return notation.conditional(factors[i]); };
  std::string text = equation(notation.joint(factors, intervened),
                              view::first_words(factors.size(), max_rows, conditional));
  for (std::size_t i = 0; i < std::min(factors.size(), max_rows); ++i) {
    text += '\n' + notation.definition(factors[i], i + 1);
  }
  if (factors.size() > max_rows) {
    text += "\n  ... and " + view::counted(factors.size() - max_rows, "more component");
  }
  return text;
}

}  // namespace hyperdo
