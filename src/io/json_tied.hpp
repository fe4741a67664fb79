#pragma once

#include <string>

#include "hyperdo/model/tied.hpp"
#include "io/json_fields.hpp"

/// Tied parameters in a model file: its "shared" tables, and the hyperedges that name them.
namespace hyperdo {

class TiedReader {
 public:
  explicit TiedReader(Source& source) : source_(source) {}

  void read_tables(Json& list);
  /// The potential has no table until `model` is called.
  Potential read_hyperedge(Json& object, HyperedgeId edge, const Names& variables);
  Model model(std::vector<Variable> variables, std::vector<Potential> potentials) &&;

 private:
  Source& source_;
  Names names_;
  Tying tying_;
};

/// Appends the file's key "shared", after a comma, if the model has tied parameters.
void append_shared_tables(std::string& text, const Model& model);
/// Appends the hyperedge's keys, after a comma, and returns true, if it is tied.
bool append_tie(std::string& text, const Model& model, HyperedgeId edge);

}  // namespace hyperdo
