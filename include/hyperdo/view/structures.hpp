#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/procedures.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/view/text.hpp"

/// Views of a structure without numbers. A part that is past a limit, such as the factorisation of
/// a graph with too many cliques, gives way to a note in text, and is null in JSON.
namespace hyperdo {

/// How `structure` factorises once `intervened` are fixed, with a potential for each vertex in no
/// head and for each hidden cause. Without arrows and lines, potentials keep their numbers.
std::string factorisation(const Structure& structure, std::span<const VertexId> intervened,
                          bool as_latex, std::size_t max_rows = kAllRows,
                          const Progress& progress = {});

/// The statements, and the text that states them.
std::string to_json(const Structure& structure);

/// Components, uniformity, factorisation and parameter counts.
struct StructureSummary {
  Structure structure;
  bool as_latex = false;
  Progress progress = {};
};

std::string to_text(const StructureSummary& summary, std::size_t max_rows = kAllRows);
std::string to_json(const StructureSummary& summary);

/// Every relation of a set of vertices.
struct SetSummary {
  Structure structure;
  std::vector<VertexId> set;
};

std::string to_text(const SetSummary& summary, std::size_t max_rows = kAllRows);
std::string to_json(const SetSummary& summary);

/// A structure after an intervention, with factorisations and parameter counts before and after.
struct InterventionSummary {
  Structure before;
  std::vector<VertexId> targets;
  Procedure procedure;
  /// From `intervene` with the members above.
  Structure after;
  bool as_latex = false;
  Progress progress = {};
};

std::string to_text(const InterventionSummary& summary, std::size_t max_rows = kAllRows);
std::string to_json(const InterventionSummary& summary);

}  // namespace hyperdo
