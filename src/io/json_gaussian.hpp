#pragma once

#include <string>

#include "io/json_tree.hpp"

/// The hyperedges of measurements in a model file.
namespace hyperdo {

/// Whether the hyperedge has a key that only a Gaussian one takes.
bool has_gaussian_key(const Json& hyperedge);
/// `named` has the variables.
Potential read_gaussian(Source& source, Json& hyperedge, const Model& named);
/// Appends the keys that follow the head, after a comma.
void append_gaussian(std::string& text, const Model& model, HyperedgeId edge);

/// Returns `work()`, and puts `place` in front of its InputError.
template <class Work>
auto checked_at(const Source& source, const char* place, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    source.fail(place, "{}", error.what());
  }
}

/// A number, a list of numbers, or a list of rows of one length.
std::vector<double> json_numbers(const Source& source, Json& value);
bool json_flag(const Source& source, const Json& value);

}  // namespace hyperdo
