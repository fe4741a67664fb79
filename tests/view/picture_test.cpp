#include "hyperdo/view/picture.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/errors.hpp"
#include "support/models.hpp"
#include "view/scene.hpp"

namespace hyperdo {
namespace {

using testing::HasSubstr;
using testing::Not;
using view::Scene;
using view::Stroke;

Scene scene_of_text(std::string_view text, bool all_junctions = false) {
  return view::scene_of(parse_structure(text), all_junctions);
}

using EdgeSet = std::set<std::pair<std::set<std::size_t>, std::set<std::size_t>>>;

/// Without those on one vertex, which pictures leave out.
EdgeSet hyperedges_of(const Structure& structure) {
  const Hypergraph graph = structure.hypergraph();
  EdgeSet edges;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (graph.scope(edge).size() == 1) continue;
    const auto [tail, head] = graph.hyperedge(edge);
    edges.emplace(std::set<std::size_t>(tail.begin(), tail.end()),
                  std::set<std::size_t>(head.begin(), head.end()));
  }
  return edges;
}

/// What somebody would type who copied the picture.
Structure read_back(const Names& names, const Scene& scene) {
  Statements statements{.vertices = names, .hyperedges = scene.junctions};
  for (const auto& [ends, stroke, label] : scene.links) {
    (stroke == Stroke::kArrow ? statements.arrows : statements.lines).push_back(ends);
  }
  return Structure(statements);
}

/// Three layers of up to four vertices. Heads lie in one layer, and tails in earlier ones.
Structure random_layers(std::mt19937& random) {
  Statements statements;
  for (int i = 0; i < 12; ++i) statements.vertices.insert("v" + std::to_string(i));
  const auto some = [&](std::size_t first, std::size_t count, std::size_t draws) {
    std::set<VertexId> chosen;
    for (std::size_t i = 0; i < draws; ++i) chosen.emplace(first + random() % count);
    return std::vector(chosen.begin(), chosen.end());
  };
  for (std::size_t left = random() % 10; left > 0; --left) {
    const std::size_t first = 4 * (random() % 3);
    statements.hyperedges.push_back(
        {some(0, first, first == 0 ? 0 : random() % 3), some(first, 4, 1 + random() % 3)});
  }
  return Structure(statements);
}

TEST(Picture, ReadsBackAsTheSameHyperedges) {
  std::size_t links = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    const Structure structure = random_layers(random);
    const Scene scene = view::scene_of(structure, false);
    links += scene.links.size();
    ASSERT_EQ(hyperedges_of(read_back(structure.names(), scene)), hyperedges_of(structure))
        << format_structure(structure);
  }
  EXPECT_GT(links, 1000);
}

TEST(Picture, TellsOneTableFromTwo) {
  EXPECT_EQ(scene_of_text("a => c; b => c").junctions.size(), 2);
  EXPECT_EQ(scene_of_text("a, b => c").junctions.size(), 0);
  EXPECT_EQ(scene_of_text("a, b => c").links.size(), 2);
  EXPECT_EQ(scene_of_text("a -> c; b -> c", true).junctions.size(), 1);
  EXPECT_EQ(scene_of_text("a -> c; b => c").junctions.size(), 1);
}

TEST(Picture, DrawsPairsAsLinesUnlessTheyFormATriangle) {
  EXPECT_EQ(scene_of_text("=> a, b; => b, c; => c, d; => d, a; => a").links.size(), 4);
  EXPECT_EQ(scene_of_text("=> a, b; => b, c; => c, a").junctions.size(), 3);
}

TEST(Picture, KeepsThePartAroundAVertex) {
  const Structure structure = parse_structure("a -> b -> c -> d -> e; x -> d; c <-> y");
  DrawOptions options{.around = {structure.outline().id("c")}};
  EXPECT_THAT(view::part_to_draw(structure, options),
              testing::ElementsAre(false, true, true, true, false, false, true));
  const std::string dot = draw(structure, {}, {}, options).dot;
  EXPECT_THAT(dot, HasSubstr("4 of 7 variables"));
  EXPECT_THAT(dot, HasSubstr("+2 edges"));
  options.radius = 2;
  EXPECT_EQ(draw(structure, {}, {}, options).vertex_count, 7);
}

TEST(Picture, ShowsAHiddenCauseThatRedirectionMakesAVertex) {
  const Structure structure = parse_structure("t <-> y; y -- z");
  const std::vector intervened{structure.outline().id("t")};
  EXPECT_EQ(draw(structure, intervened).vertex_count, 4);
  const DrawOptions only_z{.around = {structure.outline().id("z")}, .radius = 0};
  EXPECT_EQ(draw(structure, intervened, {}, only_z).vertex_count, 1);
}

TEST(Picture, ShowsExample2BeforeAndAfter) {
  const Engine engine(test::example2());
  const Conditions conditions{{engine.model().setting("c", "yes")}};
  const std::vector bars{engine.model().id("d")};
  const std::string after = draw(engine, conditions, bars).dot;
  EXPECT_THAT(after, HasSubstr("75.7%"));
  EXPECT_THAT(after, Not(HasSubstr("53.5%")));
  const std::string both = to_svg(draw(engine, conditions, bars, {.compare = true}));
  EXPECT_THAT(both, HasSubstr("75.7%"));
  EXPECT_THAT(both, HasSubstr("53.5%"));
}

TEST(Picture, RefusesWhatItCannotDo) {
  const Structure structure = parse_structure("a -> b");
  const std::vector unknown{VertexId(2)};
  EXPECT_THROW(draw(structure, {}, unknown), InputError);
  EXPECT_THAT([&] { draw(structure, {}, {}, {.compare = true}); },
              test::fails_with<InputError>("intervention"));
  EXPECT_THAT(
      [] {
        to_svg({"digraph {}", kMostDrawnVertices + 1});
      },
      test::fails_with<LimitError>("2,501 variables", "around"));
  EXPECT_THAT([] { to_svg({"digraph {"}); }, test::fails_with<Error>("syntax error"));
}

TEST(Picture, CancellingTheLayoutEndsDot) {
  std::string text;
  for (int i = 0; i < 80; ++i) {
    for (int j = 0; j < i; ++j) text += "v" + std::to_string(j) + "->v" + std::to_string(i) + ";";
  }
  const Picture picture = draw(parse_structure(text));
  int reports = 0;
  const Progress cancel = [&](std::string_view, double) {
    if (++reports == 2) throw NoAnswerError("cancelled");
  };
  EXPECT_THROW(to_svg(picture, cancel), NoAnswerError);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace hyperdo
