#include "hyperdo/search/learn.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/data/compact.hpp"
#include "hyperdo/graph/distance.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/learn/fit_member.hpp"
#include "hyperdo/search/learned_graph.hpp"
#include "hyperdo/view/learned.hpp"

namespace hyperdo {
namespace {

/// Counts in which a and c each agree with b four times in five.
Dataset counts_of_a_path() {
  return {{"a", "b", "c"},
          {3, {"0", "1"}},
          {8,
           {{0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 1, 0, 1, 0, 1, 0, 1}},
           {2, 2, 2},
           {64, 16, 4, 16, 16, 4, 16, 64}}};
}

Learned learned_from(const Dataset& table, const LearnOptions& options = {}) {
  return learn(source_of(table), table.names, options);
}

TEST(Learn, FindsAClassWhoseModelRefusesWhatDiffersWithinIt) {
  const StructureOrPattern graph = graph_of(learned_from(counts_of_a_path()));
  EXPECT_EQ(distance_between(graph, parse_structure("a <- b -> c")).hamming(), 0);
  EXPECT_EQ(distance_between(graph, parse_structure("a -> b <- c")).hamming(), 2);

  const Engine engine(fit(member_of(graph), source_of(counts_of_a_path()), {.prior = 0}));
  const std::vector<Setting> b{{VertexId(1), StateId(1)}};
  const std::vector targets{VertexId(0)};
  EXPECT_NEAR(engine.marginals(targets, {.given = b}).probabilities[1], 0.8, 1e-12);
  EXPECT_THROW(engine.marginals(targets, {.intervention = b}), NoAnswerError);
}

TEST(Learn, GivesOneResultForAnyOrderOfColumnsAndNumberOfThreads) {
  Dataset table = counts_of_a_path();
  const std::string expected = to_json(learned_from(table, {.bootstrap = 12, .seed = 3}));
  std::ranges::rotate(table.names, table.names.begin() + 1);
  std::ranges::rotate(table.rows.columns, table.rows.columns.begin() + 1);
  set_threads(1);
  EXPECT_EQ(to_json(learned_from(table, {.bootstrap = 12, .seed = 3})), expected);
  set_threads(0);
}

TEST(Learn, StopsABootstrapWhenProgressThrows) {
  struct Cancelled {};
  const std::thread::id caller = std::this_thread::get_id();
  const Progress cancel = [&](std::string_view stage, double) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    if (stage == "resampling") throw Cancelled();
  };
  EXPECT_THROW(learned_from(counts_of_a_path(), {.bootstrap = SIZE_MAX, .progress = cancel}),
               Cancelled);
}

TEST(Learn, CountsOnlyLongTables) {
  const auto read = [](std::size_t size) {
    Dataset table{{"a"}, {{"0", "1"}}, {size, {std::vector<Code>(size)}, {2}}};
    table.rows.columns[0].back() = 1;
    return read_rows_or_counts(source_of(table), {{{"a"}}}).rows;
  };
  EXPECT_EQ(read(1000).size, 1000);
  constexpr std::size_t kLong = kMostUncountedRows + 70'000;
  EXPECT_THAT(read(kLong).weights, testing::UnorderedElementsAre(kLong - 1.0, 1));
}

}  // namespace
}  // namespace hyperdo
