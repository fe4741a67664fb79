// The baseline for sampling.py: a plain Gibbs sampler of a pairwise binary model.
//
// Reads the numbers of variables, pairs and sweeps, each variable's bias, and each pair's ends and
// weight. Prints the seconds that the sweeps took, and the mean state after the first tenth.

#include <chrono>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <random>
#include <utility>
#include <vector>

int main() {
  std::size_t variables = 0;
  std::size_t pairs = 0;
  std::size_t sweeps = 0;
  std::cin >> variables >> pairs >> sweeps;
  std::vector<double> biases(variables);
  for (double& bias : biases) std::cin >> bias;
  std::vector<std::vector<std::pair<std::size_t, double>>> neighbours(variables);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    std::size_t first = 0;
    std::size_t second = 0;
    double weight = 0;
    std::cin >> first >> second >> weight;
    neighbours[first].emplace_back(second, weight);
    neighbours[second].emplace_back(first, weight);
  }

  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<int> states(variables);
  const std::size_t burn_in = sweeps / 10;
  std::size_t ones = 0;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    if (sweep == burn_in) ones = 0;
    for (std::size_t i = 0; i < variables; ++i) {
      double log_odds = biases[i];
      for (const auto& [other, weight] : neighbours[i]) log_odds += weight * states[other];
      states[i] = static_cast<int>(uniform(random) < 1 / (1 + std::exp(-log_odds)));
      ones += states[i];
    }
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << taken.count() << ' '
            << static_cast<double>(ones) / static_cast<double>((sweeps - burn_in) * variables)
            << '\n';
}
