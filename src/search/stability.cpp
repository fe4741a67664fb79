#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "core/jobs.hpp"
#include "graph/vertex_sets.hpp"
#include "search/sample.hpp"

namespace hyperdo::search {
namespace {

/// Whole numbers, so the sums do not depend on the order in which resamples finish.
class Votes {
 public:
  void add(const Pattern& pattern, double votes) {
    for (const auto [from, to] : pattern.arrows()) {
      EdgeStability& pair = pairs_[std::minmax(from, to)];
      (from < to ? pair.forward : pair.backward) += votes;
    }
    for (const auto [first, second] : pattern.undirected()) {
      pairs_[{first, second}].undirected += votes;
    }
  }

  void add(const std::optional<Structure>& structure, double votes) {
    if (!structure) return;
    for (const auto& [tail, head] : structure->statements().hyperedges) {
      hyperedges_[{sets::sorted(tail), sets::sorted(head)}] += votes;
    }
  }

  void share_out(Learned& learned) const {
    const auto total = static_cast<double>(learned.resamples);
    for (const auto& [ends, votes] : pairs_) {
      learned.stability.push_back(
          {{ends.first, ends.second}, votes.forward, votes.backward, votes.undirected});
    }
    std::ranges::stable_sort(learned.stability, std::greater(), &EdgeStability::adjacent);
    for (EdgeStability& edge : learned.stability) {
      for (double* votes : {&edge.forward, &edge.backward, &edge.undirected}) *votes /= total;
    }
    for (const auto& [sides, votes] : hyperedges_) {
      learned.hyperedge_stability.push_back({{sides.first, sides.second}, votes / total});
    }
    std::ranges::stable_sort(learned.hyperedge_stability, std::greater(),
                             &HyperedgeStability::share);
  }

 private:
  std::map<std::pair<VertexId, VertexId>, EdgeStability> pairs_;
  std::map<std::pair<sets::Set, sets::Set>, double> hyperedges_;
};

}  // namespace

void add_stability(Learned& learned, const Sample& sample, const Problem& problem,
                   const LearnOptions& options) {
  Votes votes;
  votes.add(learned.pattern, 0);
  votes.add(learned.structure, 0);
  std::mutex mutex;
  run_jobs(options.bootstrap, "resampling", options.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             LearnOptions own = options;
             own.progress = heartbeat;
             const Finding found = sample.find_in_resample(i, problem, own);
             const std::scoped_lock lock(mutex);
             votes.add(found.pattern, 1);
             votes.add(found.structure, 1);
           });
  learned.resamples = options.bootstrap;
  votes.share_out(learned);
}

}  // namespace hyperdo::search
