#include "io/declared_network.hpp"

#include <utility>

#include "hyperdo/io/limits.hpp"
#include "io/utf8.hpp"

namespace hyperdo {

void DeclaredNetwork::check_name(const char* place, std::string_view name,
                                 std::string_view what) const {
  if (name.empty()) source_.fail(place, "this {} has no name; name it", what);
  if (!is_utf8(name)) source_.fail(place, "this name is not UTF-8; save the file as UTF-8");
}

void DeclaredNetwork::add_name(Names& names, const char* place, std::string_view name,
                               std::string_view what) {
  check_name(place, name, what);
  if (!names.insert(name).second) {
    source_.fail(place, "the {} {} is declared twice; rename one of them", what, shown(name));
  }
}

VertexId DeclaredNetwork::declare(const char* place, std::string_view id) {
  if (variables_.size() == kMaxNetworkVariables) {
    source_.fail<LimitError>(place, "the file is past the limit of {} variables; split the network",
                             kMaxNetworkVariables);
  }
  add_name(ids_, place, id, "variable");
  variables_.push_back({std::string(id), {}, place});
  potentials_.emplace_back();
  return VertexId(variables_.size() - 1);
}

void DeclaredNetwork::rename(const char* place, VertexId variable, std::string_view name) {
  check_name(place, name, "variable");
  variables_[variable].name = name;
}

void DeclaredNetwork::add_state(const char* place, VertexId variable, std::string_view label) {
  if (++state_count_ > kMaxFileStates) {
    source_.fail<LimitError>(place, "the file is past the limit of {} states in all; merge some",
                             kMaxFileStates);
  }
  add_name(variables_[variable].states, place, label, "state");
}

void DeclaredNetwork::require_states(VertexId variable, std::string_view example) const {
  const auto& [name, states, place] = variables_[variable];
  if (states.size() > 0) return;
  source_.fail(place, "variable '{}' has no states; add '{}' or the like", name, example);
}

void DeclaredNetwork::refuse_kind(const char* place, std::string_view id,
                                  std::string_view kind) const {
  source_.fail(place,
               "node '{:.60}' is of the kind '{:.60}', which is not read from {} files; make it a "
               "discrete chance node with a table, or remove it",
               id, kind, words_.format);
}

std::optional<VertexId> DeclaredNetwork::find(std::string_view id) const {
  const auto position = ids_.find(id);
  return position ? std::optional(VertexId(*position)) : std::nullopt;
}

VertexId DeclaredNetwork::id(const char* place, std::string_view id) const {
  if (const auto variable = find(id)) return *variable;
  source_.fail(place, "'{:.60}' has no {}{}", id, words_.declaration, suggestion(id, ids_.all()));
}

void DeclaredNetwork::require_undefined(const char* place, VertexId variable) const {
  if (potentials_[variable].head.empty()) return;
  source_.fail(place, "this is a second {} for '{}'; keep one", words_.definition,
               variables_[variable].name);
}

void DeclaredNetwork::define(Potential potential) {
  const VertexId child = potential.head.front();
  potentials_[child] = std::move(potential);
}

Model DeclaredNetwork::take_model() {
  if (variables_.empty()) {
    source_.fail(nullptr, "there is no {}; is the file in {} format?", words_.declaration,
                 words_.format);
  }
  std::vector<Variable> variables;
  variables.reserve(variables_.size());
  for (const auto& [name, states, place] : variables_) {
    if (potentials_[variables.size()].head.empty()) {
      source_.fail(place, "variable '{}' has no {}; add one", name, words_.definition);
    }
    variables.push_back({name, {states.all().begin(), states.all().end()}});
  }
  variables_ = {};
  return source_.model(std::move(variables), std::move(potentials_));
}

}  // namespace hyperdo
