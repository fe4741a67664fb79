#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "graph/vertex_sets.hpp"
#include "hyperdo/core/lists.hpp"
#include "hyperdo/graph/hypergraph.hpp"
#include "hyperdo/graph/identification.hpp"

namespace hyperdo {

/// What is asked of a HiddenDag. All of it is observed, except perhaps what a mechanism reads.
struct DagQuestion {
  sets::Set outcomes;
  sets::Set given = {};
  /// Vertices with uncertain evidence.
  sets::Set weighted = {};
  /// The treatments that follow a known mechanism, with the vertices it reads. The rest are set.
  std::map<VertexId, sets::Set> mechanisms = {};
};

/// How ID reaches one factor of the effect from the observed distribution. `districts[0]` is a
/// district of the ancestors. Each is cut down to `ancestral[i]`, of which the next is a district.
/// The last is the factor. All include the hidden vertices that connect them.
struct DistrictChain {
  std::vector<sets::Set> districts;
  std::vector<sets::Set> ancestral;
};

struct IdSearch {
  /// Of the factors, before the intervention.
  sets::Set ancestors;
  std::vector<DistrictChain> factors;
  /// At most one of these two, if the search failed.
  std::optional<Hedge> hedge;
  std::optional<VertexId> hidden_read;

  bool succeeded() const { return !hedge && !hidden_read; }
};

/// A DAG with hidden vertices, on which intervening on the treatments does what it does on a chain
/// graph. It stands for its latent projection, which can be quadratically larger.
///
/// In a component, the treatments come first, given the parents; then each connected piece of the
/// rest, given its boundary. A group of several vertices hangs from an added hidden vertex.
class HiddenDag {
 public:
  /// Without `keeps_lines`, it is the submodel in which no line has any strength.
  HiddenDag(const Hypergraph& graph, const sets::Set& hidden, const sets::Set& treatments,
            bool keeps_lines = true);

  std::size_t size() const { return rank_.size(); }
  std::span<const VertexId> parents(VertexId vertex) const { return parents_[vertex]; }
  std::span<const VertexId> children(VertexId vertex) const { return children_[vertex]; }
  /// The position in a topological order.
  std::size_t rank(VertexId vertex) const { return rank_[vertex]; }
  bool is_hidden(VertexId vertex) const { return is_hidden_[vertex]; }
  void set_hidden(VertexId vertex, bool hidden) { is_hidden_[vertex] = hidden; }
  /// Those of `vertices`, in topological order.
  std::vector<VertexId> observed(const sets::Set& vertices) const;

  /// The seeds and all that `next(vertex, add)` leads to, in the order they were found.
  template <class Next>
  std::vector<VertexId> reached(const std::vector<VertexId>& seeds, Next next) const {
    std::vector<bool> is_found(size());
    std::vector<VertexId> found;
    const auto add = [&](VertexId vertex) {
      ++steps_;
      if (is_found[vertex]) return;
      is_found[vertex] = true;
      found.push_back(vertex);
    };
    for (const VertexId seed : seeds) add(seed);
    for (std::size_t done = 0; done < found.size();) next(VertexId(found[done++]), add);
    return found;
  }

  /// What hidden causes connect to `vertex`, among the vertices that `is_inside` accepts.
  template <class Inside>
  std::vector<VertexId> district(VertexId vertex, Inside is_inside) const {
    return reached({vertex}, [&](VertexId at, const auto& add) {
      for (const VertexId parent : parents(at)) {
        if (is_hidden(parent)) add(parent);
      }
      if (!is_hidden(at)) return;
      for (const VertexId child : children(at)) {
        if (is_inside(child)) add(child);
      }
    });
  }

  std::vector<VertexId> ancestors(const std::vector<VertexId>& seeds) const;

  /// The graphical part of ID and IDC. The sets in the result are in no particular order.
  IdSearch search(const DagQuestion& question) const;
  /// A measure of the work done so far, which is the same on every machine.
  std::size_t steps() const { return steps_; }

 private:
  std::vector<bool> flags(const std::vector<VertexId>& vertices) const;
  std::span<const VertexId> inputs(const DagQuestion& question, VertexId vertex) const;
  std::vector<VertexId> needed_by(const DagQuestion& question) const;
  std::optional<Hedge> narrow(DistrictChain& chain, const std::vector<VertexId>& factor) const;

  std::size_t vertex_count_;
  Lists<VertexId> parents_;
  Lists<VertexId> children_;
  std::vector<std::size_t> rank_;
  std::vector<bool> is_hidden_;
  std::vector<bool> is_treated_;
  mutable std::size_t steps_ = 0;
};

/// The formula that a successful search stands for.
Formula id_formula(const HiddenDag& dag, const IdSearch& search, const Estimand& estimand,
                   const Progress& progress);

/// For a search that failed on the chain graph's DAG: a hedge, if one proves that the effect is not
/// identified.
std::optional<Hedge> proven_hedge(const Hypergraph& graph, const sets::Set& hidden,
                                  const sets::Set& treatments, const DagQuestion& question,
                                  const IdSearch& failed);

}  // namespace hyperdo
