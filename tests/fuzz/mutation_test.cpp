#include <gtest/gtest.h>

#include "fuzz/targets.hpp"
#include "support/trials.hpp"

namespace hyperdo::fuzz {
namespace {

class Mutation : public testing::TestWithParam<std::size_t> {};

TEST_P(Mutation, IsReadSoundlyOrRefused) {
  const Target& target = targets()[GetParam()];
  const std::vector<std::string> seeds = seeds_of(target);
  ASSERT_FALSE(seeds.empty());
  std::mt19937 random(GetParam());
  const int rounds = test::trials(500);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string bytes = mutated(seeds[round % seeds.size()], random);
    ASSERT_NO_THROW(accepted += accepts(target, bytes) ? 1 : 0) << testing::PrintToString(bytes);
  }
  EXPECT_TRUE(accepted > 0 || test::kIsSanitized);  // Its few rounds may all be refused.
  EXPECT_LT(accepted, rounds);
}

INSTANTIATE_TEST_SUITE_P(Readers, Mutation, testing::Range<std::size_t>(0, targets().size()),
                         [](const auto& each) { return std::string(targets()[each.param].name); });

}  // namespace
}  // namespace hyperdo::fuzz
