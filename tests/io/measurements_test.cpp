#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "data/numbers.hpp"
#include "helpers.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/data/bins.hpp"
#include "hyperdo/io/csv.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

using test::fails_with;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsNan;
using CellTexts = std::vector<std::string>;

Selection x_as(ColumnKind kind) { return {{{.name = "x", .kind = kind}}}; }

/// The cells are the column x, from line 2.
Dataset column_read(const CellTexts& cells, char separator = '\t',
                    const Selection& selection = x_as(ColumnKind::kEither), const Bins& bins = {},
                    const CsvOptions& options = {}) {
  std::string text = fmt::format("id{}x\n", separator);
  for (const std::string& cell : cells) text += fmt::format("1{}{}\n", separator, cell);
  return read_rows(binned(csv_source(test::Folder().file("f", text), options), bins), selection);
}

/// In both orders, which must agree.
std::vector<double> values_read(CellTexts cells, char separator = '\t') {
  std::vector<double> values = column_read(cells, separator).rows.values.at(0).own();
  std::ranges::reverse(cells);
  EXPECT_THAT(column_read(cells, separator).rows.values.at(0),
              testing::Pointwise(testing::NanSensitiveDoubleEq(),
                                 std::vector(values.rbegin(), values.rend())));
  return values;
}

void expect_column_fault(const CellTexts& cells, const std::string& message, char separator = '\t',
                         ColumnKind kind = ColumnKind::kEither) {
  EXPECT_THAT([&] { column_read(cells, separator, x_as(kind)); }, fails_with<InputError>(message));
}

TEST(Measurements, AreReadAsPeopleWriteThem) {
  EXPECT_THAT(values_read({"+1.5", " -2 ", "−3.25", "1e3", "2.5E-1", ".5", "7.", "\" 8 \""}),
              ElementsAre(1.5, -2, -3.25, 1000, .25, .5, 7, 8));
  EXPECT_THAT(values_read({"1,5", "-2,5e1", "1,234"}), ElementsAre(1.5, -25, 1.234));
  EXPECT_THAT(values_read({"\"1,5\"", "2"}, ','), ElementsAre(1.5, 2));
  EXPECT_THAT(values_read({"1,234", "2"}, ';'), ElementsAre(1.234, 2));
  EXPECT_THAT(values_read({"1.234", "2"}, ','), ElementsAre(1.234, 2));
  EXPECT_THAT(values_read({"1.234", "0.125"}, ';'), ElementsAre(1.234, .125));
  EXPECT_THAT(values_read({"-1,001", "1.234", "2,345.5"}), ElementsAre(-1001, 1.234, 2345.5));
  EXPECT_THAT(values_read({"1.234", "7", "1.234.567"}), ElementsAre(1234, 7, 1234567));
  EXPECT_THAT(values_read({"1.234", "1.000,5", "2,5"}, ';'), ElementsAre(1234, 1000.5, 2.5));
  EXPECT_THAT(values_read({"1 234,567", "1\u202F000", "2’000"}), ElementsAre(1234.567, 1000, 2000));
  EXPECT_THAT(values_read({"12,34,567"}), ElementsAre(1234567));
}

TEST(Measurements, MayBeMissing) {
  for (const char* gap : {"", "NA", "NaN", "n/a", "#N/A", "NULL", "?", ".", "\\N"}) {
    EXPECT_THAT(values_read({gap, "1"}), ElementsAre(IsNan(), 1)) << gap;
  }
  const Dataset data = column_read({"-99.0", "refused", "1"}, ',', x_as(ColumnKind::kEither), {},
                                   {.missing = {"-99", "refused"}});
  EXPECT_THAT(data.rows.values[0], ElementsAre(IsNan(), IsNan(), 1));
}

TEST(Measurements, AreRefusedIfAmbiguous) {
  expect_column_fault({"7", "1,234"}, "f:3: column 'x': the comma in '1,234' may stand before");
  expect_column_fault({"1.234"}, "the point in '1.234'", ';');
  expect_column_fault({"1,234", "2.5"}, "'2.5' has the other mark");
  expect_column_fault({"1.234", "2,5"}, "'2,5' has the other mark");
  expect_column_fault({"1.5", "2,5"}, "f:3: column 'x': '1.5' goes with a decimal point");
  expect_column_fault({"1,234.5", "1.234,5"}, "in one way");
}

TEST(Measurements, NameACellThatIsNoNumber) {
  for (const char* word : {"abc", "inf", "-", "<0.5", "12%", "5 kg", "1e999", "1,2,3", "10²", "2³4",
                           "--1", "1.2.2020", "1 23", "0x10", "1e"}) {
    const std::string fault = fmt::format("column 'x': '{}' is not a number", word);
    expect_column_fault({"1", word, "2"}, "f:3: " + fault);
    expect_column_fault({word, "1"}, "f:2: " + fault);
    expect_column_fault({word}, "f:2: " + fault, '\t', ColumnKind::kMeasurement);
  }
  expect_column_fault({"", "12%", "7.5 %"}, "f:3: column 'x': cells such as '12%'");
  expect_column_fault({"?", "yes"}, "f:2: column 'x': '?' may be a state or a missing cell");
}

TEST(Measurements, LeaveWordsAndDeclaredStatesAsCategories) {
  const Dataset words = column_read({"", "g2", "g1"});
  EXPECT_THAT(words.rows.values, IsEmpty());
  EXPECT_THAT(words.rows.columns[0], ElementsAre(kMissingCode, 1, 0));
  const Selection declared{{{.name = "x", .states = {"1", "0"}, .kind = ColumnKind::kEither}}};
  EXPECT_THAT(column_read({"0", "1"}, ',', declared).rows.columns[0], ElementsAre(1, 0));
}

TEST(Measurements, AreRoundedCorrectly) {
  test::Generator random(1);
  for (int trial = 0; trial < test::trials(20'000); ++trial) {
    const double number = (random.uniform() - .5) * std::pow(10, random.below(20));
    std::string text = random.chance(.8) ? fmt::format("{:.{}f}", number, random.below(18))
                                         : fmt::format("{:.{}e}", number, random.below(18));
    const double expected = std::strtod(text.c_str(), nullptr);
    if (random.chance(.5)) std::ranges::replace(text, '.', ',');
    ASSERT_EQ(written_number(text).value, expected) << text;
  }
  for (const char* text : {"9007199254740993", "9007199254740993.001", "4503599627370496.501"}) {
    EXPECT_EQ(written_number(text).value, std::strtod(text, nullptr)) << text;
  }
}

TEST(Measurements, WaitForTheCellThatSettlesThem) {
  const auto size = static_cast<std::size_t>(test::trials(40'000));
  std::string text = "thousands\tlate\tword\n";
  for (std::size_t row = 0; row < size; ++row) text += fmt::format("1,{:03}\t\t\n", row % 1000);
  text += "1,000,000\t2,5\tyes\n";
  const test::Folder folder;
  const DataSource source = csv_source(folder.file("f", text));
  Selection selection;
  for (const char* name : {"thousands", "late", "word"}) {
    selection.columns.push_back({.name = name, .kind = ColumnKind::kEither});
  }
  for (const std::size_t threads : {1, 0}) {
    set_threads(threads);
    std::size_t row = 0;
    const auto check = [&](const Rows& chunk) {
      ASSERT_TRUE(chunk.is_measurement(0) && chunk.is_measurement(1) && !chunk.is_measurement(2));
      for (std::size_t i = 0; i < chunk.size; ++i, ++row) {
        ASSERT_EQ(chunk.values[0][i], row < size ? 1000 + row % 1000 : 1'000'000);
        ASSERT_EQ(std::isnan(chunk.values[1][i]), row < size);
        ASSERT_EQ(chunk.columns[2][i], row < size ? kMissingCode : 0);
      }
    };
    source(selection, check, {});
    EXPECT_EQ(row, size + 1);
  }
}

TEST(Measurements, ServeAsASourceAgain) {
  const DataSource source = source_of(column_read({"2", "", "0.5", "2"}));
  EXPECT_THAT(read_counts(source, x_as(ColumnKind::kEither)).rows.values.at(0),
              ElementsAre(2, IsNan(), .5, 2));
  const Dataset categories = read_rows(source, x_as(ColumnKind::kCategory));
  EXPECT_THAT(categories.states[0], ElementsAre("0.5", "2"));
  EXPECT_THAT(read_rows(source_of(categories), x_as(ColumnKind::kEither)).rows.values, IsEmpty());
  EXPECT_THAT(read_rows(source_of(categories), x_as(ColumnKind::kMeasurement)).rows.values.at(0),
              ElementsAre(2, IsNan(), .5, 2));
}

Dataset column_binned(const CellTexts& cells, const Bins& bins, const CellTexts& states = {}) {
  return column_read(cells, '\t', {{{"x", states}}}, bins);
}

TEST(Bins, PutACutInTheBinBelow) {
  const Bins bins{.columns = {{.name = "X", .cuts = {-1.5, 65}}}};
  const Dataset data = column_binned({"-1,5", "65", "", "65,1", "over_65"}, bins);
  EXPECT_THAT(data.states[0], ElementsAre("up_to_-1.5", "over_-1.5_to_65", "over_65"));
  EXPECT_THAT(data.rows.columns[0], ElementsAre(0, 1, kMissingCode, 2, 2));
  EXPECT_THAT(data.cuts[0], ElementsAre(-1.5, 65));
  EXPECT_THAT(column_binned({"70", "0"}, {}, data.states[0]).rows.columns[0], ElementsAre(2, 1));

  const Dataset named = column_binned({"70", "lo"}, bins, {"lo", "mid", "hi"});
  EXPECT_THAT(named.rows.columns[0], ElementsAre(2, 0));
  EXPECT_EQ(read_rows(source_of(named), x_as(ColumnKind::kCategory)).cuts, data.cuts);
}

TEST(Bins, FollowQuantiles) {
  const Dataset even = column_binned({"6.1", "0.91", "2.04", "3.77", "4.26", "5.5"}, {3});
  EXPECT_THAT(even.cuts[0], ElementsAre(3, 5));
  EXPECT_THAT(even.rows.columns[0], ElementsAre(2, 0, 0, 1, 1, 2));
  const Bins four{.columns = {{"x", 4}}};
  EXPECT_THAT(column_binned({"1", "9", "9", "9", "9", "9"}, four).cuts[0], ElementsAre(1));
  EXPECT_THAT(column_binned({"1", "0", "1.0"}, {3}).states[0], ElementsAre("0", "1"));
  EXPECT_THAT(column_binned({"b", "a"}, {3}).rows.columns[0], ElementsAre(1, 0));
}

TEST(Bins, CountAWeightAsSoManyRows) {
  test::Generator random(2);
  for (int trial = 0; trial < test::trials(100); ++trial) {
    Rows weighted{.size = 30, .columns = {{}}, .state_counts = {0}, .values = {{}}};
    Rows repeated = weighted;
    for (std::size_t row = 0; row < weighted.size; ++row) {
      const std::size_t weight = random.below(4);
      const double value = static_cast<double>(random.below(20)) / 7;
      weighted.values[0].own().push_back(value);
      weighted.weights.push_back(static_cast<double>(weight));
      repeated.values[0].own().resize(repeated.values[0].size() + weight, value);
    }
    repeated.size = repeated.values[0].size();
    const Bins bins{.columns = {{"x", 2 + random.below(30)}}};
    const auto read = [&](const Rows& rows) {
      return read_rows(binned(source_of({{"x"}, {{}}, rows}), bins), x_as(ColumnKind::kCategory));
    };
    const Dataset data = read(repeated);
    ASSERT_EQ(read(weighted).cuts, data.cuts);
    EXPECT_EQ(count(data.rows).size, data.states[0].size()) << "a bin is empty";
    for (std::size_t row = 0; row < repeated.size; ++row) {
      const auto is_below = [&](double cut) { return cut < repeated.values[0][row]; };
      ASSERT_EQ(data.rows.columns[0][row], std::ranges::count_if(data.cuts[0], is_below));
    }
  }
}

TEST(Bins, AreRefusedIfTheyCannotBeMade) {
  const auto expect_fault = [](const std::vector<ColumnBins>& columns, const std::string& message,
                               const CellTexts& states = {}, const CellTexts& cells = {"1", "2"}) {
    EXPECT_THAT([&] { column_binned(cells, {.columns = columns}, states); },
                fails_with<InputError>(message));
  };
  expect_fault({{"x", 1}}, "the number of bins is 1");
  expect_fault({{"y", 2}}, "no column is named 'y'");
  expect_fault({{"x", 2}, {"x", 3}}, "twice");
  expect_fault({{"x", 0, {2, 1}}}, "must be finite and increase");
  expect_fault({{"x", 3}}, "3 states, but its cuts make 2 bins", {"a", "b", "c"});
  expect_fault({{"x", 0, {5}}}, "has its bins already", {"up_to_1", "over_1"});
  expect_fault({{"x", 2}}, "fewer than two distinct values", {}, {"1", "1"});
}

}  // namespace
}  // namespace hyperdo
