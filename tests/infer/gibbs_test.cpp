// The random streams, the Gibbs kernel and runs to a precision, each against plain arithmetic.

#include "infer/gibbs.hpp"

#include <cmath>
#include <numeric>

#include "infer/precision.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/simd.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

TEST(RandomStream, IsPhilox) {
  // Random123's known answer for a counter and a key of zeros.
  Random random(0, Purpose::kRestart);
  const std::array<std::uint64_t, 4> words{random(), random(), random(), random()};
  EXPECT_THAT(words, testing::UnorderedElementsAre(0x16554d9eca36314c, 0xdb20fe9d672d0fdc,
                                                   0xd7e772cee186176b, 0x7e68b68aec7ba23b));
  EXPECT_NE(Random(1, Purpose::kRows, 2)(), Random(1, Purpose::kRows, 3)());
  EXPECT_NE(Random(1, Purpose::kRows, 2)(), Random(1, Purpose::kPilot, 2)());
}

/// Members 0 to 3 in a ring that shares one table, and the parent 4, which acts on member 0.
struct TiedRing {
  static constexpr std::array kPair{0.3, -0.2, 0.1, 0.9};
  static constexpr std::array kWeights{1.0, -0.7, 0.4, 1.5};

  /// A term of weight zero on three variables sends them down the plain path.
  static Gibbs kernel(bool has_plain_members) {
    GibbsTerms terms({2, 2, 2, 2, 2});
    const std::uint32_t pair = terms.add_table(2, kPair);
    for (std::uint32_t i = 0; i < 4; ++i) terms.add(pair, std::array{i, (i + 1) % 4}, kWeights[i]);
    terms.add(pair, std::array{4U, 0U}, -2);
    if (has_plain_members)
      terms.add(terms.add_table(3, std::vector(8, 1.0)), std::array{0U, 1U, 4U}, 0);
    return {terms, std::array{0U, 1U, 2U, 3U}};
  }

  static double weight(std::size_t setting, std::size_t parent) {
    const auto bit = [&](std::size_t i) { return (setting >> (i % 4)) & 1U; };
    double sum = -2 * kPair[2 * parent + bit(0)];
    for (std::size_t i = 0; i < 4; ++i) sum += kWeights[i] * kPair[2 * bit(i) + bit(i + 1)];
    return std::exp(sum);
  }
};

TEST(GibbsKernel, DrawsTiedTermsGivenEachLanesParentsOnEveryInstructionSet) {
  constexpr std::size_t kSweeps = test::trials(3000);
  for (const bool has_plain_members : {false, true}) {
    const Gibbs gibbs = TiedRing::kernel(has_plain_members);
    std::vector<std::array<double, 32>> results;
    test::on_each_simd_target([&] {
      Chains chains(5);
      Random random(1, Purpose::kRows);
      for (std::size_t lane = 0; lane < kLanes; ++lane) chains.states[4][lane] = lane % 2;
      gibbs.scatter(chains, random);
      std::array<double, 32>& counts = results.emplace_back();
      gibbs.sweep(chains, random, kSweeps, [&] {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          std::size_t setting = 0;
          for (std::size_t i = 5; i-- > 0;) setting = 2 * setting + chains.states[i][lane];
          ++counts[setting];
        }
      });
      EXPECT_EQ(counts, results[0]);
    });
    for (std::size_t cell = 0; cell < 32; ++cell) {
      double total = 0;
      for (std::size_t setting = 0; setting < 16; ++setting)
        total += TiedRing::weight(setting, cell / 16);
      const double expected = TiedRing::weight(cell % 16, cell / 16) / total * kSweeps * kLanes / 2;
      EXPECT_NEAR(results[0][cell], expected, 5 * std::sqrt(expected)) << cell;
    }
  }
}

TEST(GibbsKernel, TakesOddsPastTheRangeOfFloats) {
  GibbsTerms terms({2, 2, 2});
  const std::uint32_t both = terms.add_table(2, std::array{0.0, 0.0, 0.0, 1.0});
  terms.add(both, std::array{1U, 0U}, 500);
  terms.add(both, std::array{2U, 0U}, -500);
  const Gibbs gibbs(terms, std::array{0U});
  Chains chains(3);
  chains.states[1].fill(1);
  chains.states[2].fill(1);
  Random random(1, Purpose::kRows);
  int ones = 0;
  gibbs.sweep(chains, random, 100,
              [&] { ones += std::reduce(chains.states[0].begin(), chains.states[0].end(), 0); });
  EXPECT_NEAR(ones, 800, 80);
}

/// Chains of a fair coin that is kept with probability `stay`, and otherwise tossed again.
PreciseMeans run_sticky_coins(double stay, double precision) {
  std::vector randoms{test::Generator(0), test::Generator(1), test::Generator(2),
                      test::Generator(3)};
  std::vector<std::array<bool, kLanes>> coins(4, {true, false, true, false, true});
  return run_to_precision({.precision = precision, .most_steps_to_mix = 5000},
                          [&](std::size_t block, std::size_t steps, Trace& trace, const Progress&) {
                            for (std::size_t i = 0; i < steps * kLanes; ++i) {
                              bool& coin = coins[block][i % kLanes];
                              if (!randoms[block].chance(stay)) coin = randoms[block].chance(0.5);
                              trace.add(0, i % kLanes, coin ? 1 : 0);
                            }
                          });
}

TEST(RunToPrecision, AllowsForCorrelationWithinChains) {
  const PreciseMeans found = run_sticky_coins(0.8, 0.005);
  const auto [value, error, effective_size, r_hat] = found.means[0];
  EXPECT_LE(error, 0.005);
  EXPECT_NEAR(value, 0.5, 3 * error);
  EXPECT_LE(r_hat, 1.01);
  // (1 + stay) / (1 - stay) steps are worth one draw.
  EXPECT_NEAR(static_cast<double>(found.steps * 4 * kLanes) / effective_size, 9, 3.5);
}

TEST(RunToPrecision, RefusesStuckChainsAndHopelessPrecisions) {
  EXPECT_THAT([] { run_sticky_coins(1, 0.5); }, test::fails_with<NoAnswerError>("has not mixed"));
  EXPECT_THAT([] { run_sticky_coins(0, 1e-9); }, test::fails_with<LimitError>("draws"));
  EXPECT_THAT([] { run_sticky_coins(0, 0); }, test::fails_with<InputError>("precision"));
}

}  // namespace
}  // namespace hyperdo
