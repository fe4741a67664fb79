#include <algorithm>
#include <iterator>
#include <utility>

#include "infer/factoring.hpp"
#include "infer/plan.hpp"
#include "infer/search.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

class Planner {
 public:
  Planner(const Model& model, const QueryShape& shape, const Progress& progress)
      : shape_(shape),
        circuit_(model.variable_count()),
        contractor_(circuit_, progress),
        factoring_(model, shape, circuit_, contractor_) {
    outputs_.targets.reserve(shape.targets.size());
    for (const VertexId target : shape.targets) {
      outputs_.targets.push_back({static_cast<std::uint32_t>(model.state_count(target)),
                                  factoring_.fixed_position(target)});
    }
  }

  std::shared_ptr<const Plan> plan(double memory_limit) && {
    switch (shape_.goal) {
      case Goal::kMarginals:
      case Goal::kPartition:
        marginals();
        break;
      case Goal::kJoint:
        joint();
        break;
      case Goal::kMostProbable:
        most_probable();
        break;
      case Goal::kNormalisers:
        normalisers();
        break;
      case Goal::kMargins:
      case Goal::kProductMargins:
        margins();
        break;
    }
    return std::make_shared<const Plan>(circuit_, results_, factoring_.take_bindings(),
                                        std::move(outputs_), answer_entries_, memory_limit);
  }

 private:
  Output output(TensorId tensor) {
    results_.push_back(tensor);
    return {tensor, circuit_[tensor].stride_of(circuit_.batch_variable())};
  }

  std::vector<Output> outputs(std::span<const TensorId> tensors) {
    std::vector<Output> all;
    all.reserve(tensors.size());
    for (const TensorId tensor : tensors) all.push_back(output(tensor));
    return all;
  }

  void read_target_from(std::size_t target, TensorId tensor) {
    outputs_.targets[target].output = output(tensor);
    outputs_.targets[target].stride =
        circuit_[tensor].stride_of(static_cast<std::uint32_t>(shape_.targets[target]));
  }

  /// Multiplies the smallest first, and reduces nothing.
  TensorId multiply(std::vector<TensorId> tensors) {
    std::ranges::stable_sort(tensors, {}, [&](TensorId t) { return circuit_[t].traits.entries; });
    TensorId product = Circuit::kOne;
    std::vector<std::uint32_t> kept;
    for (const TensorId tensor : tensors) {
      kept.clear();
      for (const TensorId operand : {product, tensor}) {
        for (const Axis& axis : circuit_[operand].axes) kept.push_back(axis.variable);
      }
      product = circuit_.contract(product, tensor, kept);
      if (circuit_[product].traits.entries > kHopelessEntries) throw Hopeless();
    }
    return product;
  }

  /// The product of all families, summed over all but the targets.
  std::vector<TensorId> sum_to_targets(const Families& families) {
    const std::vector<std::uint32_t> kept(shape_.targets.begin(), shape_.targets.end());
    const auto factors = families.factors.values();
    return contractor_.sum({factors.begin(), factors.end()}, kept);
  }

  void marginals() {
    Families families = factoring_.families();
    if (shape_.goal == Goal::kPartition) {
      families.targets = Lists<std::uint32_t>::grouped(families.size(), [](auto) {});
      families.bears_evidence.assign(families.size(), true);
    }
    std::vector<TensorId> tables(circuit_.batch_variable(), Circuit::kOne);
    outputs_.sum = outputs(plan_marginals(families, contractor_, tables));
    for (std::size_t i = 0; i < shape_.targets.size(); ++i) {
      read_target_from(i, tables[shape_.targets[i]]);
      answer_entries_ += outputs_.targets[i].state_count;
    }
  }

  void joint() {
    const TensorId table = multiply(sum_to_targets(factoring_.families()));
    outputs_.sum = {output(circuit_.contract(table, Circuit::kOne, {}))};
    answer_entries_ = 1;
    for (std::size_t i = 0; i < shape_.targets.size(); ++i) {
      read_target_from(i, table);
      answer_entries_ *= outputs_.targets[i].state_count;
    }
  }

  void most_probable() {
    const Families families = factoring_.families();
    outputs_.maximum = outputs(contractor_.maximise(sum_to_targets(families), outputs_.choices));
    for (const auto& [a, b] : outputs_.choices) {
      for (const TensorId tensor : {a, b}) {
        results_.push_back(tensor);
        outputs_.axes.push_back(circuit_[tensor].axes);
      }
    }
    std::vector<std::uint32_t> bearing;
    for (std::uint32_t family = 0; family < families.size(); ++family) {
      if (families.bears_evidence[family]) bearing.push_back(family);
    }
    outputs_.sum = outputs(contractor_.sum(families.factors_of(bearing)));
  }

  void normalisers() {
    for (std::size_t i = 0; i < shape_.targets.size(); ++i) {
      const TensorId table = multiply(factoring_.normaliser_for(shape_.targets[i]));
      read_target_from(i, table);
      outputs_.axes.push_back(circuit_[table].axes);
    }
  }

  void margins() {
    const Families families = factoring_.families();
    const std::span<const Factor> inputs = families.factors.values();
    const std::vector<Bindings::Table>& tables = factoring_.bindings().changing;
    const auto table_of = [&](const Factor& factor) {
      const auto tensor_of = [&](const Bindings::Table& table) {
        return circuit_.inputs()[table.input];
      };
      const auto found = std::ranges::lower_bound(tables, factor.tensor, {}, tensor_of);
      return found != tables.end() && tensor_of(*found) == factor.tensor ? &*found : nullptr;
    };
    std::vector<Factor> factors(inputs.begin(), inputs.end());
    std::vector<bool> wanted;
    for (const Factor& factor : inputs) wanted.push_back(table_of(factor) != nullptr);
    outputs_.sum = outputs(contractor_.sum_with_margins(factors, wanted));

    std::vector<OffsetPair> cells;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!wanted[i]) continue;
      outputs_.margins.push_back({*table_of(inputs[i]), output(factors[i].tensor)});
      cells.assign(1, 0);
      for (const Axis& axis : circuit_[inputs[i].tensor].axes) {
        const std::uint32_t stride = circuit_[factors[i].tensor].stride_of(axis.variable);
        append_axis(cells, 0, axis.size, offset_pair(stride, axis.stride));
      }
      outputs_.cells.push_back(cells);
    }
  }

  const QueryShape& shape_;
  Circuit circuit_;
  Contractor contractor_;
  Factoring factoring_;
  Outputs outputs_;
  std::vector<TensorId> results_;
  double answer_entries_ = 0;
};

}  // namespace

std::shared_ptr<const Plan> make_plan(const Model& model, const QueryShape& shape,
                                      const QueryOptions& options) {
  try {
    return Planner(model, shape, options.progress).plan(options.memory_limit);
  } catch (const Hopeless&) {
    return std::make_shared<const Plan>();
  }
}

}  // namespace hyperdo
