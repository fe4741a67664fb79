#include "hyperdo/view/text.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>

namespace hyperdo {
namespace {

TEST(Printable, KeepsWhatPrints) {
  for (const char* text : {"", "plain", R"(é "quoted" \ \" 中文 \)"})
    EXPECT_EQ(printable(text), text);
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2J\n\r\t\x7f"), R"(a\x1b[2J\n\r\t\x7f)");
  EXPECT_EQ(printable(std::string("a\0b", 3)), R"(a\x00b)");
  EXPECT_EQ(printable("\u009b"), R"(\x9b)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\u202e)");
}

TEST(Printable, EscapesBytesThatAreNotUtf8) {
  EXPECT_EQ(printable("caf\xe9 noir"), R"(caf\xe9 noir)");
  EXPECT_EQ(printable("\x9b"), R"(\x9b)");
  EXPECT_EQ(printable("cut \xe2\x80"), R"(cut \xe2\x80)");
}

TEST(FormatProbability, PrintsOnlyZeroAsZero) {
  EXPECT_EQ(format_probability(0), "0.000000");
  EXPECT_EQ(format_probability(1), "1.000000");
  EXPECT_EQ(format_probability(0.7567839), "0.756784");
  EXPECT_EQ(format_probability(0.0001), "0.000100");
  EXPECT_EQ(format_probability(1.23456e-7), "1.235e-07");
  EXPECT_EQ(format_probability(std::numeric_limits<double>::denorm_min()), "4.941e-324");
}

TEST(FormatProbability, ReachesPastTheRangeOfADoubleFromALog) {
  constexpr double kLn10 = std::numbers::ln10;
  EXPECT_EQ(format_log_probability(std::log(0.25)), "0.250000");
  EXPECT_EQ(format_log_probability(std::log(2.5) - 5000 * kLn10), "2.500e-5000");
  EXPECT_EQ(format_log_probability(std::log(9.99999) - 400 * kLn10), "1.000e-399");
  EXPECT_EQ(format_log_probability(std::log(3) + 400 * kLn10), "3.000e+400");
  EXPECT_EQ(format_log_probability(-std::numeric_limits<double>::infinity()), "0.000000");
}

}  // namespace
}  // namespace hyperdo
