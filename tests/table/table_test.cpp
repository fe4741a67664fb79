#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/random_models.hpp"
#include "support/simd.hpp"
#include "table/kernels.hpp"
#include "table/wide.hpp"

namespace hyperdo {
namespace {

/// Small whole numbers make every order of summing exact.
void expect_kernel_is_plain(Loop loop, test::Generator& random) {
  constexpr std::size_t kRows = 4;
  constexpr std::size_t kSpread = 20;
  const auto offsets = [&](std::size_t count) {
    std::vector<OffsetPair> list(count);
    for (OffsetPair& at : list) at = offset_pair(random.below(kSpread), random.below(kSpread));
    list.back() = offset_pair(kSpread, kSpread);
    list[count / 2] = list.back();
    return list;
  };
  const auto table = [&](std::size_t width) {
    std::vector<double> values(2 * kSpread + width);  // No spare entry hides a read past the end.
    for (double& value : values) value = static_cast<double>(random.below(2) * random.below(100));
    return values;
  };
  const auto rows = offsets(kRows);
  const auto terms = offsets(loop.term_count);
  const auto a = table(loop.width);
  const auto b = table(loop.run == hyperdo::Run::kScaled ? 1 : loop.width);
  loop.rows = rows.data();
  loop.terms = terms.data();

  std::vector<double> expected(kRows * loop.outputs_per_row(), -1);
  std::vector<double> found = expected;
  run_plainly(loop, a.data(), b.data(), expected.data(), 1, kRows - 1);
  const double largest = kernel_for(loop)(loop, a.data(), b.data(), found.data(), 1, kRows - 1);
  ASSERT_EQ(found, expected) << "run " << static_cast<int>(loop.run) << ", width " << loop.width
                             << ", terms " << loop.term_count;
  ASSERT_EQ(largest, std::ranges::max(expected));
}

TEST(Kernels, EqualThePlainLoopAtEveryShapeAndOnEveryTarget) {
  test::Generator random(1);
  test::on_each_simd_target([&] {
    for (const Reduction reduction : {Reduction::kSum, Reduction::kMax}) {
      for (std::uint32_t terms = 1; terms < 12; ++terms) {
        expect_kernel_is_plain({.term_count = terms, .reduction = reduction}, random);
      }
      for (std::uint32_t width = kNarrowestRun; width < 140; ++width) {
        const auto terms = static_cast<std::uint32_t>(width == 9 ? 1500 : 1 + random.below(6));
        Loop loop{.term_count = terms, .width = width, .reduction = reduction};
        for (const auto run :
             {hyperdo::Run::kPaired, hyperdo::Run::kReduced, hyperdo::Run::kScaled}) {
          loop.run = run;
          expect_kernel_is_plain(loop, random);
        }
        loop.skips_zeros = true;
        expect_kernel_is_plain(loop, random);
      }
    }
  });
}

TEST(Wide, AgreesWithLongDouble) {
  test::Generator random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const int x_power = static_cast<int>(random.below(8000)) - 4000;
    const int y_power = x_power + static_cast<int>(random.below(trial % 2 == 0 ? 40 : 1500)) - 20;
    const double x_digits = random.uniform();
    const double y_digits = random.uniform();
    const Wide a(x_digits, x_power);
    const Wide b(y_digits, y_power);
    const long double x = std::ldexp(static_cast<long double>(x_digits), x_power);
    const long double y = std::ldexp(static_cast<long double>(y_digits), y_power);
    EXPECT_NEAR((a * b).log(), static_cast<double>(std::log(x * y)), 2e-12);
    EXPECT_DOUBLE_EQ(static_cast<double>(a / (a + b)), static_cast<double>(x / (x + y)));
    EXPECT_EQ(a < b, x < y);
  }
}

TEST(Wide, KeepsZeroApartFromTheTiniestNumbers) {
  const Wide tiny(1, -1'000'000'000);
  EXPECT_TRUE(Wide() < tiny);
  EXPECT_FALSE((tiny * tiny + Wide()).is_zero());
  EXPECT_TRUE((Wide(0) * Wide() * tiny).is_zero());
  EXPECT_EQ(static_cast<double>(tiny), 0);
  EXPECT_EQ(static_cast<double>(Wide(5e-324)), 5e-324);
}

}  // namespace
}  // namespace hyperdo
