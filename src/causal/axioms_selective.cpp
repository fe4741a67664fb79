#include <algorithm>
#include <set>
#include <utility>

#include "causal/axiom_trial.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Most pairs are settled by the two graphs alone, so more are looked at than are computed.
constexpr std::size_t kPairsPerStatement = 50;

/// The vertices that share a hyperedge with `vertex`; with `only_boundary`, not its children.
std::vector<VertexId> vertices_beside(const Hypergraph& graph, VertexId vertex,
                                      bool only_boundary = false) {
  std::vector<VertexId> found;
  const auto add = [&](std::span<const HyperedgeId> edges) {
    for (const HyperedgeId edge : edges) {
      const auto [first, second] = ends_of(graph, edge);
      found.push_back(first == vertex ? second : first);
    }
  };
  add(graph.incoming(vertex));
  if (!only_boundary) add(graph.outgoing(vertex));
  return found;
}

class SelectiveCheck {
 public:
  SelectiveCheck(const AxiomTrial& trial, AxiomReport& report)
      : trial_(trial), graph_(trial.graph()), model_(trial.engine.model()), report_(report) {}

  /// A model is Markov to its own shadow, zeros or not, and so to any graph that contains it.
  void check_markov() {
    start("Testing separations");
    const std::vector<Edge> lacking = edges_lacking();
    if (lacking.empty() && report_.summed_out.empty()) {
      report_.markov.verdict = Verdict::kHolds;
      return;
    }
    for (const Edge pair : lacking) {
      if (!go_on(report_.markov)) return;
      try_separation(pair);
    }
    const VertexSpan observed = trial_.observed;
    for (std::size_t gap = 1; gap < observed.size(); ++gap) {
      for (std::size_t i = 0; i + gap < observed.size(); ++i) {
        if (!go_on(report_.markov)) return;
        try_separation({observed[i], observed[i + gap]});
      }
    }
  }

  /// Without the edge from a to b, the rest of b's boundary separates them. So the edge is needed
  /// if they are dependent given that. The converse holds if b has no lines, or nothing is zero.
  void check_minimal() {
    start("Testing edges");
    const bool is_positive = has_no_zeros();
    const bool has_hidden = trial_.observed.size() < graph_.vertex_count();
    std::size_t needed = 0;
    for (HyperedgeId edge; edge < graph_.hyperedge_count() && go_on(report_.minimal); ++edge) {
      const Edge ends = ends_of(graph_, edge);
      std::vector<VertexId> rest = vertices_beside(graph_, ends.second, true);
      std::erase(rest, ends.first);
      const auto measured = measure({{ends.first}, {ends.second}, std::move(rest)});
      if (!measured) continue;
      if (trial_.is_dependent(*measured)) {
        ++needed;
        continue;
      }
      if (!report_.faithful.witness) report_.faithful = {Verdict::kFails, measured};
      const bool is_alone = graph_.members(graph_.component_of(ends.second)).size() == 1;
      if (!has_hidden && (is_alone || is_positive)) {
        report_.minimal = {Verdict::kFails, measured, ends};
      }
    }
    if (needed == graph_.hyperedge_count() && report_.markov.verdict == Verdict::kHolds) {
      report_.minimal.verdict = Verdict::kHolds;
    }
  }

  /// Tries the ends of each edge, then those of each path of two edges, alone and given its middle.
  void check_faithful() {
    start("Testing connections");
    for (HyperedgeId edge; edge < graph_.hyperedge_count() && go_on(report_.faithful); ++edge) {
      const auto [first, second] = ends_of(graph_, edge);
      try_connection({{first}, {second}});
    }
    for (VertexId middle; middle < graph_.vertex_count(); ++middle) {
      const std::vector<VertexId> ends = vertices_beside(graph_, middle);
      for (std::size_t j = 1; j < ends.size(); ++j) {
        for (std::size_t i = 0; i < j; ++i) {
          if (!go_on(report_.faithful)) return;
          const auto [first, second] = std::minmax(ends[i], ends[j]);
          try_connection({{first}, {second}});
          try_connection({{first}, {second}, {middle}});
        }
      }
    }
  }

 private:
  void start(std::string_view stage) {
    reporter_.emplace(trial_.options.progress, stage);
    tested_before_ = report_.tested;
    looked_at_ = 0;
  }

  /// Counts one more candidate, and says whether the axiom is still open and within its budget.
  bool go_on(const AxiomResult& result) {
    const std::size_t spent =
        std::max(report_.tested - tested_before_, ++looked_at_ / kPairsPerStatement);
    const std::size_t most = trial_.options.max_statements;
    if (result.verdict == Verdict::kFails || spent >= most) return false;
    reporter_->report(static_cast<double>(spent) / static_cast<double>(most));
    return true;
  }

  /// Nothing if the statement names a hidden vertex, or is too large.
  std::optional<MeasuredStatement> measure(Independence statement) {
    std::ranges::sort(statement.given, std::less<std::size_t>());
    std::vector<VertexId> axes = statement.given;
    axes.insert(axes.end(), {statement.first[0], statement.second[0]});
    const auto is_hidden = [&](VertexId vertex) { return !trial_.variable_of[vertex]; };
    if (std::ranges::any_of(axes, is_hidden)) return std::nullopt;
    const std::optional<JointTable> margin = margin_if_small(axes);
    ++(margin ? report_.tested : report_.skipped);
    if (!margin) return std::nullopt;
    return {{std::move(statement), dependence(*margin, axes.size() - 2, axes.size() - 1)}};
  }

  std::optional<JointTable> margin_if_small(VertexSpan axes) const {
    if (trial_.joint_states(axes) > kMostExhaustiveStates) return std::nullopt;
    try {
      return trial_.margin(axes);
    } catch (const LimitError&) {
      return std::nullopt;
    }
  }

  void try_separation(Edge pair) {
    Independence statement{{pair.first}, {pair.second}};
    const auto separator = minimal_separator(report_.structure, statement.first, statement.second);
    if (!separator) return;
    statement.given = *separator;
    if (separated(model_.graph(), variables(statement.first), variables(statement.second),
                  variables(statement.given))) {
      return;
    }
    const auto measured = measure(std::move(statement));
    if (measured && trial_.is_dependent(*measured)) report_.markov = {Verdict::kFails, measured};
  }

  void try_connection(Independence statement) {
    if (report_.faithful.witness || separated(graph_, statement)) return;
    const auto measured = measure(std::move(statement));
    if (measured && !trial_.is_dependent(*measured)) report_.faithful = {Verdict::kFails, measured};
  }

  std::vector<VertexId> variables(std::vector<VertexId> vertices) const {
    for (VertexId& vertex : vertices) vertex = *trial_.variable_of[vertex];
    return vertices;
  }

  /// The arrows and lines of the model's shadow, between observed vertices, that the structure
  /// lacks or has in another form.
  std::vector<Edge> edges_lacking() const {
    std::vector<std::optional<VertexId>> vertex_of(model_.variable_count());
    for (const VertexId vertex : trial_.observed) vertex_of[*trial_.variable_of[vertex]] = vertex;
    // A line counts in both directions.
    std::set<std::pair<std::size_t, std::size_t>> steps;
    for (const auto [from, to] : trial_.shadow.statements().arrows) steps.emplace(from, to);
    for (const auto [from, to] : trial_.shadow.statements().lines) {
      steps.insert({{from, to}, {to, from}});
    }
    std::vector<Edge> lacking;
    const auto collect = [&](std::span<const Edge> edges, bool are_lines) {
      for (const Edge edge : edges) {
        const std::optional<VertexId> from = vertex_of[edge.first];
        const std::optional<VertexId> to = vertex_of[edge.second];
        if (!from || !to) continue;
        if (!steps.contains({*from, *to}) || steps.contains({*to, *from}) != are_lines) {
          lacking.push_back({*from, *to});
        }
      }
    };
    const Structure own = shadow(Structure(model_.graph()));
    collect(own.statements().arrows, false);
    collect(own.statements().lines, true);
    return lacking;
  }

  bool has_no_zeros() const {
    for (HyperedgeId edge; edge < model_.graph().hyperedge_count(); ++edge) {
      if (model_.zero_count(edge) > 0) return false;
    }
    return true;
  }

  const AxiomTrial& trial_;
  const Hypergraph& graph_;
  const Model& model_;
  AxiomReport& report_;
  std::optional<Reporter> reporter_;
  std::size_t tested_before_ = 0;
  std::size_t looked_at_ = 0;
};

}  // namespace

void check_selectively(const AxiomTrial& trial, AxiomReport& report) {
  // Refuses a model that has no distribution, even if no statement needs computing.
  trial.engine.marginals({}, {}, {.progress = trial.options.progress});
  SelectiveCheck check(trial, report);
  check.check_markov();
  if (report.markov.verdict != Verdict::kFails) check.check_minimal();
  check.check_faithful();
}

}  // namespace hyperdo
