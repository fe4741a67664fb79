#include "causal/polynomials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <map>
#include <type_traits>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "infer/search.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

constexpr std::string_view kScoreStage = "summing the score's distribution";

[[noreturn]] void refuse_score(const std::string& needed, const QueryOptions& options) {
  throw LimitError(fmt::format(
      "the score's distribution needs {} memory, and the limit is {}. Count fewer events, ask for "
      "the expectation alone, or raise the memory limit",
      needed, format_bytes(options.memory_limit)));
}

/// Where each setting of `variables` starts in `table`, which need not have them all.
template <class Number>
std::vector<std::size_t> polynomial_offsets(const Model& model,
                                            const PolynomialTable<Number>& table,
                                            std::span<const VertexId> variables) {
  const auto strides =
      row_major_strides(table.scope, [&](VertexId v) { return model.state_count(v); });
  std::vector<std::size_t> offsets{0};
  for (const VertexId variable : variables) {
    const auto axis = std::ranges::find(table.scope, variable);
    const std::size_t stride = axis == table.scope.end() ? 0 : strides[axis - table.scope.begin()];
    append_axis(offsets, 0, model.state_count(variable), stride * table.width);
  }
  return offsets;
}

/// The product of two tables, summed down to a scope.
template <class Number>
class PolynomialProduct {
 public:
  using Table = PolynomialTable<Number>;

  /// The inner loop runs over the coefficients of `wide`.
  PolynomialProduct(const Model& model, const Table& narrow, const Table& wide,
                    std::vector<VertexId> scope)
      : narrow_(narrow),
        wide_(wide),
        narrow_starts_(polynomial_offsets(model, narrow, scope)),
        wide_starts_(polynomial_offsets(model, wide, scope)),
        result_{std::move(scope), narrow.width + wide.width - 1} {
    std::vector<VertexId> summed;
    for (const Table* table : {&narrow, &wide}) {
      for (const VertexId v : table->scope) {
        if (std::ranges::count(result_.scope, v) + std::ranges::count(summed, v) == 0)
          summed.push_back(v);
      }
    }
    narrow_terms_ = polynomial_offsets(model, narrow, summed);
    wide_terms_ = polynomial_offsets(model, wide, summed);
    result_.values.resize(wide_starts_.size() * result_.width);
  }

  Table run(const Progress& progress) && {
    constexpr std::size_t kStepsPerJob = 1'000'000;
    const std::size_t entries = wide_starts_.size();
    const std::size_t each = 1 + kStepsPerJob / (wide_terms_.size() * narrow_.width * wide_.width);
    if (entries <= each) {
      fill(0, entries);
    } else {
      run_jobs((entries + each - 1) / each, kScoreStage, progress,
               [&](std::size_t job, const Progress&) {
                 fill(job * each, std::min(entries, (job + 1) * each));
               });
    }
    return std::move(result_);
  }

 private:
  void fill(std::size_t begin, std::size_t end) {
    constexpr int kRangeFlags = FE_OVERFLOW | FE_UNDERFLOW;
    std::feclearexcept(kRangeFlags);
    for (std::size_t entry = begin; entry < end; ++entry) {
      Number* sum = &result_.values[entry * result_.width];
      for (std::size_t term = 0; term < wide_terms_.size(); ++term) {
        const Number* first = &narrow_.values[narrow_starts_[entry] + narrow_terms_[term]];
        const Number* second = &wide_.values[wide_starts_[entry] + wide_terms_[term]];
        for (std::size_t i = 0; i < narrow_.width; ++i) {
          const Number factor = first[i];
          for (std::size_t j = 0; j < wide_.width; ++j)
            sum[i + j] = sum[i + j] + factor * second[j];
        }
      }
    }
    if (std::is_same_v<Number, double> && std::fetestexcept(kRangeFlags) != 0) {
      throw OutOfDoubleRange();
    }
  }

  const Table& narrow_;
  const Table& wide_;
  std::vector<std::size_t> narrow_starts_, wide_starts_, narrow_terms_, wide_terms_;
  Table result_;
};

/// The most numbers held at once. `widths` has those of the tree's leaves.
double peak_coefficients(const ContractionTree& tree, std::vector<double> widths) {
  widths.resize(tree.nodes.size(), 1);
  double held = 0;
  double peak = 0;
  for (const std::uint32_t at : tree.bottom_up()) {
    const ContractionTree::Node& node = tree.nodes[at];
    double inputs = 0;
    double offsets = node.entries;
    for (const std::uint32_t child : {node.left, node.right}) {
      if (child == ContractionTree::kNone) continue;
      widths[at] += widths[child] - 1;
      inputs += tree.nodes[child].entries * widths[child];
      offsets += tree.nodes[child].entries;
    }
    held += node.entries * widths[at];
    peak = std::max(peak, held + 2 * offsets);
    held -= inputs;
  }
  return peak;
}

}  // namespace

template <class Number>
std::vector<PolynomialTable<Number>> sum_of_products(const Model& model,
                                                     std::vector<PolynomialTable<Number>> tables,
                                                     std::span<const VertexId> kept,
                                                     const QueryOptions& options) {
  using Table = PolynomialTable<Number>;
  Network network;
  std::vector<VertexId> variables;
  std::map<VertexId, std::uint32_t> numbers;
  std::vector<double> widths;
  double degree = 0;
  for (const Table& table : tables) {
    std::vector<std::uint32_t> scope;
    for (const VertexId variable : table.scope) {
      const auto [found, is_new] = numbers.try_emplace(variable, variables.size());
      scope.push_back(found->second);
      if (!is_new) continue;
      variables.push_back(variable);
      network.sizes.push_back(static_cast<std::uint32_t>(model.state_count(variable)));
      network.kept.push_back(std::ranges::count(kept, variable) > 0);
    }
    network.scopes.push_back(scope);
    degree += widths.emplace_back(table.width) - 1;
  }
  Reporter reporter(options.progress, kScoreStage);
  const auto tree = search_tree(network, quick_ordering(network, reporter), 1 + degree, reporter);
  if (!tree) refuse_score("far too much", options);
  const double bytes = sizeof(Number) * peak_coefficients(*tree, std::move(widths));
  if (bytes > options.memory_limit) refuse_score(format_bytes(bytes) + " of", options);

  tables.resize(tree->nodes.size());
  double done = 0;
  const double all = tree->cycles();
  const Progress heartbeat = [&](std::string_view, double) { reporter.report(done / all); };
  for (const std::uint32_t at : tree->bottom_up()) {
    const ContractionTree::Node& node = tree->nodes[at];
    if (node.left == ContractionTree::kNone) continue;
    Table narrow{{}, 1, {Number(1)}};
    if (node.right != ContractionTree::kNone) narrow = std::move(tables[node.right]);
    Table wide = std::move(tables[node.left]);
    if (wide.width < narrow.width) std::swap(narrow, wide);
    std::vector<VertexId> scope;
    for (const std::uint32_t number : node.scope) scope.push_back(variables[number]);
    tables[at] = PolynomialProduct(model, narrow, wide, std::move(scope)).run(heartbeat);
    done += node.cycles;
    reporter.report(done / all);
  }

  // Parts without variables are multiplied into the first table.
  std::vector<Table> parts{{{}, 1, {Number(1)}}};
  for (const std::uint32_t root : tree->roots) {
    if (tables[root].scope.empty()) {
      parts[0] = PolynomialProduct(model, tables[root], parts[0], {}).run(heartbeat);
    } else {
      parts.push_back(std::move(tables[root]));
    }
  }
  return parts;
}

template std::vector<PolynomialTable<double>> sum_of_products(const Model&,
                                                              std::vector<PolynomialTable<double>>,
                                                              std::span<const VertexId>,
                                                              const QueryOptions&);
template std::vector<PolynomialTable<Wide>> sum_of_products(const Model&,
                                                            std::vector<PolynomialTable<Wide>>,
                                                            std::span<const VertexId>,
                                                            const QueryOptions&);

}  // namespace hyperdo
