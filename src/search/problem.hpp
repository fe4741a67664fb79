#pragma once

#include <span>
#include <string>
#include <vector>

#include "search/learner.hpp"

/// From the user's names to a Problem, for any kind of data. All of these throw InputError.
namespace hyperdo::search {

/// The variables, sorted.
Names chosen_variables(std::span<const std::string> header, const LearnOptions& options);

/// With no regime but the first.
Problem problem_of(Names names, const LearnOptions& options);

/// For each variable, the states that `required` or `refine` declare.
std::vector<std::vector<std::string>> declared_states(const Names& names,
                                                      const LearnOptions& options);

}  // namespace hyperdo::search
