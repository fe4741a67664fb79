#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"

namespace hyperdo {

/// Whether a product of potentials is divided by the components' normalisers.
enum class Normalisers : std::uint8_t { kIncluded, kOmitted };

/// Each hyperedge's posterior margin, summed over weighted rows of evidence: the expected counts of
/// EM, and the gradient of a log normaliser. It is planned once, for tables that change.
class Margins {
 public:
  /// Only the structure of `model` is used, and which of its tables are normalised: those must stay
  /// so. Normalisers must stay positive. Throws LimitError if a plan does not fit.
  Margins(const Model& model, Normalisers normalisers, EvidenceRows rows,
          std::vector<double> weights, const std::vector<Setting>& intervention = {},
          const QueryOptions& options = {});

  /// The estimated processor cycles of one `add_to`.
  double cycles() const;

  /// Adds to `margins`, which are laid out as `tables` are; a hyperedge whose whole head is
  /// intervened on gets nothing. Returns the weighted sum of the rows' log probabilities.
  double add_to(std::span<std::vector<double>> margins,
                std::span<const std::vector<double>> tables) const;

 private:
  struct Data;

  std::shared_ptr<const Data> data_;
};

}  // namespace hyperdo
