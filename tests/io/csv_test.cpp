#include "hyperdo/io/csv.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <thread>

#include "helpers.hpp"
#include "io/disk.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"

namespace hyperdo {
namespace {

using test::fails_with;
using testing::ElementsAre;
using namespace std::string_literals;

/// Rows as in "x - *2": the cells, with "-" for a missing one, and any weight.
std::vector<std::string> rows_in(const DataSource& source, const Selection& selection) {
  const Dataset data = read_rows(source, selection);
  std::vector<std::string> rows(data.rows.size);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < data.names.size(); ++i) {
      const Code code = data.rows.columns[i][row];
      rows[row] += (i > 0 ? " " : "") + (code == kMissingCode ? "-" : data.states[i][code]);
    }
    if (selection.weight) rows[row] += fmt::format(" *{}", data.rows.weights[row]);
  }
  return rows;
}

Selection a_and_b() { return {{{"a"}, {"b"}}}; }
Selection only_a() { return {{{"a"}}}; }
Selection weighted_a() { return {{{"a"}}, "n"}; }

std::vector<std::string> csv_rows(const std::string& text, const Selection& selection = a_and_b(),
                                  const CsvOptions& options = {}) {
  return rows_in(csv_source(test::Folder().file("f", text), options), selection);
}

void expect_csv_fault(const std::string& text, const std::string& message,
                      const Selection& selection = a_and_b(), const CsvOptions& options = {}) {
  EXPECT_THAT([&] { csv_rows(text, selection, options); }, fails_with<InputError>(message)) << text;
}

TEST(Csv, ReadsATableHoweverItWasSaved) {
  for (const char* text : {
           "a,b\nx,1\ny,\n",
           "a,b\nx,1\ny,NA",
           "a;b\r\nx;1,0\r\ny;\r\n",
           "a\tb\rx\t1.0\ry\t\r",
           "a|b\r\r\nx|1\r\r\ny|\r\r\n",
           "\xEF\xBB\xBF\"a\",\"b\"\n\"x\",\"1\"\n\"y\",\"\"\n",
           " a , b \n x , \"1\" \n\xC2\xA0y,  \n",
           "\n\na,b\n\nx,1\n  \ny,\n,\n,\n\n",
           "Survey of 2024\n\na,b\nx,1\ny,\n",
           "Survey,\n,\na,b\nx,1\ny,\n",
           "\"Big\" survey; wave 1, 2 and 3\nsep=;\na;b\nx;1\ny;\n",
           "\"\",\"a\",\"b\"\n\"1\",\"x\",1\n\"2\",\"y\",NA\n",
           "\"a\",\"b\"\n\"1\",\"x\",1\n\"2\",\"y\",NA\n",
           "a,b\nx,1,\ny,,\n",
           "a,b,\nx,1\ny,\n",
       }) {
    EXPECT_THAT(csv_rows(text), ElementsAre("x 1", "y -")) << text;
    EXPECT_THAT(csv_columns(test::Folder().file("f", text)), ElementsAre("a", "b")) << text;
  }
}

TEST(Csv, IgnoresUnusedColumns) {
  EXPECT_THAT(csv_rows("c,b,c,a\n\"1,\n2\",1,\xFF,x\n5\" tall,2,?,y\n"), ElementsAre("x 1", "y 2"));
  EXPECT_THAT(csv_rows("a\nx\n", {{{.name = "c", .is_optional = true}, {"a"}}}),
              ElementsAre("- x"));
}

TEST(Csv, MindsTheCaseOfNamesOnlyWhereItMatters) {
  EXPECT_THAT(csv_rows("Title\nA,B\nx,1\n"), ElementsAre("x 1"));
  EXPECT_THAT(csv_rows("A,a\nx,y\n", only_a()), ElementsAre("y"));
  expect_csv_fault("A,b\nx,y\n", "no column is named 'a'", {{{"a"}, {"A"}}});
}

TEST(Csv, KeepsOddStates) {
  EXPECT_THAT(csv_rows("a,b\nNone,\"(0, 5]\"\nC#,é & <b>\n007,\"say \"\"hi\"\"\"\n"),
              ElementsAre("None (0, 5]", "C# é & <b>", "007 say \"hi\""));
}

TEST(Csv, TellsBlankRowsFromMissingCells) {
  EXPECT_THAT(csv_rows("a,b\n,\nx,1\n,\ny,2\nNA,NA\n,\n"), ElementsAre("x 1", "y 2", "- -"));
  EXPECT_THAT(csv_rows("a\r\nx\r\n\r\ny\r\n\"\"\r\n\r\n", only_a()),
              ElementsAre("x", "-", "y", "-"));
  EXPECT_THAT(csv_rows("a,n\nx,1\n,\ny,2\n", weighted_a()), ElementsAre("x *1", "y *2"));
  EXPECT_EQ(csv_rows("a\n" + std::string(20'000, '\n') + "x\n", only_a()).size(), 20'001);
  EXPECT_THAT(csv_rows("a,b\n"), ElementsAre());
}

TEST(Csv, TakesNoRowForTheHeader) {
  EXPECT_THAT(csv_rows("a\n1,5\n2,5\n", only_a()), ElementsAre("1.5", "2.5"));
  EXPECT_THAT(csv_columns(test::Folder().file("f", "a\n1,5\n2,5\n")), ElementsAre("a"));
  expect_csv_fault("x,y\na,b\nb,a\na,b\n", "no column is named 'a'");
  expect_csv_fault("a,c\na,b\nx,y\n", "no column is named 'b'");
}

TEST(Csv, ReadsWeights) {
  EXPECT_THAT(csv_rows("a;n\nx;1,250\ny;1e3\n", weighted_a()), ElementsAre("x *1.25", "y *1000"));
  EXPECT_THAT(csv_rows("a\tn\nx\t1,250\ny\t0,5\n", weighted_a()), ElementsAre("x *1.25", "y *0.5"));
  expect_csv_fault("a,n\nx,3\ny,\"1,250\"\n", "f:3: column 'n': the weight '1,250'", weighted_a());
  expect_csv_fault("a;n\nx;1.250\n", "decimals or thousands", weighted_a());
  expect_csv_fault("a,n\nx,-1\n", "f:2: column 'n': the weight is -1", weighted_a());
  expect_csv_fault("a,n\nx,\n", "the weight is missing", weighted_a());
  expect_csv_fault("a,n\nx,inf\n", "'inf' is not a number", weighted_a());
}

TEST(Csv, NamesThePlaceAndCauseOfAFault) {
  expect_csv_fault("a,b\nyes,\"1\n2\"\n\nYes,2\n", "f:5: column 'a': 'yes' and 'Yes' differ");
  expect_csv_fault("a,b\nx,1\nz,1\n", "f:3: column 'a': 'z' is not one", {{{"a", {"x", "y"}}}});
  expect_csv_fault("a,b\nx,1\nx\ny,2\n", "f:3: the row has 1 cell, but the header on line 1 has 2");
  expect_csv_fault("a,b\nx,1,5\ny,2,5\n", "f:2: the row has 3 cells");
  expect_csv_fault("a,b\nx,1\n\"y,2\nx,1\n", "f:3: a quote in this row is never closed");
  expect_csv_fault("a,b\nx,\"1\"2\n", "f:2: column 'b': text follows");
  expect_csv_fault("a,b\nx,1\na,b\ny,2\n", "f:3: the line repeats the header");
  expect_csv_fault("a,b,a\n1,2,3\n", "f:1: columns 1 and 3 are both named 'a'");
  expect_csv_fault("Title\nx,y\n1,2\n", "f:2: no column is named 'a'");
  expect_csv_fault(" \n", "found no header");
  std::string measured = "a\n";
  for (int i = 0; i < 30; ++i) measured += fmt::format("{}.5\n", i);
  expect_csv_fault(measured, "f: column 'a': it has 30 distinct values", only_a());
}

TEST(Csv, FollowsItsOptions) {
  EXPECT_THAT(csv_rows("a b\n? 1\n", a_and_b(), {.separator = ' ', .missing = {"?"}}),
              ElementsAre("- 1"));
  const std::string latin = "a,b\nx,1\n\xE9,2\n";
  expect_csv_fault(latin, "f:3: column 'a': a cell is not UTF-8");
  EXPECT_THAT(csv_rows(latin, a_and_b(), {.encoding = "cp1252"}), ElementsAre("x 1", "é 2"));
  expect_csv_fault(latin, "f:3: some bytes are not ascii", a_and_b(), {.encoding = "ascii"});
  expect_csv_fault(latin, "'klingon' is unknown", a_and_b(), {.encoding = "klingon"});
  const std::string wide = "\xFF\xFE"s + "a\0\n\0x\0"s;
  expect_csv_fault(wide, "utf-16", only_a());
  EXPECT_THAT(csv_rows(wide, only_a(), {.encoding = "utf-16"}), ElementsAre("x"));
  expect_csv_fault(wide + "y", "are not utf-16", only_a(), {.encoding = "utf-16"});
}

TEST(Csv, ReadsBackLongFilesWhereverTheyAreCut) {
  const std::vector<std::pair<std::string, std::string>> cells = {
      {"x", "x"},
      {"", "-"},
      {"\"x\"", "x"},
      {"é", "é"},
      {"\"1,\"\"\n\n2\"\"\"", "1,\"\n\n2\""},
      {"sixteen bytes: 1", "sixteen bytes: 1"},
      {"sixteen bytes: 2", "sixteen bytes: 2"},
      {"more than sixteen bytes: 1", "more than sixteen bytes: 1"},
      {"more than sixteen bytes: 2", "more than sixteen bytes: 2"}};
  test::Generator random(1);
  std::string text = "a,b\r\n";
  std::vector<std::string> expected;
  for (int row = 0; row < 25'000; ++row) {
    const auto& a = cells[random.below(cells.size())];
    const auto& b = cells[random.below(cells.size())];
    text += a.first + "," + b.first + "\r\n";
    if (!a.first.empty() || !b.first.empty()) expected.push_back(a.second + " " + b.second);
  }
  text += std::string(300'000, 'z') + ",x\r\n";
  expected.push_back(std::string(300'000, 'z') + " x");
  EXPECT_TRUE(csv_rows(text) == expected);
  EXPECT_TRUE(csv_rows(text, a_and_b(), {.encoding = "utf-8"}) == expected);
  EXPECT_THAT([&] { csv_rows(text + "x\r\n"); },
              fails_with<InputError>(fmt::format("f:{}:", std::ranges::count(text, '\n') + 1)));

  const test::Folder folder;
  write_file(folder.path() / "f.gz", text, true);
  const std::string zipped = test::bytes_of(folder.path() / "f.gz");
  EXPECT_THAT([&] { csv_rows(zipped.substr(0, 9000)); }, fails_with<InputError>("cut short"));
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { folder.file("pipe", zipped); });
  EXPECT_TRUE(rows_in(csv_source(folder.path() / "pipe"), a_and_b()) == expected);
}

TEST(Csv, KeepsTheNoneStateOfPublishedData) {
  const auto shared = test::shared_folder();
  if (!shared) GTEST_SKIP() << "the shared folder is absent";
  for (const char* name : {"cad1.csv", "cad2_missing.csv"}) {
    const Dataset data = read_counts(csv_source(*shared / "data/tables" / name), {{{"AngPec"}}});
    EXPECT_THAT(data.states[0], ElementsAre("Atypical", "None", "Typical"));
  }
}

}  // namespace
}  // namespace hyperdo
