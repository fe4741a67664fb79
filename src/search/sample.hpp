#pragma once

#include <functional>
#include <string>
#include <vector>

#include "search/learner.hpp"

namespace hyperdo::search {

/// A table that has been read, whatever its kind.
struct Sample {
  double rows = 0;
  std::vector<std::string> notes = {};
  /// By variable, as in Learned.
  std::vector<std::vector<std::string>> states = {};
  std::vector<std::vector<double>> cuts = {};
  /// These take the problem as the reading left it. The second is set only for a bootstrap, and is
  /// called on several threads at once.
  std::function<Finding(const Problem&, const LearnOptions&)> find = {};
  std::function<Finding(std::size_t resample, const Problem&, const LearnOptions&)>
      find_in_resample = {};
};

/// Reads the variables. It gives the problem its regimes, and forbids the edges of constant
/// categories and of copies, and arrows from measurements to categories.
Sample read_sample(const DataSource& source, Problem& problem,
                   const std::vector<std::vector<std::string>>& states,
                   const LearnOptions& options);

/// Learns from each resample, and counts how often each edge and hyperedge is found.
void add_stability(Learned& learned, const Sample& sample, const Problem& problem,
                   const LearnOptions& options);

}  // namespace hyperdo::search
