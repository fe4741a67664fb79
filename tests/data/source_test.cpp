#include "hyperdo/data/source.hpp"

#include <gmock/gmock.h>

#include "data/labels.hpp"
#include "data/spelling.hpp"
#include "support/errors.hpp"

namespace hyperdo {
namespace {

using test::fails_with;
using testing::ElementsAre;
using Words = std::vector<std::string>;

/// The state of each label, or "-" if it is missing, and then all the states in order.
std::pair<Words, Words> labelled(const Words& labels, const Words& declared = {},
                                 const Words& missing = {}, double observations = 1e6) {
  const ColumnRequest request{"x", declared};
  Labeller labeller(request, missing);
  std::vector<Code> codes;
  codes.reserve(labels.size());
  for (const std::string& label : labels) codes.push_back(labeller.code_of(label));
  const Coding coding = labeller.finish(observations);
  Words cells;
  for (const Code code : codes) {
    cells.push_back(code == kMissingCode ? "-" : coding.states[coding.final_codes[code]]);
  }
  return {cells, coding.states};
}

Words numbered(int count, const std::string& suffix) {
  Words labels(count);
  for (int i = 0; i < count; ++i) labels[i] = std::to_string(i) + suffix;
  return labels;
}

TEST(Labels, SpellEachNumberOneWay) {
  for (const char* one : {"1", "1.0", "1,0", "+1", "1.", "1.000", "1e+00"}) {
    EXPECT_EQ(plain_spelling(one), "1");
  }
  EXPECT_EQ(plain_spelling("-,50"), "-0.5");
  EXPECT_EQ(plain_spelling("-0.0"), "0");
  EXPECT_EQ(plain_spelling("100.0"), "100");
  EXPECT_EQ(plain_spelling("1e+05"), "100000");
  for (const char* same : {"007", "00", "1E5", "1,000", "12345678901234567891", "inf", "1.2.3"}) {
    EXPECT_EQ(plain_spelling(same), same);
  }
}

TEST(Labels, SortNumbersByValueBeforeWords) {
  EXPECT_THAT(labelled({"b", "10", "2.0", " 2", "007", "7", "-1", "None"}).second,
              ElementsAre("-1", "2", "007", "7", "10", "None", "b"));
}

TEST(Labels, TellMissingCellsFromStates) {
  EXPECT_THAT(labelled({"", "NA", " ", "None", "-99.0", "?"}, {}, {"-99", "?"}).first,
              ElementsAre("-", "-", "-", "None", "-", "-"));
  EXPECT_THAT(labelled({"NA", "", "?"}, {"EU", "NA", "?"}).first, ElementsAre("NA", "-", "?"));
  EXPECT_THAT([] { labelled({"a", "N/A"}); }, fails_with<InputError>("'N/A'", "'missing'"));
}

TEST(Labels, FollowADeclaration) {
  const auto [cells, states] = labelled({"1", "hi", "1.10", "1.1"}, {"hi", "1.0", "1.1", "1.10"});
  EXPECT_THAT(cells, ElementsAre("1.0", "hi", "1.10", "1.1"));
  EXPECT_THAT(states, ElementsAre("hi", "1.0", "1.1", "1.10"));
  EXPECT_THAT([] { labelled({"Hi"}, {"lo", "hi"}); }, fails_with<InputError>("did you mean 'hi'"));
  EXPECT_THAT(labelled({"a", "A"}, {"A", "a"}).first, ElementsAre("a", "A"));
}

TEST(Labels, RefuseWhatIsAmbiguous) {
  EXPECT_THAT([] { labelled({"yes", "Yes"}); }, fails_with<InputError>("'yes' and 'Yes'", "case"));
  EXPECT_THAT([] { labelled({"1000", "1,000"}); }, fails_with<InputError>("the same number"));
  EXPECT_THAT([] { labelled({"да", "Да"}); }, fails_with<InputError>("letter case"));
  EXPECT_THAT([] { labelled({"yes", "yes."}); }, fails_with<InputError>("full stop"));
  EXPECT_THAT([] { labelled({"a", "Total"}); }, fails_with<InputError>("row of totals"));
  EXPECT_THAT([] { labelled({"1", "#DIV/0!"}); }, fails_with<InputError>("missing cell"));
  const auto too_many = fails_with<InputError>("measurements or ids", "declare");
  EXPECT_THAT([] { labelled(numbered(21, ".5")); }, too_many);
  EXPECT_THAT([] { labelled(numbered(51, "")); }, too_many);
  EXPECT_THAT([] { labelled(numbered(1001, "x")); }, too_many);
  EXPECT_THAT([] { labelled(numbered(30, "x"), {}, {}, 30); }, too_many);
  EXPECT_EQ(labelled(numbered(50, "")).second.size(), 50);
  EXPECT_EQ(labelled(numbered(2000, ""), numbered(2000, "")).second.size(), 2000);
}

Dataset regions() {
  return {{"region", "n"},
          {{"NA", "EU"}, {"2", "0.5"}},
          {4, {{0, 1, 0, kMissingCode}, {0, 1, 1, 0}}, {2, 2}, {1, 2, 3, 4}}};
}

TEST(Datasets, ServeAsSources) {
  const Dataset rows = read_rows(
      source_of(regions()), {{{"region", {"EU", "NA"}}, {.name = "other", .is_optional = true}}});
  EXPECT_THAT(rows.rows.columns[0], ElementsAre(1, 0, 1, kMissingCode));
  EXPECT_THAT(rows.rows.columns[1], testing::Each(kMissingCode));
  EXPECT_THAT(rows.rows.weights, ElementsAre(1, 2, 3, 4));

  const Dataset counts = read_counts(source_of(regions()), {{{"region"}}, "n"});
  EXPECT_THAT(counts.states[0], ElementsAre("NA", "EU"));
  EXPECT_THAT(counts.rows.weights, testing::UnorderedElementsAre(2.5, 0.5, 2));
}

TEST(Datasets, NameThePlaceOfAFault) {
  const auto reading = [](const Selection& selection) {
    return [=] { read_rows(source_of(regions()), selection); };
  };
  EXPECT_THAT(reading({{{"region", {"NA"}}}}), fails_with<InputError>("row 2, column 'region'"));
  EXPECT_THAT(reading({{{"regoin"}}}), fails_with<InputError>("did you mean 'region'"));
  EXPECT_THAT(reading({{}, "region"}), fails_with<InputError>("row 1", "weight is missing"));
}

}  // namespace
}  // namespace hyperdo
