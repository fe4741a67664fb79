#include "python/noisy.hpp"

#include <utility>

#include "hyperdo/model/noisy.hpp"
#include "python/bound_model.hpp"

namespace hyperdo::python {
namespace {

nb::object noisy_class() { return nb::module_::import_("hyperdo._noisy").attr("Noisy"); }

std::vector<double> to_link(nb::handle value, std::string_view what) {
  if (!nb::isinstance<nb::iterable>(value)) return {to_number(value, what)};
  if (is_mapping(value)) refuse(what, "a probability or a list of them", value);
  std::vector<double> link;
  for (const nb::handle item : to_sequence(value, what)) link.push_back(to_number(item, what));
  return link;
}

nb::object link_to_python(std::span<const double> link) {
  nb::list numbers;
  for (const double probability : link) numbers.append(probability);
  if (link.size() == 1) return numbers[0];
  return numbers;
}

}  // namespace

bool is_noisy(nb::handle value) { return nb::isinstance(value, noisy_class()); }

Potential to_noisy(const Model& named, Hyperedge edge, nb::handle value) {
  const auto label = [&](VertexId variable, nb::handle state) {
    return named.states(variable)[to_state(named, variable, state)];
  };
  NamedLinks written{edge.head.size() == 1 ? label(edge.head[0], value.attr("off")) : ""};
  for_each_item(value.attr("links"), "links", [&](nb::handle name, nb::handle links) {
    const VertexId cause = to_variable(named, name);
    const std::string what = "the links of '" + named.name(cause) + "', by state,";
    written.causes.push_back({named.name(cause)});
    for_each_item(links, what, [&](nb::handle state, nb::handle link) {
      written.causes.back().links.emplace_back(label(cause, state), to_link(link, "a link"));
    });
  });
  if (const nb::object leak = value.attr("leak"); !leak.is_none()) {
    written.leak = to_link(leak, "leak");
  }
  return noisy_potential(named, std::move(edge), written);
}

nb::object noisy_to_python(const Model& model, HyperedgeId edge) {
  if (model.noisy(edge) == nullptr) return nb::none();
  const NamedLinks written = named_links(model, edge);
  const nb::dict causes;
  for (const auto& [name, links] : written.causes) {
    const nb::dict by_state;
    for (const auto& [state, link] : links) by_state[to_python(state)] = link_to_python(link);
    causes[to_python(name)] = by_state;
  }
  return noisy_class()(causes, nb::arg("off") = to_python(written.off),
                       nb::arg("leak") = written.leak ? link_to_python(*written.leak) : nb::none());
}

}  // namespace hyperdo::python
