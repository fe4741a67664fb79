#include "hyperdo/model/gaussian.hpp"
#include "io/helpers.hpp"
#include "support/gaussian_models.hpp"

namespace hyperdo::test {
namespace {

std::string with_measured_hyperedges(const std::string& hyperedges) {
  return R"({"format": "hyperdo", "version": 1, "variables": [{"name": "c", "states": ["0", "1"]},
      {"name": "x", "measurement": true}, {"name": "y", "measurement": true}], "hyperedges": [)" +
         hyperedges + "]}";
}

Numbers numbers_of(const Model& model, std::size_t edge) {
  return potentials_of(model)[edge].table;
}

TEST(GaussianJson, VersionOneStaysReadable) {
  const std::filesystem::path path = "tests/io/gaussian_version1.json";
  const Model model = load(path);
  EXPECT_EQ(model.setting("age", "41").state, StateId(1));
  EXPECT_EQ(numbers_of(model, 0), Numbers({0.25, 0}));
  EXPECT_EQ(numbers_of(model, 1), Numbers({2, -1, -1, 3, 0.5, 0, 1, 2, 3, 4}));
  EXPECT_EQ(numbers_of(model, 2), Numbers({1, 2, -1, 7}));
  EXPECT_TRUE(model.is_exact(HyperedgeId(2)));
  EXPECT_EQ(json_of(model), bytes_of(path));
}

TEST(GaussianJson, KeepsEveryBit) {
  for (int seed = 0; seed < 10; ++seed) {
    Generator generator(seed);
    const Model model = gaussian_model(generator, {.exact = 0.5});
    const Model again = parse_model(json_of(model), Format::kJson);
    for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
      EXPECT_EQ(numbers_of(again, edge), numbers_of(model, edge));
      EXPECT_EQ(again.is_exact(edge), model.is_exact(edge));
    }
  }
}

TEST(GaussianJson, ReadsLinearMechanismsAndRows) {
  const Model model = parse_model(with_measured_hyperedges(R"({"tail": ["c", "x"], "head": ["y"],
          "linear": {"slopes": {"x": 3}, "intercepts": [1, 2], "variance": 4}})"),
                                  Format::kJson);
  EXPECT_EQ(numbers_of(model, 0), Numbers({0.25, 0.75, 0.25, 0.5}));
  const Model rows =
      parse_model(with_measured_hyperedges(
                      R"({"tail": [], "head": ["x", "y"], "precision": [[2, 1], [1, 3]]})"),
                  Format::kJson);
  EXPECT_EQ(numbers_of(rows, 0), Numbers({2, 1, 1, 3, 0, 0}));
}

TEST(GaussianJson, TheKeysComeInAnyOrder) {
  const Model model = parse_model(
      R"({"hyperedges": [{"precision": 2, "head": ["x"], "tail": []}], "version": 1,
          "variables": [{"measurement": true, "name": "x"}], "format": "hyperdo"})",
      Format::kJson);
  EXPECT_EQ(numbers_of(model, 0), Numbers({2, 0}));
}

TEST(GaussianJson, RefusesBadHyperedges) {
  const auto refused = [](const std::string& hyperedges, const std::string& message) {
    expect_refused(Format::kJson, with_measured_hyperedges(hyperedges), message);
  };
  const std::string of_y = R"({"tail": ["c", "x"], "head": ["y"], )";
  refused(of_y + R"("table": [1, 1, 1, 1]})", "'y' is a measurement, which has no table");
  refused(of_y + R"("precision": [1, 2]})",
          R"(in c, x => y, "precision" has 2 numbers and needs 1)");
  refused(of_y + R"("intercepts": 1})", "for each setting of c");
  refused(of_y + R"("slopes": [[1], 2]})", "must be a list of numbers");
  refused(of_y + R"("slopes": [1], "variance": 1})", R"(go inside "linear")");
  refused(of_y + R"("linear": {"variance": 1}})", "'x' has no slope");
  refused(of_y + R"("linear": {"slopes": {"x": 1}}})", R"("variance" is missing)");
  refused(of_y + R"("linear": {"slopes": {"x": 1, "c": 1}, "variance": 1}})", "is a category");
  const std::string plain = of_y + R"("linear": {"slopes": {"x": 1}, "variance": 1}})";
  refused(plain + ", " + plain, "'y' has two linear mechanisms");
  refused(R"({"tail": [], "head": ["x", "y"], "precision": [2, 1, 0, 2]})", "make it symmetric");
  refused(R"({"tail": [], "head": ["c"], "precision": 1})", "'c' is a category");
  refused(R"({"tail": ["x"], "head": ["c"], "table": [1, 1]})",
          "the measurement 'x' is a parent of the category 'c'");
}

TEST(GaussianJson, OtherFormatsRefuseMeasurementsByName) {
  const Model model = load("examples/blood_pressure.json");
  for (const Format format : {Format::kBif, Format::kUai}) {
    EXPECT_THAT([&] { format_model(model, format); }, fails_with<InputError>("'salt'"));
  }
}

}  // namespace
}  // namespace hyperdo::test
