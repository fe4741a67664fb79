#include "support/models.hpp"

#include <cstdlib>
#include <vector>

namespace hyperdo::test {

Model example2() {
  std::vector<Variable> variables;
  for (const char* name : {"a", "b", "c", "d", "e"}) variables.push_back({name, {"no", "yes"}});
  const VertexId a(0);
  const VertexId b(1);
  const VertexId c(2);
  const VertexId d(3);
  const VertexId e(4);
  return {variables,
          {{{}, {a}, {0.6, 0.4}},
           {{}, {b}, {0.3, 0.7}},
           {{a}, {c, d}, {8, 2, 1, 2, 1, 1, 2, 8}},
           {{a, b}, {d, e}, {6, 1, 1, 3, 3, 2, 1, 6, 4, 1, 2, 4, 2, 2, 1, 8}}}};
}

std::optional<std::filesystem::path> shared_folder() {
  const char* setting = std::getenv("HYPERDO_SHARED");
  std::filesystem::path folder = setting != nullptr ? setting : "../shared";
  if (!std::filesystem::is_directory(folder)) return std::nullopt;
  return folder;
}

}  // namespace hyperdo::test
