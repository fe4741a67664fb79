#include "infer/readout.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "table/strides.hpp"

namespace hyperdo {
namespace {

template <class Number>
double share(Number part, Number whole) {
  const auto ratio = static_cast<double>(part / whole);
  return ratio == 0 && Number() < part ? std::numeric_limits<double>::denorm_min() : ratio;
}

}  // namespace

template <class Number>
Wide Readout<Number>::product(std::span<const Output> numbers, std::size_t row) const {
  Wide total(1);
  for (const auto& [tensor, row_stride] : numbers) {
    total = total * workspace_.entry(tensor, row * row_stride);
  }
  return total;
}

template <class Number>
void Readout<Number>::marginals(double* out, std::size_t row) const {
  for (const Target& target : outputs_.targets) {
    if (target.fixed != Target::kFree) {
      out[values_.states[target.fixed]] = 1;
    } else {
      const Number* table = workspace_.table(target.output.tensor) + row * target.output.row_stride;
      Number total{};
      for (std::size_t s = 0; s < target.state_count; ++s) total = total + table[s * target.stride];
      for (std::size_t s = 0; s < target.state_count; ++s) {
        out[s] = share(table[s * target.stride], total);
      }
    }
    out += target.state_count;
  }
}

template <class Number>
std::vector<double> Readout<Number>::joint() const {
  const std::vector<Target>& targets = outputs_.targets;
  if (targets.empty()) return {1};
  const auto strides = row_major_strides(targets, [](const Target& t) { return t.state_count; });
  std::vector<double> probabilities(strides[0] * targets[0].state_count);
  std::size_t to = 0;
  std::vector<std::size_t> free;
  for (std::size_t i = targets.size(); i-- > 0;) {
    if (targets[i].fixed == Target::kFree) {
      free.push_back(i);
    } else {
      to += strides[i] * values_.states[targets[i].fixed];
    }
  }

  const TensorId tensor = targets[0].output.tensor;
  const Wide total = sum();
  std::vector<std::size_t> states(targets.size());
  std::size_t from = 0;
  const auto advance = [&](std::size_t i) {
    const bool wraps = ++states[i] == targets[i].state_count;
    const std::size_t step = wraps ? 1 - std::exchange(states[i], 0) : 1;
    to += step * strides[i];
    from += step * targets[i].stride;
    return !wraps;
  };
  for (bool more = true; more;
       more = std::find_if(free.begin(), free.end(), advance) != free.end()) {
    probabilities[to] = share(workspace_.entry(tensor, from), total);
  }
  return probabilities;
}

template <class Number>
std::vector<Setting> Readout<Number>::maximiser(std::span<const VertexId> targets,
                                                std::size_t variable_count) const {
  constexpr auto kOpen = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> states(variable_count, kOpen);
  struct OpenAxis {
    std::uint32_t variable;
    std::uint32_t size;
    OffsetPair strides;
  };
  std::vector<OpenAxis> open;
  std::vector<OffsetPair> candidates;
  for (std::size_t i = outputs_.choices.size(); i-- > 0;) {
    open.clear();
    candidates.assign(1, 0);
    for (const std::size_t side : {0, 1}) {
      for (const Axis& axis : outputs_.axes[2 * i + side]) {
        const OffsetPair strides =
            side == 0 ? offset_pair(axis.stride, 0) : offset_pair(0, axis.stride);
        const auto twin = std::ranges::find(open, axis.variable, &OpenAxis::variable);
        if (states[axis.variable] != kOpen) {
          candidates[0] += strides * states[axis.variable];
        } else if (twin != open.end()) {
          twin->strides += strides;
        } else {
          open.push_back({axis.variable, axis.size, strides});
        }
      }
    }
    std::ranges::sort(open, {}, &OpenAxis::variable);
    for (const OpenAxis& axis : open) append_axis(candidates, 0, axis.size, axis.strides);

    const Choice choice = outputs_.choices[i];
    const auto value = [&](OffsetPair at) {
      return workspace_.entry(choice.a, in_a(at)) * workspace_.entry(choice.b, in_b(at));
    };
    Wide tie;
    for (const OffsetPair at : candidates) tie = std::max(tie, value(at));
    tie = tie * Wide(1 - 1e-13);
    std::size_t chosen = 0;
    while (value(candidates[chosen]) < tie) ++chosen;
    for (auto axis = open.rbegin(); axis != open.rend(); chosen /= axis++->size) {
      states[axis->variable] = static_cast<std::uint32_t>(chosen % axis->size);
    }
  }

  std::vector<Setting> settings(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Target& target = outputs_.targets[i];
    const StateId free_state(target.state_count == 1 ? 0 : states[targets[i]]);
    settings[i] = {targets[i],
                   target.fixed == Target::kFree ? free_state : values_.states[target.fixed]};
  }
  return settings;
}

template class Readout<double>;
template class Readout<Wide>;

std::vector<std::size_t> marginal_starts(const Model& model, std::span<const VertexId> targets) {
  std::vector<std::size_t> starts(targets.size() + 1);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    starts[i + 1] =
        starts[i] + (model.is_measurement(targets[i]) ? 2 : model.state_count(targets[i]));
  }
  return starts;
}

}  // namespace hyperdo
