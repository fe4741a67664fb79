#include <algorithm>
#include <cmath>

#include "hyperdo/core/parallel.hpp"
#include "python/bindings.hpp"
#include "python/values.hpp"

namespace hyperdo::python {
namespace {

void bind_threads(nb::module_& module) {
  module.def("threads", &threads);
  module.def(
      "set_threads",
      [](nb::handle value) {
        constexpr double kPlenty = 1e6;
        const double count = to_number(value, "count");
        if (count < 0 || count != std::trunc(count)) {
          refuse("count", "a number of threads, or 0 for every core", value);
        }
        set_threads(static_cast<std::size_t>(std::min(count, kPlenty)));
      },
      kAny);
}

}  // namespace

NB_MODULE(_core, module) {
  // A daemon thread's objects are still alive at exit, which is no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = HYPERDO_VERSION;
  bind_errors();
  bind_threads(module);
  bind_graph(module);
  bind_structure_tools(module);
  bind_equivalence(module);
  bind_model(module);
  bind_separation(module);
  bind_identification(module);
  bind_data(module);
  bind_files(module);
  bind_sampling(module);
  bind_answers(module);
  bind_queries(module);
  bind_data_questions(module);
  bind_counterfactuals(module);
  bind_network(module);
  bind_drawing(module);
  bind_ranking(module);
  bind_report(module);
  bind_fit(module);
  bind_learning(module);
  bind_effect(module);
}

}  // namespace hyperdo::python
