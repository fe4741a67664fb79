#include "search/parent_sets.hpp"

#include <algorithm>
#include <limits>

namespace hyperdo::search {

ParentSets::ParentSets(const Score& score, const Knowledge& knowledge, VertexId child)
    : score_(score), knowledge_(knowledge), child_(child) {}

ParentSets::Node& ParentSets::node_of(Parents parents, std::unique_lock<std::mutex>& lock) {
  if (const auto known = nodes_.find(parents); known != nodes_.end()) return known->second;
  lock.unlock();
  const Neighbourhood near = score_.around(child_, parents);
  std::vector<Step> steps;
  VertexFlags improvements(near.gains.size());
  for (VertexId v; v < near.gains.size(); ++v) {
    if (near.gains[v] > kLeastGain && knowledge_.allows(v, child_) &&
        !knowledge_.requires_adjacency(v, child_)) {
      steps.push_back({v});
      improvements.set(v);
    }
  }
  std::ranges::stable_sort(steps, std::greater(),
                           [&](const Step& step) { return near.gains[step.vertex]; });
  lock.lock();
  const auto [entry, is_new] = nodes_.try_emplace(std::move(parents));
  Node& node = entry->second;
  if (is_new)
    node = {
        {&entry->first, near.score, &node.improvements}, std::move(steps), std::move(improvements)};
  return node;
}

ParentSets::Choice ParentSets::scored(Parents parents) {
  std::unique_lock lock(mutex_);
  return node_of(std::move(parents), lock).choice;
}

ParentSets::Choice ParentSets::choose(Ranks ranks) {
  const auto is_earlier = [&](VertexId v) { return ranks[v] < ranks[child_]; };
  Parents required;
  std::ranges::copy_if(knowledge_.required(child_), std::back_inserter(required), is_earlier);
  std::unique_lock lock(mutex_);
  if (root_ == nullptr) root_ = &node_of({}, lock);
  if (!std::ranges::all_of(required, [&](VertexId v) { return knowledge_.allows(v, child_); })) {
    return {root_->choice.parents, -std::numeric_limits<double>::infinity(), &root_->improvements};
  }
  for (Node* node = required.empty() ? root_ : &node_of(std::move(required), lock);;) {
    const auto step = std::ranges::find_if(node->steps, is_earlier, &Step::vertex);
    if (step == node->steps.end()) return node->choice;
    if (!step->next) step->next = &node_of(toggled(*node->choice.parents, step->vertex), lock);
    if (step->next->choice.score <= node->choice.score) return node->choice;  // By rounding.
    node = step->next;
  }
}

bool ParentSets::suit(const Parents& parents, Ranks ranks) const {
  const auto is_earlier = [&](VertexId v) { return ranks[v] < ranks[child_]; };
  return std::ranges::all_of(parents, is_earlier) &&
         std::ranges::all_of(knowledge_.required(child_), [&](VertexId v) {
           return !is_earlier(v) || std::ranges::binary_search(parents, v);
         });
}

}  // namespace hyperdo::search
