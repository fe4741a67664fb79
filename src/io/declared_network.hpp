#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace hyperdo {

struct DeclaredVariable {
  std::string name;
  Names states;
  const char* place = nullptr;
};

/// What a format calls the parts of a network, for messages.
struct FormatWords {
  std::string_view format;
  std::string_view declaration;
  std::string_view definition;
  std::string_view remedy_for_surplus = "remove the surplus, or correct the parents or states";
};

/// A Bayesian network as a file declares it, piece by piece. Each piece is checked at its place.
class DeclaredNetwork {
 public:
  DeclaredNetwork(Source& source, FormatWords words) : source_(source), words_(words) {}

  Source& source() const { return source_; }
  const FormatWords& words() const { return words_; }
  const DeclaredVariable& operator[](VertexId variable) const { return variables_[variable]; }

  /// Adds a variable, which the file refers to as `id`. That is its name too, unless it is renamed.
  VertexId declare(const char* place, std::string_view id);
  void rename(const char* place, VertexId variable, std::string_view name);
  void add_state(const char* place, VertexId variable, std::string_view label);
  void require_states(VertexId variable, std::string_view example) const;
  /// For a node that is not a discrete random variable.
  [[noreturn]] void refuse_kind(const char* place, std::string_view id,
                                std::string_view kind) const;

  std::optional<VertexId> find(std::string_view id) const;
  VertexId id(const char* place, std::string_view id) const;

  void require_undefined(const char* place, VertexId variable) const;
  void define(Potential potential);

  /// Hyperedge i has the head {i}. Leaves the network empty.
  Model take_model();

 private:
  void check_name(const char* place, std::string_view name, std::string_view what) const;
  void add_name(Names& names, const char* place, std::string_view name, std::string_view what);

  Source& source_;
  FormatWords words_;
  Names ids_;
  std::vector<DeclaredVariable> variables_;
  std::vector<Potential> potentials_;  // One for each variable, empty until it is defined.
  std::size_t state_count_ = 0;
};

}  // namespace hyperdo
