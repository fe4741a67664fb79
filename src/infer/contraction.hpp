#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "infer/circuit.hpp"
#include "infer/tree.hpp"

namespace hyperdo {

struct Factor {
  TensorId tensor;
  /// If the table is a conditional distribution, and the only one that gives its head variables
  /// theirs: how many of those it has. Summing them all out needs no arithmetic.
  std::optional<std::uint32_t> heads = {};
};

/// A product of factors as a network, which numbers their variables afresh.
struct Product {
  std::vector<Factor> factors;
  Network network;
  /// The circuit's number for each of the network's variables.
  std::vector<std::uint32_t> variables;
};

/// Two tensors whose product was maximised. Read from last to first, these recover the maximiser.
struct Choice {
  TensorId a;
  TensorId b;
};

/// A table of probabilities with an expectation carried beside it.
struct Scored {
  TensorId weight = Circuit::kOne;
  /// Each weight times the score that it adds. Absent if that is zero throughout.
  std::optional<TensorId> score = {};
};

/// A factor of a product in which weights multiply and scores add up.
struct ScoredFactor {
  Scored value;
  /// Its variables. It may lack axes for some, if another factor's weight has them.
  Scope scope;
  /// Whether the derivative with respect to it is wanted.
  bool is_wanted = false;
};

/// Thrown when no order is worth finishing; see kHopelessEntries.
struct Hopeless {};

/// Writes into a circuit the steps that reduce products of factors.
class Contractor {
 public:
  Contractor(Circuit& circuit, const Progress& progress);

  Product product_of(std::vector<Factor> factors, std::span<const std::uint32_t> kept = {});
  Ordering first_ordering(const Product& product);

  /// Tensors over the `kept` variables, whose product is the factors' sum over all others.
  std::vector<TensorId> sum(std::vector<Factor> factors, std::span<const std::uint32_t> kept = {});

  /// Numbers whose product is the maximum of the tensors' product.
  std::vector<TensorId> maximise(std::span<const TensorId> tensors, std::vector<Choice>& choices);

  /// Like `sum` with nothing kept, and sets `marginals[v]` to a table proportional to the marginal
  /// of each variable v in `wanted`. They come from the sum's derivatives, with no division.
  std::vector<TensorId> sum_with_marginals(const Product& product, Ordering start,
                                           std::span<const std::uint32_t> wanted,
                                           std::span<TensorId> marginals);

  /// Like `sum` with nothing kept, and replaces each factor that is `wanted` by a table
  /// proportional to the margin of its variables.
  std::vector<TensorId> sum_with_margins(std::vector<Factor>& factors,
                                         const std::vector<bool>& wanted);

  /// For each factor that is wanted, the product of all the others, summed to its scope. Nothing is
  /// divided, so this holds where the factor is zero. Without `wants_weights`, only the scores mean
  /// anything.
  std::vector<Scored> scored_derivatives(std::span<const ScoredFactor> factors, bool wants_weights);

 private:
  struct Pass {
    ContractionTree tree;  // Its scopes are in the circuit's numbers.
    std::vector<std::uint32_t> bottom_up;
    std::vector<TensorId> values;

    std::vector<TensorId> results() const;
  };

  Pass reduce(const Product& product, Ordering start, double passes, Reduction reduction);
  /// A pass over the weights, whose tree has one root.
  Pass reduce_weights(std::span<const ScoredFactor> factors, double passes);
  /// Calls `read(node, derivative)` on the nodes that are `differentiated`, from the roots down.
  template <class Read>
  void differentiate(const Pass& pass, const std::vector<bool>& differentiated, Read read);
  std::vector<std::uint32_t> rank_variables(const Pass& pass);
  std::vector<std::uint32_t> choose_sources(const Pass& pass, std::span<const std::uint32_t> wanted,
                                            std::vector<bool>& differentiated);

  Circuit& circuit_;
  /// One for all searches, since each may be too short to report.
  Reporter reporter_;
  /// Scratch, by the circuit's variables. An entry is checked before it is trusted, never cleared.
  std::vector<std::uint32_t> position_;
  std::vector<std::uint32_t> seen_;
  std::uint32_t stamp_ = 0;
};

}  // namespace hyperdo
