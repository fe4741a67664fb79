#include "infer/elimination.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <limits>
#include <utility>

namespace hyperdo {
namespace {

/// Pairs of vertices: a matrix of bits while that is small, and otherwise a hash set.
class EdgeSet {
 public:
  explicit EdgeSet(std::size_t vertices)
      : row_(vertices), bits_(vertices <= 4096 ? vertices * vertices / 64 + 1 : 0) {}

  bool contains(std::size_t a, std::size_t b) const {
    if (bits_.empty()) return hashed_.contains(std::min(a, b) * row_ + std::max(a, b));
    const std::size_t bit = a * row_ + b;
    return ((bits_[bit / 64] >> (bit % 64)) & 1U) != 0;
  }
  void insert(std::size_t a, std::size_t b) {
    if (bits_.empty()) {
      hashed_.insert(std::min(a, b) * row_ + std::max(a, b));
      return;
    }
    for (const std::size_t bit : {a * row_ + b, b * row_ + a}) {
      bits_[bit / 64] |= std::uint64_t{1} << (bit % 64);
    }
  }

 private:
  std::size_t row_;
  std::vector<std::uint64_t> bits_;
  boost::unordered_flat_set<std::size_t> hashed_;
};

/// Finds the vertex with the lowest score while scores change.
class Tournament {
 public:
  explicit Tournament(std::size_t vertices) : leaves_(vertices), keys_(2 * vertices + 2, kAbsent) {}

  bool empty() const { return keys_[1] == kAbsent; }
  std::uint32_t winner() const { return static_cast<std::uint32_t>(keys_[1]); }
  /// Non-negative floats sort as their bits do.
  void set(std::uint32_t vertex, float score) {
    replace(vertex, std::uint64_t{std::bit_cast<std::uint32_t>(score)} << 32U | vertex);
  }
  void remove(std::uint32_t vertex) { replace(vertex, kAbsent); }

 private:
  static constexpr auto kAbsent = std::numeric_limits<std::uint64_t>::max();

  void replace(std::uint32_t vertex, std::uint64_t key) {
    for (std::size_t node = leaves_ + vertex; node > 0 && keys_[node] != key; node /= 2) {
      keys_[node] = key;
      key = std::min(key, keys_[node ^ 1U]);
    }
  }

  std::size_t leaves_;
  std::vector<std::uint64_t> keys_;
};

/// The graph of variables that share a table. It keeps each vertex's fill up to date, so that an
/// elimination costs time only near the vertex.
class Elimination {
 public:
  Elimination(const Network& network, Rule rule, double noise, std::minstd_rand& random)
      : rule_(rule),
        vertices_(network.sizes.size()),
        edges_(vertices_.size()),
        queue_(vertices_.size()) {
    changed_.reserve(vertices_.size());
    for (std::uint32_t v = 0; v < vertices_.size(); ++v) {
      Vertex& vertex = vertices_[v];
      vertex.size = network.sizes[v];
      vertex.weight = rule == Rule::kWeightedFill ? std::min(vertex.size, 1024U) : 1;
      vertex.is_kept = network.kept[v];
      if (noise > 0) vertex.bias += static_cast<float>(noise * uniform(random));
      touch(v);
    }
    for (std::size_t i = 0; i < network.scopes.size(); ++i) join_all(network.scopes[i]);
  }

  Ordering run(double most_entries, Reporter& reporter) {
    constexpr std::size_t kStepsBetweenReports = 100'000;
    std::size_t next_report = kStepsBetweenReports;
    Ordering ordering;
    ordering.variables.reserve(vertices_.size());
    for (rescore(); !queue_.empty(); rescore()) {
      const std::uint32_t next = queue_.winner();
      ordering.entries += clique_entries(vertices_[next]);
      if (!(ordering.entries <= most_entries)) {
        ordering.entries = std::numeric_limits<double>::infinity();
        break;
      }
      ordering.variables.push_back(next);
      eliminate(next);
      if (steps_ < next_report) continue;
      next_report = steps_ + kStepsBetweenReports;
      reporter.report(static_cast<double>(ordering.variables.size()) /
                      static_cast<double>(vertices_.size()));
    }
    ordering.cycles = 1000 + 4 * static_cast<double>(steps_);
    return ordering;
  }

 private:
  struct Vertex {
    /// May still list some that are gone.
    boost::container::small_vector<std::uint32_t, 10> neighbours;
    std::uint32_t degree = 0;
    std::uint32_t size = 0;
    std::int64_t weight = 0;
    std::int64_t neighbour_weight = 0;
    /// Over pairs of neighbours that are not joined, the sum of the products of their weights.
    std::int64_t fill = 0;
    float bias = 1;
    bool is_kept = false;
    bool is_gone = false;
    bool is_changed = false;
    bool is_on_front = false;
  };

  void touch(std::uint32_t v) {
    if (!std::exchange(vertices_[v].is_changed, true)) changed_.push_back(v);
  }

  std::span<const std::uint32_t> neighbours_of(Vertex& vertex) {
    auto& list = vertex.neighbours;
    if (list.size() != vertex.degree) {
      list.erase(std::remove_if(list.begin(), list.end(),
                                [&](std::uint32_t v) { return vertices_[v].is_gone; }),
                 list.end());
    }
    steps_ += list.size();
    return {list.data(), list.size()};
  }

  double clique_entries(Vertex& vertex) {
    double entries = vertex.size;
    for (const std::uint32_t v : neighbours_of(vertex)) entries *= vertices_[v].size;
    return entries;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    if (vertices_[b].degree < vertices_[a].degree) std::swap(a, b);
    Vertex& x = vertices_[a];
    Vertex& y = vertices_[b];
    std::int64_t common_weight = 0;
    for (const std::uint32_t c : neighbours_of(x)) {
      if (!edges_.contains(b, c)) continue;
      common_weight += vertices_[c].weight;
      vertices_[c].fill -= x.weight * y.weight;
      touch(c);
    }
    const auto link = [&](Vertex& from, std::uint32_t to) {
      from.fill += vertices_[to].weight * (from.neighbour_weight - common_weight);
      from.neighbour_weight += vertices_[to].weight;
      from.neighbours.push_back(to);
      ++from.degree;
    };
    link(x, b);
    link(y, a);
    edges_.insert(a, b);
    steps_ += 15;
  }

  void join_all(std::span<const std::uint32_t> clique) {
    for (std::size_t i = 0; i < clique.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (!edges_.contains(clique[i], clique[j])) join(clique[i], clique[j]);
      }
      steps_ += i;
    }
  }

  void eliminate(std::uint32_t v) {
    Vertex& vertex = vertices_[v];
    const auto clique = neighbours_of(vertex);
    const bool fills = vertex.fill > 0;
    if (fills) join_all(clique);
    vertex.is_gone = true;
    queue_.remove(v);
    for (const std::uint32_t n : clique) {
      Vertex& neighbour = vertices_[n];
      neighbour.neighbour_weight -= vertex.weight;
      const std::int64_t inside = vertex.neighbour_weight - neighbour.weight;
      neighbour.fill -= vertex.weight * (neighbour.neighbour_weight - inside);
      --neighbour.degree;
      neighbour.is_on_front |= fills;
      touch(n);
    }
    steps_ += 40;
  }

  float score(Vertex& vertex) {
    constexpr std::uint32_t kHopelessDegree = 64;
    const auto degree = static_cast<float>(vertex.degree);
    if (vertex.fill == 0) return degree * 1e-7F;
    if (rule_ == Rule::kSize) {
      return vertex.degree > kHopelessDegree
                 ? 1e30F * degree
                 : vertex.bias * static_cast<float>(std::min(clique_entries(vertex), 1e30));
    }
    const float fill = vertex.bias * (static_cast<float>(vertex.fill) + 0.01F * degree);
    return rule_ == Rule::kSweep && !vertex.is_on_front ? 1e6F * fill : fill;
  }

  void rescore() {
    for (const std::uint32_t v : changed_) {
      Vertex& vertex = vertices_[v];
      vertex.is_changed = false;
      if (!vertex.is_gone && !vertex.is_kept) queue_.set(v, score(vertex));
    }
    steps_ += 10 * changed_.size();
    changed_.clear();
  }

  Rule rule_;
  std::vector<Vertex> vertices_;
  EdgeSet edges_;
  Tournament queue_;
  std::vector<std::uint32_t> changed_;
  std::size_t steps_ = 0;
};

}  // namespace

Ordering greedy_ordering(const Network& network, Rule rule, double most_entries, double noise,
                         std::minstd_rand& random, Reporter& reporter) {
  return Elimination(network, rule, noise, random).run(most_entries, reporter);
}

}  // namespace hyperdo
