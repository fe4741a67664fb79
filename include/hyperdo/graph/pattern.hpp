#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/names.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo {

/// A graph in which some directions are unknown, such as a CPDAG. Its undirected edges are not a
/// structure's lines, which mean mutual influence. Immutable.
///
/// A DAG extends a pattern if it has the pattern's adjacencies, arrows and immoralities, and no
/// other adjacency or immorality. There may be none.
class Pattern {
 public:
  /// Drops repeated edges. Throws InputError for an unknown vertex, a loop, or two different edges
  /// between one pair.
  Pattern(Names vertices, std::vector<Edge> arrows, std::vector<Edge> undirected);

  const Names& names() const { return *names_; }
  /// In increasing order.
  std::span<const Edge> arrows() const { return arrows_; }
  /// In increasing order, with the lesser vertex first.
  std::span<const Edge> undirected() const { return undirected_; }

 private:
  std::shared_ptr<const Names> names_;
  std::vector<Edge> arrows_;
  std::vector<Edge> undirected_;
};

bool is_extendable(const Pattern& pattern, const Progress& progress = {});

/// One DAG that extends the pattern. Throws NoAnswerError if no DAG extends it.
Structure dag_extension(const Pattern& pattern, const Progress& progress = {});

/// Directs each edge on which all extensions agree, by Meek's four rules. Throws NoAnswerError if
/// no DAG extends the pattern.
Pattern apply_meek_rules(const Pattern& pattern, const Progress& progress = {});

/// How many DAGs extend the pattern, exactly, in decimal digits. A CPDAG takes polynomial time.
/// Where further arrows join vertices that undirected edges connect, those parts are counted by
/// listing, and LimitError is thrown if that would take too long.
std::string count_dags(const Pattern& pattern, const Progress& progress = {});

/// Lists the DAGs that extend a pattern, each once, in linear memory.
class DagLister {
 public:
  explicit DagLister(const Pattern& pattern, const Progress& progress = {});
  DagLister(DagLister&&) noexcept;
  DagLister& operator=(DagLister&&) noexcept;
  ~DagLister();

  /// Nothing after the last.
  std::optional<Structure> next(const Progress& progress = {});

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace hyperdo
