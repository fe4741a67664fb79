#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hyperdo/causal/axioms.hpp"
#include "hyperdo/graph/separation.hpp"
#include "hyperdo/graph/structure.hpp"

/// In each answer, `structure` names the vertices, so it must include any hidden causes.
namespace hyperdo {

/// "a ⊥ b, c | d"
std::string to_text(const Hypergraph& graph, const Independence& statement);

/// "a -> c <- b", then a line for each junction.
std::string to_text(const Hypergraph& graph, const Route& route);
std::string to_json(const Hypergraph& graph, const Route& route);

struct SeparationAnswer {
  Structure structure;
  Independence question;
  /// Absent if the sets are separated.
  std::optional<Route> route;
};

std::string to_text(const SeparationAnswer& answer);
std::string to_json(const SeparationAnswer& answer);

struct SeparatorAnswer {
  Structure structure;
  /// Its `given` is what the separator must hold.
  Independence question;
  std::vector<VertexId> forbidden;
  std::optional<std::vector<VertexId>> separator;
};

std::string to_text(const SeparatorAnswer& answer);
std::string to_json(const SeparatorAnswer& answer);

struct StatementList {
  Structure structure;
  std::vector<Independence> statements = {};
  bool is_complete = true;
};

std::string to_text(const StatementList& list);
std::string to_json(const StatementList& list);

std::string to_text(const AxiomReport& report);
std::string to_json(const AxiomReport& report);

}  // namespace hyperdo
