#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <iostream>

#include "fuzz/targets.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/io/csv.hpp"
#include "hyperdo/io/structures.hpp"
#include "io/disk.hpp"
#include "io/helpers.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

/// `pattern` for each number below `count`, which {0} stands for.
std::string numbered(std::size_t count, std::string_view pattern) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

void read_as(std::string_view name, std::string_view bytes) {
  std::ranges::find(fuzz::targets(), name, &fuzz::Target::name)->read(bytes);
}

/// Exits with 0 and the outcome on standard error, unless it passes a cap.
[[noreturn]] void run_capped(const std::function<void()>& work) {
  constexpr rlimit kBytes{400'000'000, 400'000'000};
  constexpr rlimit kSeconds{8, 8};
  if (setrlimit(RLIMIT_AS, &kBytes) != 0 || setrlimit(RLIMIT_CPU, &kSeconds) != 0) std::abort();
  set_threads(1);  // Each thread would reserve addresses.
  try {
    work();
    std::cerr << "finished";
  } catch (const LimitError& error) {
    std::cerr << "LimitError: " << error.what();
  }
  std::filesystem::remove(fuzz::scratch_file(""));
  std::_Exit(0);
}

void expect_capped(const std::function<void()>& work, const std::string& outcome) {
  EXPECT_EXIT(run_capped(work), testing::ExitedWithCode(0), outcome);
}

void expect_past_limit(std::string_view target, std::string_view text, const std::string& limit) {
  SCOPED_TRACE(target);
  expect_capped([&] { read_as(target, text); }, "LimitError: .*" + limit);
}

class LimitsDeathTest : public testing::Test {
 protected:
  void SetUp() override {
    if (kIsSanitized) GTEST_SKIP() << "the sanitizer reserves more addresses than the cap";
  }

  /// Gzip members can be joined, so one megabyte is compressed only once.
  std::filesystem::path bomb(const std::string& name, char byte, std::size_t megabytes) const {
    write_file(folder_.path() / name, std::string(1'000'000, byte), true);
    const std::string member = bytes_of(folder_.path() / name);
    std::string members;
    for (std::size_t i = 0; i < megabytes; ++i) members += member;
    return folder_.file(name, members);
  }

  std::filesystem::path sparse(const std::string& name, std::size_t size) const {
    std::filesystem::resize_file(folder_.file(name, "a"), size);
    return folder_.path() / name;
  }

 private:
  Folder folder_;
};

TEST_F(LimitsDeathTest, SizeOfAFile) {
  const std::string refusal = "LimitError: .* more than 1 GB";
  for (const std::string extension :
       {"json", "bif", "uai", "xdsl", "net", "xml", "dagitty", "txt"}) {
    expect_capped([&] { load_structure_file(sparse("f." + extension, kMaxFileBytes + 1)); },
                  refusal);
  }
  expect_capped([&] { load_evidence(probe(), sparse("f.evid", kMaxFileBytes + 1)); }, refusal);
  expect_capped([&] { load_policy(probe(), sparse("f.json", kMaxFileBytes + 1)); }, refusal);
  expect_capped([&] { load(bomb("f.bif.gz", ' ', 1001)); }, refusal);
  expect_capped([&] { csv_columns(sparse("f.csv", kMaxCsvBytes + 1)); }, "LimitError: .* 1 TB");
}

TEST_F(LimitsDeathTest, RowsOfATable) {
  const std::string commas(8'000'000, ',');
  expect_past_limit("categories", commas, "1000000 cells");
  expect_past_limit("categories", "a,b\n" + numbered(200, "1,2\n") + commas, "1000000 cells");
  expect_capped(
      [] { read_as("categories", numbered(20'000, "a\n") + std::string(kMaxCsvRowBytes, 'x')); },
      "LimitError: .* longer than 67");
}

TEST_F(LimitsDeathTest, Nesting) {
  constexpr std::size_t kDeep = 300'000;
  const std::string elements = numbered(kDeep, "<a>") + numbered(kDeep, "</a>");
  expect_past_limit("xdsl", elements, "nested past the limit of 256");
  expect_past_limit("xmlbif", elements, "nested past the limit of 256");
  expect_past_limit("net", "net { a = " + std::string(kDeep, '('), "nested past the limit of 256");
  expect_past_limit("json", std::string(kDeep, '['), "nested past the limit of 64");
  expect_past_limit("dagitty", std::string(kDeep, '{'), "nested past the limit of 64");
}

TEST_F(LimitsDeathTest, PartsOfADocument) {
  expect_past_limit("xdsl", std::string(kMaxXmlMarks + 1, '<'), "80000000 tags");
  expect_past_limit("json", std::string(kMaxJsonValues + 1, '{'), "50000000 JSON values");
  expect_past_limit("uai", "MARKOV 1 2 20000001 0", "limit of 20000000");
}

TEST_F(LimitsDeathTest, VariablesAndStates) {
  expect_past_limit("uai", "MARKOV 1 9999999 0", "1000000 states");
  expect_past_limit("uai", "MARKOV 1 10000001 0" + std::string(2'000'000, ' '), "10000000 states");
  const std::string states = numbered(5000, "s{},") + "s";
  expect_past_limit("structure", "{" + numbered(3000, "v{} ") + "}:" + states, "1000000 edges");
  expect_past_limit("template", numbered(999, "v{},") + "v:" + states, "100000 edges");
  const std::string long_state = "v:" + std::string(1'000'000, 's');
  expect_past_limit("structure", numbered(999, "v{},") + long_state, "edges and states");
  expect_past_limit("template", numbered(999, "v{},") + long_state, "100000 edges");
}

TEST_F(LimitsDeathTest, TablesThatASmallFileImplies) {
  const std::string limit = "limit of 10000000 in all, for a file of its size";
  const std::string parents = numbered(25, " v{}");
  expect_past_limit("bif",
                    numbered(26, "variable v{} {{ type discrete [2] {{a, b}}; }}") +
                        "probability (v25 |" + parents + ") { default .33 .66; }",
                    limit);
  expect_past_limit(
      "net", numbered(26, "node v{} {{ states = (a b); }}") + "potential (v25 |" + parents + ") {}",
      limit);
  expect_past_limit(
      "xmlbif",
      "<BIF><NETWORK>" +
          numbered(26, "<VARIABLE><NAME>v{}</NAME><VALUE>a</VALUE><VALUE>b</VALUE></VARIABLE>") +
          "<PROBABILITY><FOR>v25</FOR>" + numbered(25, "<GIVEN>v{}</GIVEN>") +
          "<DEFAULT>1 0</DEFAULT></PROBABILITY></NETWORK></BIF>",
      limit);
  const std::string states = numbered(9000, R"(<state id="s{}"/>)");
  expect_past_limit("xdsl",
                    R"(<smile><nodes><deterministic id="b">)" + states +
                        "<parents>a</parents><resultingstates>" + numbered(9000, "s0 ") +
                        R"(</resultingstates></deterministic><cpt id="a">)" + states +
                        "</cpt></nodes></smile>",
                    "for a file of its size");
  const std::string start = R"({"format": "hyperdo", "version": 1, "variables": [
      {"name": "x", "measurement": true}, {"name": "a", "states": ["0"]}], )";
  expect_past_limit("json",
                    start + R"("hyperedges": [{"tail": [], "head": [)" + numbered(9000, R"("x",)") +
                        R"("x"], "slopes": []}]})",
                    limit);
  expect_past_limit("json",
                    start + R"("shared": [{"name": "s", "table": [)" + numbered(20'000, "1,") +
                        R"(1]}], "hyperedges": [)" +
                        numbered(4000, R"({{"tail": [], "head": ["a"], "shared": "s"}},)") + "{}]}",
                    "for a file of its size");
  expect_past_limit("uai", "MARKOV 2 99999 9999 1 2 0 1 999890001" + std::string(2'000'000, ' '),
                    "limit of 100000000 in all;");
}

TEST_F(LimitsDeathTest, EdgesThatAShortTextImplies) {
  const std::string groups = "{" + numbered(4000, "a{} ") + "} -> {" + numbered(4000, "b{} ") + "}";
  expect_past_limit("structure", groups, "1000000 edges");
  expect_past_limit("dagitty", groups, "1000000 edges");
  const std::string lists = numbered(999, "a,") + "a -> " + numbered(999, "b,") + "b\n";
  expect_past_limit("template", numbered(100, lists), "100000 edges");
  std::string cliques;  // 3^15 maximal ones.
  for (int a = 0; a < 45; ++a) {
    for (int b = 0; b < a - a % 3; ++b) cliques += fmt::format("v{} -- v{}\n", a, b);
  }
  expect_past_limit("template", cliques, "1000 terms");
}

TEST_F(LimitsDeathTest, ManyNamesBelowTheLimitsAreReadWithinTheCaps) {
  const auto expect_read = [](std::string_view target, const std::string& text) {
    SCOPED_TRACE(target);
    expect_capped([&] { read_as(target, text); }, "^finished$");
  };
  constexpr std::size_t kMany = 100'000;
  expect_read("json",
              R"({"format": "hyperdo", "version": 1, "variables": [
                  {"name": "y", "states": ["0", "1"]}, {"name": "a", "states": [)" +
                  numbered(kMany, R"("s{}",)") + R"("s"]}], "hyperedges": [
                  {"tail": ["a"], "head": ["y"], "noisy": {"off": "0", "links": {"a": {)" +
                  numbered(kMany, R"("s{}": 1,)") + R"("s": 0}}}}]})");
  expect_read("xdsl", R"(<smile><nodes><cpt id="a">)" + numbered(kMany, R"(<state id="s{}"/>)") +
                          "<probabilities>" + numbered(kMany, "1e-5 ") +
                          "</probabilities></cpt><deterministic" + numbered(kMany, R"( k{}="")") +
                          R"( id="b"><state id="s"/><parents>a</parents><resultingstates>)" +
                          numbered(kMany, "s ") +
                          "</resultingstates></deterministic></nodes></smile>");
  const std::string row = numbered(kMany, "c{},") + "c\n";
  expect_capped([&] { csv_columns(fuzz::scratch_file("A title\n" + row + row + row)); },
                "^finished$");
}

}  // namespace
}  // namespace hyperdo::test
