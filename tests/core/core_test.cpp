#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/lists.hpp"
#include "hyperdo/core/names.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/core/progress.hpp"

namespace hyperdo {
namespace {

TEST(Names, KeepsOrderAndFindsEachNameAsItGrows) {
  Names names;
  EXPECT_FALSE(names.find("v0"));
  for (std::size_t i = 0; i < 1000; ++i) {
    EXPECT_EQ(names.insert("v" + std::to_string(i)), std::pair(i, true));
  }
  for (std::size_t i = 0; i < 1000; ++i) EXPECT_EQ(names.find(names[i]), i);
  EXPECT_EQ(names.insert("v7"), std::pair(std::size_t{7}, false));
  EXPECT_FALSE(names.find("v1000"));
}

TEST(Names, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> known{"smoker", "yes", "no"};
  EXPECT_EQ(suggestion("YES", known), "; did you mean 'yes'?");
  EXPECT_EQ(suggestion("smokr", known), "; did you mean 'smoker'?");
  EXPECT_EQ(suggestion("maybe", known), "");
}

TEST(Names, ALongListIsCutShort) {
  EXPECT_EQ(listed(std::vector<std::string>(2, "x")), "x, x");
  EXPECT_TRUE(listed(std::vector<std::string>(40, "x")).ends_with("x, ... (40 in all)"));
}

TEST(Lists, GroupsValuesInTheirOrder) {
  const auto lists = Lists<int>::grouped(3, [](auto add) {
    for (const int value : {5, 3, 2, 6}) add(value % 3, value);
  });
  ASSERT_EQ(lists.size(), 3);
  EXPECT_TRUE(std::ranges::equal(lists[0], std::vector{3, 6}));
  EXPECT_TRUE(lists[1].empty());
  EXPECT_TRUE(std::ranges::equal(lists[2], std::vector{5, 2}));
}

TEST(Bytes, AreShownToThreeDigits) {
  EXPECT_EQ(format_bytes(640), "640 B");
  EXPECT_EQ(format_bytes(999'600), "1 MB");
  EXPECT_EQ(format_bytes(1.5e9), "1.5 GB");
  EXPECT_EQ(format_bytes(3.2e21), "3.2e+21 B");
}

TEST(Parallel, CoversTheRangeOnceAndPassesErrorsOn) {
  for (const std::size_t cap : {1, 0}) {
    set_threads(cap);
    std::vector<int> visits(10'000);
    parallel_for(visits.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) ++visits[i];
    });
    EXPECT_EQ(std::ranges::count(visits, 1), visits.size());
    EXPECT_THROW(parallel_for(100, [](auto, auto) { throw LimitError("stop"); }), LimitError);
  }
}

TEST(Reporter, ReportsOnlyWorkThatLasts) {
  std::vector<double> heard;
  const Progress progress = [&](std::string_view, double fraction) { heard.push_back(fraction); };
  Reporter reporter(progress, "work");
  reporter.report(0);
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  reporter.report(0.5);
  EXPECT_EQ(heard, std::vector{0.5});
}

}  // namespace
}  // namespace hyperdo
