#include "hyperdo/graph/markov.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/relations.hpp"

namespace hyperdo {

MarkovProperty markov_property(std::string_view name) {
  if (name == "local") return MarkovProperty::kLocal;
  if (name == "pairwise") return MarkovProperty::kPairwise;
  throw InputError(
      fmt::format("the Markov property must be 'local' or 'pairwise', not '{}'", name));
}

MarkovStatements::MarkovStatements(const Structure& structure, MarkovProperty property)
    : structure_(with_hidden_causes(structure)), property_(property) {}

bool MarkovStatements::advance() {
  const Hypergraph& graph = structure_.outline();
  while (next_vertex_ < graph.vertex_count()) {
    local_ = {{next_vertex_}, {}};
    done_ = 0;
    ++next_vertex_;
    local_.given = boundary(graph, local_.first);
    std::ranges::set_difference(non_descendants(graph, local_.first), local_.given,
                                std::back_inserter(local_.second), std::less<std::size_t>());
    std::erase(local_.second, local_.first[0]);
    if (!local_.second.empty()) return true;
  }
  return false;
}

std::optional<Independence> MarkovStatements::next() {
  if (property_ == MarkovProperty::kLocal) return advance() ? std::optional(local_) : std::nullopt;
  const Hypergraph& graph = structure_.outline();
  while (done_ < local_.second.size() || advance()) {
    const VertexId vertex = local_.first[0];
    const VertexId other = local_.second[done_++];
    if (other < vertex && graph.component_of(other) == graph.component_of(vertex)) continue;
    Independence statement{{vertex}, {other}};
    std::ranges::merge(local_.second, local_.given, std::back_inserter(statement.given),
                       std::less<std::size_t>());
    std::erase(statement.given, other);
    return statement;
  }
  return std::nullopt;
}

}  // namespace hyperdo
