#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/graph/derived.hpp"
#include "hyperdo/graph/parameters.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo::view {

/// What takes listing a structure's hyperedges to find. What is past a limit is absent.
class StructureFacts {
 public:
  StructureFacts(const Structure& structure, std::vector<VertexId> intervened,
                 const Progress& progress);

  std::string formula(bool as_latex, std::size_t max_rows) const;
  /// Members for the formulas and the counts.
  std::string json() const;

  /// A row of counts for each of `stages`, whose titles may be empty, and notes on them.
  static std::string count_table(std::span<const std::string> titles,
                                 std::span<const StructureFacts> stages);

 private:
  std::vector<VertexId> intervened_;
  std::optional<Hypergraph> graph_;
  std::optional<ParameterCount> count_;
  std::optional<ParameterCount> shadow_count_;
  std::size_t undeclared_ = 0;
  std::vector<std::string> refusals_;
};

/// The hypergraph whose factorisation is printed for `structure` once `intervened` are fixed.
Hypergraph factorised_hypergraph(const Structure& structure, std::span<const VertexId> intervened,
                                 const Progress& progress);

}  // namespace hyperdo::view
