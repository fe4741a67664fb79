#include "hyperdo/graph/formula.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graph/vertex_sets.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo {
namespace {

class FormulaWriter {
 public:
  FormulaWriter(const Formula& formula, const Notation& notation)
      : terms_(formula.terms), notation_(notation), labels_(terms_.size()) {
    const std::vector<VertexId> vertices = vertices_of(formula);
    names_.resize(vertices.back() + 1);
    depths_.resize(names_.size());
    for (const VertexId vertex : vertices) names_[vertex] = notation.name(vertex);
    label_repeated_terms();
  }

  WrittenFormula write() {
    WrittenFormula written{definition(terms_.size() - 1).second, {}};
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (labels_[i] != 0) written.parts.push_back(definition(i));
    }
    return written;
  }

 private:
  using Kind = FormulaTerm::Kind;

  /// Written in full, a formula can be exponentially longer than its list of terms.
  void label_repeated_terms() {
    constexpr double kMostInFull = 24;
    std::vector<double> lengths;
    std::vector<std::size_t> uses(terms_.size());
    for (const FormulaTerm& term : terms_) {
      double length = term.operands.empty() ? 1 : 0;
      for (const std::size_t operand : term.operands) {
        length += lengths[operand];
        ++uses[operand];
      }
      lengths.push_back(length);
    }
    if (lengths.back() <= kMostInFull) return;
    std::size_t count = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (uses[i] > 1 && !terms_[i].operands.empty()) labels_[i] = ++count;
    }
  }

  std::pair<std::string, std::string> definition(std::size_t position) {
    const FormulaTerm& term = terms_[position];
    const std::vector<VertexId> free = sets::either(term.subject, term.given);
    for (const VertexId vertex : free) ++depths_[vertex];
    std::pair<std::string, std::string> sides{reference(position), expression(term)};
    for (const VertexId vertex : free) --depths_[vertex];
    return sides;
  }

  std::string list(const std::vector<VertexId>& vertices) const {
    std::string text;
    for (const VertexId vertex : vertices) {
      text.append(text.empty() ? "" : ", ").append(names_[vertex]);
      text.append(depths_[vertex] - 1, '\'');
    }
    return text;
  }

  std::string arguments(const FormulaTerm& term) const {
    return fmt::format("({}{}{})", list(term.subject), term.given.empty() ? "" : notation_.bar,
                       list(term.given));
  }

  std::string reference(std::size_t position) const {
    return fmt::format("{}{}{}{}", notation_.label.first, labels_[position], notation_.label.second,
                       arguments(terms_[position]));
  }

  bool is_atom(std::size_t position) const {
    return labels_[position] != 0 || terms_[position].kind == Kind::kProbability;
  }

  std::string operand(std::size_t position, bool in_brackets) {
    if (labels_[position] != 0) return reference(position);
    std::string text = expression(terms_[position]);
    if (!in_brackets || is_atom(position)) return text;
    return fmt::format("{}{}{}", notation_.brackets.first, text, notation_.brackets.second);
  }

  std::string ratio(const FormulaTerm& term) {
    const bool is_slash = notation_.fraction.empty();
    const std::string above = operand(term.operands[0], is_slash);
    const std::string below = operand(term.operands[1], is_slash);
    return is_slash ? fmt::format("{} / {}", above, below)
                    : fmt::format("{}{{{}}}{{{}}}", notation_.fraction, above, below);
  }

  /// Effects go before their causes, and inner sums last, where they need no brackets.
  std::string sum(const FormulaTerm& term) {
    for (const VertexId vertex : term.summed) ++depths_[vertex];
    std::string text;
    if (!term.summed.empty()) {
      text = fmt::format("{}{}{}", notation_.sum.first, list(term.summed), notation_.sum.second);
    }
    std::vector<std::size_t> order(term.operands.rbegin(), term.operands.rend());
    std::ranges::stable_partition(order, [&](std::size_t position) { return is_atom(position); });
    for (std::size_t i = 0; i < order.size(); ++i) {
      const bool is_open = terms_[order[i]].kind == Kind::kSum && i + 1 < order.size();
      text.append(i == 0 ? "" : notation_.times).append(operand(order[i], is_open));
    }
    for (const VertexId vertex : term.summed) --depths_[vertex];
    return text;
  }

  std::string expression(const FormulaTerm& term) {
    if (term.kind == Kind::kProbability) return fmt::format("p{}", arguments(term));
    return term.kind == Kind::kSum ? sum(term) : ratio(term);
  }

  const std::vector<FormulaTerm>& terms_;
  const Notation& notation_;
  /// By term; zero for one that is written in place.
  std::vector<std::size_t> labels_;
  std::vector<std::string> names_;
  /// How many variables of each name are in scope.
  std::vector<std::size_t> depths_;
};

}  // namespace

std::vector<VertexId> vertices_of(const Formula& formula) {
  std::vector<VertexId> vertices = formula.terms.back().subject;
  vertices = sets::either(vertices, formula.terms.back().given);
  for (const FormulaTerm& term : formula.terms) {
    vertices.insert(vertices.end(), term.summed.begin(), term.summed.end());
  }
  return sets::sorted(std::move(vertices));
}

Notation plain_notation(const Names& names) {
  return {[&names](VertexId vertex) { return format_name(names[vertex]); }};
}

WrittenFormula write_formula(const Formula& formula, const Notation& notation) {
  return FormulaWriter(formula, notation).write();
}

std::string format_formula(const Formula& formula, const Notation& notation) {
  auto [text, parts] = write_formula(formula, notation);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += fmt::format("{} {} = {}", i == 0 ? ", where" : ";", parts[i].first, parts[i].second);
  }
  return text;
}

}  // namespace hyperdo
