#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hyperdo/infer/feedback.hpp"
#include "hyperdo/view/text.hpp"

/// Tables and plots show every state of every member but its first. If those are more than eight,
/// they show each state's mean over the members that have it.
namespace hyperdo {

/// A row for each step, and one for each equilibrium.
std::string to_text(const Model& model, const Feedback& process, std::size_t max_rows = kAllRows);
/// Every share, equilibrium and kept path.
std::string to_json(const Model& model, const Feedback& process);
/// A line for each share, over a dashed one at each equilibrium.
std::string to_svg(const Model& model, const Feedback& process);

/// Where a fitted model's equilibria rest on no data.
std::vector<std::string> notices(const Engine& engine, const Feedback& process,
                                 const QueryOptions& options = {});

}  // namespace hyperdo
