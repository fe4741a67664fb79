#include "infer/explanation_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

constexpr double kMostSearchOperations = 1e9;

class ExplanationSearch {
 public:
  ExplanationSearch(const Engine& engine, std::span<const VertexId> targets, Conditions conditions,
                    const QueryOptions& options)
      : engine_(engine),
        targets_(targets),
        conditions_(std::move(conditions)),
        first_mask_(conditions_.likelihoods.size()),
        options_{options.memory_limit},
        reporter_(options.progress, "searching for the most probable states") {
    for (const VertexId target : targets) {
      conditions_.likelihoods.push_back(
          {target, std::vector<double>(engine.model().state_count(target), 1)});
    }
  }

  std::optional<Explanation> run() {
    const Cost cost = engine_.cost(Question::kMarginals, targets_, conditions_, options_);
    // Small tables cost more than their arithmetic.
    const double step = cost.operations + 50 * static_cast<double>(targets_.size() + 1);
    // The first descent alone takes a step for each target.
    if (step * static_cast<double>(targets_.size()) > kMostSearchOperations) return std::nullopt;
    const auto most_steps = static_cast<std::size_t>(kMostSearchOperations / step);
    for (std::size_t done = 0; done < most_steps; ++done) {
      reporter_.report(static_cast<double>(done) / static_cast<double>(most_steps));
      const std::optional<Marginals> found = remaining(done == 0);
      if (found && !found->log_evidence) return std::nullopt;
      if (done == 0) best_.log_evidence = found->log_evidence;
      if ((found && narrow(*found)) || backtrack()) continue;
      best_.log_probability = std::min(0.0, best_log_ - *best_.log_evidence);
      return best_;
    }
    return std::nullopt;
  }

 private:
  /// A state of the target at a position.
  using Place = std::pair<std::size_t, std::size_t>;
  struct Guess {
    Place place;
    /// How many states were struck out before it.
    std::size_t struck;
  };

  /// A likelihood of ones and zeros for each target lets one plan serve the whole search.
  double& mask(Place place) {
    return conditions_.likelihoods[first_mask_ + place.first].weights[place.second];
  }

  void strike(Place place) {
    if (std::exchange(mask(place), 0) != 0) struck_.push_back(place);
  }

  /// The marginals among the settings that are left, if any of those is possible.
  std::optional<Marginals> remaining(bool is_first) const {
    try {
      return engine_.marginals(targets_, conditions_, options_);
    } catch (const NoAnswerError&) {
      if (is_first) throw;
      return std::nullopt;
    }
  }

  /// Strikes out what cannot beat the best, or else guesses the most doubtful target's likeliest
  /// state. False if nothing is left to try here.
  bool narrow(const Marginals& found) {
    const double least = std::exp(best_log_ - *found.log_evidence) * (1 + 1e-12);
    const std::size_t struck_before = struck_.size();
    std::optional<Place> doubtful;
    double its_chance = 2;
    std::vector<Setting> likeliest;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const auto chances = found.of(i);
      const std::size_t top = std::ranges::max_element(chances) - chances.begin();
      if (chances[top] <= least) return false;
      likeliest.push_back({targets_[i], StateId(top)});
      for (std::size_t state = 0; state < chances.size(); ++state) {
        if (state == top || chances[state] == 0) continue;
        if (chances[state] <= least) strike({i, state});
        if (chances[top] >= its_chance) continue;
        doubtful = {i, top};
        its_chance = chances[top];
      }
    }
    if (struck_.size() > struck_before) return true;
    if (!doubtful) {
      best_log_ = *found.log_evidence;
      best_.settings = std::move(likeliest);
      return false;
    }
    guesses_.push_back({*doubtful, struck_.size()});
    for (std::size_t state = 0; state < found.of(doubtful->first).size(); ++state) {
      if (state != doubtful->second) strike({doubtful->first, state});
    }
    return true;
  }

  /// Takes back the last guess, and rules it out. False if there is none.
  bool backtrack() {
    if (guesses_.empty()) return false;
    for (; struck_.size() > guesses_.back().struck; struck_.pop_back()) mask(struck_.back()) = 1;
    strike(guesses_.back().place);
    guesses_.pop_back();
    return true;
  }

  const Engine& engine_;
  std::span<const VertexId> targets_;
  Conditions conditions_;
  std::size_t first_mask_;
  QueryOptions options_;
  Reporter reporter_;
  std::vector<Place> struck_;
  std::vector<Guess> guesses_;
  Explanation best_;
  double best_log_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

std::optional<Explanation> search_explanation(const Engine& engine,
                                              std::span<const VertexId> targets,
                                              const Conditions& conditions,
                                              const QueryOptions& options) {
  return ExplanationSearch(engine, targets, conditions, options).run();
}

}  // namespace hyperdo
