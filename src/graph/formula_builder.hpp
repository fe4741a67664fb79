#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "graph/vertex_sets.hpp"
#include "hyperdo/graph/formula.hpp"

namespace hyperdo {

/// Makes terms, simplified and each only once. A product is a list of terms, none of which is given
/// the subject of a later one. Throws LimitError for a formula too large to hold.
class FormulaBuilder {
 public:
  using Product = std::vector<std::size_t>;

  const FormulaTerm& operator[](std::size_t position) const { return *terms_[position]; }

  std::size_t probability(sets::Set subject, sets::Set given);
  std::size_t sum(const sets::Set& summed, Product product);
  /// The distribution of `subject` given all else, in the product's sum over `summed`.
  std::size_t conditional(const sets::Set& subject, const sets::Set& summed, Product product);

  /// The terms that `whole` needs.
  Formula finish(std::size_t whole) const;

 private:
  std::size_t add(FormulaTerm term);
  std::size_t ratio(std::size_t above, std::size_t below);
  std::optional<std::size_t> chained(std::size_t earlier, std::size_t later);
  Product merged(const Product& product);
  Product summed_out(const sets::Set& summed, const Product& product);
  Product linked(const sets::Set& subject, const sets::Set& summed, const Product& product) const;

  std::map<FormulaTerm, std::size_t> positions_;
  std::vector<const FormulaTerm*> terms_;
  std::size_t size_ = 0;
};

}  // namespace hyperdo
