#include "graph/formula_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

using TermKind = FormulaTerm::Kind;

constexpr std::size_t kMaxFormulaSize = 50'000'000;

/// One more than the largest vertex in the product.
std::size_t vertex_bound(const FormulaBuilder& terms, const FormulaBuilder::Product& product) {
  std::size_t bound = 0;
  for (const std::size_t factor : product) {
    for (const sets::Set* set : {&terms[factor].subject, &terms[factor].given}) {
      if (!set->empty()) bound = std::max(bound, set->back() + 1);
    }
  }
  return bound;
}

}  // namespace

std::size_t FormulaBuilder::add(FormulaTerm term) {
  const auto [entry, is_new] = positions_.try_emplace(std::move(term), terms_.size());
  if (!is_new) return entry->second;
  const FormulaTerm& kept = *terms_.emplace_back(&entry->first);
  size_ += kept.subject.size() + kept.given.size() + kept.summed.size() + kept.operands.size();
  if (size_ > kMaxFormulaSize) {
    throw LimitError(fmt::format(
        "the effect is identified, but its formula has over {} symbols; name fewer treatments or "
        "outcomes",
        kMaxFormulaSize));
  }
  return entry->second;
}

std::size_t FormulaBuilder::probability(sets::Set subject, sets::Set given) {
  return add({TermKind::kProbability, std::move(subject), std::move(given)});
}

/// The product as one term: p(a | c) p(b | a, c) is p(a, b | c), and q times r / q is r.
std::optional<std::size_t> FormulaBuilder::chained(std::size_t earlier, std::size_t later) {
  const FormulaTerm& first = *terms_[earlier];
  const FormulaTerm& second = *terms_[later];
  if (second.kind == TermKind::kRatio && second.operands[1] == earlier) return second.operands[0];
  if (first.kind != TermKind::kProbability || second.kind != TermKind::kProbability ||
      first.subject.size() + first.given.size() != second.given.size() ||
      !sets::has(second.given, first.subject[0]) ||
      sets::either(first.subject, first.given) != second.given) {
    return std::nullopt;
  }
  return probability(sets::either(first.subject, second.subject), first.given);
}

FormulaBuilder::Product FormulaBuilder::merged(const Product& product) {
  Product result;
  for (std::size_t factor : product) {
    for (std::size_t i = result.size(); i-- > 0;) {
      const std::optional<std::size_t> whole = chained(result[i], factor);
      const auto needs_it = [&](std::size_t between) {
        return !sets::both(terms_[between]->given, terms_[result[i]]->subject).empty();
      };
      if (!whole || std::any_of(result.begin() + i + 1, result.end(), needs_it)) continue;
      result.erase(result.begin() + i);
      factor = *whole;
      break;
    }
    result.push_back(factor);
  }
  return result;
}

/// Carries out the sums over variables that no factor is given.
FormulaBuilder::Product FormulaBuilder::summed_out(const sets::Set& summed,
                                                   const Product& product) {
  std::vector<bool> is_given(vertex_bound(*this, product));
  Product result;
  for (const std::size_t factor : std::views::reverse(product)) {
    const FormulaTerm& term = *terms_[factor];
    sets::Set kept = term.subject;
    std::erase_if(kept, [&](VertexId v) { return !is_given[v] && sets::has(summed, v); });
    if (kept.empty()) continue;
    for (const VertexId vertex : term.given) is_given[vertex] = true;
    const bool shrinks = term.kind == TermKind::kProbability && kept != term.subject;
    result.push_back(shrinks ? probability(std::move(kept), term.given) : factor);
  }
  std::ranges::reverse(result);
  return result;
}

std::size_t FormulaBuilder::sum(const sets::Set& summed, Product product) {
  for (std::size_t before = 0; before != product.size();) {
    before = product.size();
    product = summed_out(summed, merged(summed_out(summed, product)));
  }
  std::vector<bool> is_mentioned(vertex_bound(*this, product));
  sets::Set subjects;
  sets::Set given;
  for (const std::size_t factor : product) {
    for (const VertexId vertex : terms_[factor]->given) {
      if (!is_mentioned[vertex]) given.push_back(vertex);
      is_mentioned[vertex] = true;
    }
    for (const VertexId vertex : terms_[factor]->subject) {
      subjects.push_back(vertex);
      is_mentioned[vertex] = true;
    }
  }
  subjects = sets::sorted(std::move(subjects));
  sets::Set bound = sets::both(subjects, summed);
  if (bound.empty() && product.size() == 1) return product[0];
  return add({TermKind::kSum, sets::without(subjects, summed), sets::sorted(std::move(given)),
              std::move(bound), std::move(product)});
}

/// The factors that summed variables link to the subject. The others cancel from a conditional.
FormulaBuilder::Product FormulaBuilder::linked(const sets::Set& subject, const sets::Set& summed,
                                               const Product& product) const {
  const std::size_t first_factor = vertex_bound(*this, product);
  std::vector<bool> is_link(first_factor);
  for (const VertexId vertex : sets::either(subject, summed)) {
    if (vertex < first_factor) is_link[vertex] = true;
  }
  DisjointSets groups(first_factor + product.size());
  for (const VertexId vertex : subject) groups.join(vertex, subject[0]);
  for (std::size_t i = 0; i < product.size(); ++i) {
    for (const sets::Set* set : {&terms_[product[i]]->subject, &terms_[product[i]]->given}) {
      for (const VertexId vertex : *set) {
        if (is_link[vertex]) groups.join(vertex, first_factor + i);
      }
    }
  }
  Product result;
  for (std::size_t i = 0; i < product.size(); ++i) {
    if (groups.first(first_factor + i) == groups.first(subject[0])) result.push_back(product[i]);
  }
  return result;
}

std::size_t FormulaBuilder::ratio(std::size_t above, std::size_t below) {
  const FormulaTerm& top = *terms_[above];
  const FormulaTerm& bottom = *terms_[below];
  if (bottom.subject.empty()) return above;
  // p(a, b | c) / p(b | c) is p(a | b, c), also inside a sum.
  Product factors = top.kind == TermKind::kSum ? top.operands : Product{above};
  for (std::size_t& factor : factors) {
    const FormulaTerm& term = *terms_[factor];
    if (bottom.kind == TermKind::kProbability && term.kind == TermKind::kProbability &&
        term.given == bottom.given && term.subject.size() > bottom.subject.size() &&
        sets::without(bottom.subject, term.subject).empty()) {
      factor = probability(sets::without(term.subject, bottom.subject),
                           sets::either(term.given, bottom.subject));
      return sum(top.summed, std::move(factors));
    }
  }
  return add({TermKind::kRatio,
              sets::without(top.subject, bottom.subject),
              sets::either(top.given, bottom.subject),
              {},
              {above, below}});
}

std::size_t FormulaBuilder::conditional(const sets::Set& subject, const sets::Set& summed,
                                        Product product) {
  product = linked(subject, summed, summed_out(summed, product));
  const std::size_t above = sum(summed, product);
  return ratio(above, sum(sets::either(summed, subject), std::move(product)));
}

Formula FormulaBuilder::finish(std::size_t whole) const {
  std::vector<bool> is_needed(whole + 1);
  is_needed[whole] = true;
  for (std::size_t i = whole + 1; i-- > 0;) {
    if (!is_needed[i]) continue;
    for (const std::size_t operand : terms_[i]->operands) is_needed[operand] = true;
  }
  Formula formula;
  std::vector<std::size_t> positions(whole + 1);
  for (std::size_t i = 0; i <= whole; ++i) {
    if (!is_needed[i]) continue;
    positions[i] = formula.terms.size();
    for (std::size_t& operand : formula.terms.emplace_back(*terms_[i]).operands) {
      operand = positions[operand];
    }
  }
  return formula;
}

}  // namespace hyperdo
