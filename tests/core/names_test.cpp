#include "hyperdo/core/names.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace hyperdo
