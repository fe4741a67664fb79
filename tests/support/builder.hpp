#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "hyperdo/core/names.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo::test {

/// Builds a model by name. A variable is declared by its first use, with the states "0" and "1".
class Builder {
 public:
  using NameList = std::initializer_list<std::string>;

  VertexId variable(const std::string& name, std::size_t states = 2);
  Builder& add(NameList tail, NameList head, std::vector<double> table);
  Model model() const { return {variables_, potentials_}; }

 private:
  Names names_;
  std::vector<Variable> variables_;
  std::vector<Potential> potentials_;
};

}  // namespace hyperdo::test
