#include "search/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

using ThreeNames = std::array<std::string_view, 3>;

constexpr ThreeNames kKindNames{"dag", "chain", "hypergraph"};

template <class Choice>
Choice choice_named(std::string_view what, const ThreeNames& names, std::string_view name) {
  const auto position = std::ranges::find(names, lower_case(name)) - names.begin();
  if (position < std::ssize(names)) return static_cast<Choice>(position);
  throw InputError(
      fmt::format("the {} is '{}'; give {}, {} or {}", what, name, names[0], names[1], names[2]));
}

void require_use(bool is_given, bool is_used, std::string_view option, std::string_view where) {
  if (!is_given || is_used) return;
  throw InputError(
      fmt::format("{} applies only to {}; choose that, or leave it out", option, where));
}

void require_range(std::optional<double> value, double low, double high, std::string_view option,
                   std::string_view wanted) {
  if (!value || (*value > low && *value < high)) return;
  throw InputError(fmt::format("{} is {}; give {}", option, *value, wanted));
}

}  // namespace

StructureKind kind_named(std::string_view name) {
  return choice_named<StructureKind>("kind", kKindNames, name);
}

DagMethod dag_method_named(std::string_view name) {
  return choice_named<DagMethod>("method", {"orders", "hc", "pc"}, name);
}

Criterion criterion_named(std::string_view name) {
  return choice_named<Criterion>("criterion", {"sparse", "bic", "bdeu"}, name);
}

std::string_view name_of(StructureKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

void search::check_options(const LearnOptions& options) {
  const bool is_dag = options.kind == StructureKind::kDag;
  const bool is_hypergraph = options.kind == StructureKind::kHypergraph;
  const bool tests = options.kind == StructureKind::kChain || options.method == DagMethod::kPc;
  constexpr std::string_view kTesting = "the method pc or the kind chain";
  constexpr std::string_view kHypergraphs = "the kind hypergraph";
  require_use(options.method.has_value(), is_dag, "the method", "the kind dag");
  require_use(options.criterion.has_value(), is_dag && !tests, "the criterion",
              "the kind dag with the method orders or hc");
  require_use(options.sample_size.has_value(), options.criterion == Criterion::kBdeu,
              "the sample size", "the criterion bdeu");
  require_use(options.tabu.has_value(), options.method == DagMethod::kHillClimbing, "tabu",
              "the method hc");
  require_use(options.alpha.has_value(), tests, "alpha", kTesting);
  require_use(options.max_given.has_value(), tests, "a limit on what is given", kTesting);
  require_use(options.max_order.has_value(), is_hypergraph, "the largest order", kHypergraphs);
  require_use(options.gamma.has_value(), is_hypergraph, "gamma", kHypergraphs);
  require_use(options.refine.has_value(), is_hypergraph, "a structure to refine", kHypergraphs);
  if (is_dag && !options.blocks.empty()) {
    throw InputError(
        "blocks hold lines, and a DAG has none; give them as tiers, or choose the kind chain or "
        "hypergraph");
  }

  require_range(options.sample_size, 0, HUGE_VAL, "the sample size", "a number above 0");
  require_range(options.alpha, 0, 1, "alpha", "a number between 0 and 1");
  if (options.gamma != 0) require_range(options.gamma, 0, HUGE_VAL, "gamma", "0 or more");
  if (options.max_order.value_or(2) < 2) {
    throw InputError("the largest order is below 2, which allows no edge; give 2 or more");
  }
}

}  // namespace hyperdo
