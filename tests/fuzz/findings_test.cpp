#include "fuzz/targets.hpp"
#include "hyperdo/data/bins.hpp"
#include "hyperdo/io/csv.hpp"
#include "io/disk.hpp"
#include "io/helpers.hpp"

namespace hyperdo::test {
namespace {

TEST(Findings, BinsOfATableWithoutRows) {
  const DataSource table = csv_source(fuzz::scratch_file("age\n"));
  EXPECT_EQ(read_rows(binned(table, {.count = 3}), {{{"age"}}}).rows.size, 0);
  EXPECT_THAT(
      [&] {
        read_rows(binned(table, {.columns = {{"age", 3}}}), {{{"age"}}});
      },
      fails_with<InputError>("fewer than two distinct values"));
}

TEST(Findings, AnEmptyLineAmongWeightsAloneIsSkipped) {
  const DataSource table = csv_source(fuzz::scratch_file("n\n\n2\n\n3\n"));
  const Rows rows = read_rows(table, {{}, "n"}).rows;
  EXPECT_EQ(rows.size, 2);
  EXPECT_EQ(rows.weights, Numbers({2, 3}));
}

TEST(Findings, AFittedComponentInAModelWithoutVariables) {
  const std::string fitted = read_file("tests/io/fitted_version1.json");
  const std::size_t fit = fitted.find("\"fit\"");
  const std::string text =
      R"({"format": "hyperdo", "version": 1, "variables": [], "hyperedges": [], )" +
      fitted.substr(fit, fitted.find("\"state_totals\"") - fit) + R"("state_totals": {},
      "regimes": [], "interactions": [], "resamples": [], "components": [{"variables": [],
      "parents": [], "method": "closed_form", "converged": true, "on_boundary": false,
      "unseen_count": 0, "unseen": [], "coverage": []}]}})";
  expect_refused(Format::kJson, text, "a component of the model");
}

TEST(Findings, AModelIsNotWrittenToAFileTooSmallToHoldIt) {
  Variable effect{"y", {}};
  for (int k = 0; k < 4000; ++k) effect.states.push_back(std::to_string(k));
  const Model model({effect}, {{{}, {VertexId(0)}, {}, Noisy{Numbers(4000, 1.0 / 4000), true}}});
  EXPECT_THAT([&] { format_model(model, Format::kJson); }, fails_with<LimitError>("table entries"));
}

}  // namespace
}  // namespace hyperdo::test
