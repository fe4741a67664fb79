#include "support/builder.hpp"

#include <utility>

namespace hyperdo::test {

VertexId Builder::variable(const std::string& name, std::size_t states) {
  const auto [position, is_new] = names_.insert(name);
  if (is_new) {
    variables_.push_back({name, {}});
    for (std::size_t s = 0; s < states; ++s) variables_.back().states.push_back(std::to_string(s));
  }
  return VertexId(position);
}

Builder& Builder::add(NameList tail, NameList head, std::vector<double> table) {
  Potential potential{{}, {}, std::move(table)};
  for (const std::string& name : tail) potential.tail.push_back(variable(name));
  for (const std::string& name : head) potential.head.push_back(variable(name));
  potentials_.push_back(std::move(potential));
  return *this;
}

}  // namespace hyperdo::test
