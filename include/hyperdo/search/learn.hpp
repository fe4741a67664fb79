#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/data/source.hpp"
#include "hyperdo/graph/pattern.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/family.hpp"
#include "hyperdo/search/criterion.hpp"

namespace hyperdo {

inline constexpr std::size_t kMostLearnedVariables = 5000;

enum class StructureKind : std::uint8_t { kDag, kChain, kHypergraph };
/// How a DAG is found.
enum class DagMethod : std::uint8_t { kOrders, kHillClimbing, kPc };

/// "dag", "chain" or "hypergraph"; "orders", "hc" or "pc"; "sparse", "bic" or "bdeu". They throw
/// InputError for any other name.
StructureKind kind_named(std::string_view name);
DagMethod dag_method_named(std::string_view name);
Criterion criterion_named(std::string_view name);
std::string_view name_of(StructureKind kind);

/// Sets of variables by name, in causal order.
using Groups = std::vector<std::vector<std::string>>;

/// An option that is set, but that the learner has no use for, is an InputError.
struct LearnOptions {
  StructureKind kind = StructureKind::kDag;
  /// By default kOrders, and kHillClimbing past 250 variables, or 1,000 if at most 10 are
  /// categories.
  std::optional<DagMethod> method = {};

  /// For kOrders and kHillClimbing. By default kSparse.
  std::optional<Criterion> criterion = {};
  /// BDeu's equivalent sample size. By default 1.
  std::optional<double> sample_size = {};
  /// How many steps hill climbing walks on from a peak. By default 10.
  std::optional<std::size_t> tabu = {};

  /// For kPc and kChain: the level of each test, and the most variables that one conditions on.
  std::optional<double> alpha = {};
  std::optional<std::size_t> max_given = {};

  /// For kHypergraph: the most variables in a hyperedge, the weight of the extended BIC's further
  /// penalty, and a structure whose interactions are the only candidates.
  std::optional<std::size_t> max_order = {};
  std::optional<double> gamma = {};
  std::optional<Structure> refine = {};

  /// The variables. By default those of `refine`, or else all columns but the next three.
  std::vector<std::string> columns = {};
  std::vector<std::string> ignore = {};
  /// As in FitOptions.
  std::optional<std::string> weight = {};
  std::optional<std::string> intervened = {};
  Family family = Family::kCategorical;

  /// Here `a -> b` requires that arrow, and `a -- b` an edge of any kind. States may be declared.
  std::vector<Statements> required = {};
  /// Here `a -> b` forbids that arrow, and `a -- b` every edge.
  std::vector<Statements> forbidden = {};
  /// No arrow points to an earlier tier, and no line joins two. Other variables are free.
  Groups tiers = {};
  /// Tiers within which every edge is a line of mutual influence. Not for kDag.
  Groups blocks = {};
  /// Takes every edge that is left undirected as a line of mutual influence.
  bool mutual = false;

  /// How many resamples to learn from as well.
  std::size_t bootstrap = 0;
  std::uint64_t seed = 0;
  Progress progress = {};
};

/// The shares of resamples in which two variables were joined in each way.
struct EdgeStability {
  Edge pair;
  double forward = 0;
  double backward = 0;
  double undirected = 0;

  double adjacent() const { return forward + backward + undirected; }
};

struct HyperedgeStability {
  Hyperedge hyperedge;
  double share = 0;
};

/// Vertices are in the order of their names, whatever the order of the columns.
struct Learned {
  StructureKind kind = StructureKind::kDag;
  /// Every adjacency. An arrow is a direction that the data or the knowledge determine.
  Pattern pattern;
  /// The pattern's undirected edges, split into those that the user declared to be mutual
  /// influence, and those whose meaning is unknown.
  std::vector<Edge> lines = {};
  std::vector<Edge> undecided = {};
  /// For kChain the largest chain graph, and for kHypergraph the hyperedges. Its lines include the
  /// undecided pairs.
  std::optional<Structure> structure = {};
  /// Where tests contradicted one another or the knowledge, and what was done.
  std::vector<std::string> conflicts = {};
  /// What else the user should know, such as columns that are constant or copy another.
  std::vector<std::string> notes = {};
  /// The sum of the weights.
  double rows = 0;
  /// The criterion's value, for a DAG found by score in complete rows with measurements.
  std::optional<double> score = {};
  /// By vertex, where the user declared them or they are bins.
  std::vector<std::vector<std::string>> states = {};
  /// By vertex, the values between any bins.
  std::vector<std::vector<double>> cuts = {};

  std::size_t resamples = 0;
  /// Of each pair that the pattern or some resample joins, the most stable first.
  std::vector<EdgeStability> stability = {};
  /// The same for kHypergraph's hyperedges.
  std::vector<HyperedgeStability> hyperedge_stability = {};
};

/// `header` lists the table's columns, as `csv_columns` does; it is not read if `options.columns`
/// are given. Results depend neither on the order of the columns nor on the threads. Throws
/// LimitError past `kMostLearnedVariables`.
Learned learn(const DataSource& data, std::span<const std::string> header,
              const LearnOptions& options = {});

}  // namespace hyperdo
