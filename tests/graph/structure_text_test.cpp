#include <algorithm>
#include <array>
#include <string>

#include "hyperdo/graph/structure.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"

namespace hyperdo::test {
namespace {

std::string reread(std::string_view text) { return format_structure(parse_structure(text)); }

TEST(StructureText, ReadsEachKindOfStatement) {
  EXPECT_EQ(reread("a -> c # arrow\nc -- d; a, d => e, f\n=> x, y\nt <-> y\nw\n"
                   "x: lo, \"very high\", -1.5; hidden w"),
            "a -> c\nc -- d\na, d => e, f\n=> x, y\nt <-> y\nw\nx: lo, \"very high\", -1.5\n"
            "hidden w");
}

TEST(StructureText, ExpandsChainsAndGroupsAndDropsRepeats) {
  EXPECT_EQ(reread("a->b<-c--d; a -> b; d -- c"), "a -> b\nc -> b\nc -- d");
  EXPECT_EQ(reread("{a b} -> {c, d}"), reread("a, b -> c, d"));
  EXPECT_EQ(parse_structure("{a b} -> {c, d}").statements().arrows.size(), 4);
}

TEST(StructureText, TakesTextAsEditorsSaveIt) {
  EXPECT_EQ(reread("\xEF\xBB\xBF\r\n\ta\u00A0-> größe \r\n\r\ngröße -- x₁\r;"),
            "a -> größe\ngröße -- x₁");
}

TEST(StructureText, KeywordsCanBeVertices) {
  EXPECT_EQ(reread("dag -> hidden; hidden -> graph"), "dag -> \"hidden\"\n\"hidden\" -> graph");
}

TEST(StructureText, ReadsDagitty) {
  EXPECT_EQ(reread(R"(dag {
bb="-1,0,1,1"
t [exposure,pos="0.1,-0.2"]
"my u" [latent=0, label="a" + "b"]
y [outcome] w t -> y [pos="1,1",u]
"my u" -> { t
  y } w
  <-> y
})"),
            reread(R"(t, "my u", y, w; t -> y; "my u" -> t, y; w <-> y; hidden "my u")"));
  EXPECT_EQ(reread("graph g\n{ a -- b }"), "a -- b");
  EXPECT_EQ(reread("pdag { a -> b }"), "a -> b");
}

TEST(StructureText, FollowsDagittysGrammar) {
  EXPECT_EQ(reread("dag { a b c -> d }"), reread("a, b; c -> d"));
  EXPECT_EQ(reread("dag { a->b<-c; a<->b }"), reread("a -> b; c -> b; a <-> b"));
  EXPECT_EQ(reread("dag { z -> {x -> {y u [l]}} }"),
            reread("z, x; x -> y, u; z -> x, y, u; hidden u"));
  EXPECT_EQ(reread(R"(STRICT DAG { "a" + "\"b" -> edge edge [unobserved] })"),
            reread(R"("a\"b" -> edge; hidden edge)"));
  EXPECT_EQ(format_structure(parse_structure("a b [u]\nb\n-> a", "f.DAGITTY.gz")),
            reread("a; b -> a; hidden b"));
  for (const std::string edge : {"@->", "<-@", "@-@", "--@", "@--"}) {
    EXPECT_THAT([&] { parse_structure("dag { a " + edge + " b }"); },
                fails_with<InputError>("circle"));
  }
  EXPECT_THAT([] { parse_structure("dag" + std::string(100, '{')); },
              fails_with<LimitError>("nested"));
  EXPECT_THAT([] { parse_structure("a -- b", "f.dagitty"); },
              fails_with<InputError>("unknown direction"));
}

TEST(StructureText, ErrorsGiveThePlaceAndTheCause) {
  const std::vector<std::array<const char*, 3>> cases{
      {"a -> b\r\né ->", "f:2:5:", "expected a name"},
      {"my var -> b", "f:1:4:", "double quotes"},
      {"my-var -> b", "f:1:3:", "double quotes"},
      {"x-1", "f:1:2:", "double quotes"},
      {"a→b", "f:1:2:", "expected ->"},
      {"a --> b", "f:1:5:", "expected a name"},
      {"a -> \"b\nc\"", "f:1:6:", "not closed"},
      {"\"\" -> b", "f:1:1:", "empty"},
      {"a -> a", "f:1:3:", "itself"},
      {"w; a => a, b", "f:1:4:", "twice"},
      {"a => {}", "f:1:1:", "empty head"},
      {"a => b -> c", "f:1:8:", "chain"},
      {"a: x, x", "f:1:7:", "twice"},
      {"a: x, y; a: y, x", "f:1:10:", "already has"},
      {"hidden: u", "f:1:7:", "no colon"},
      {"a -> \xE9", "f:1:6:", "UTF-8"},
      {"a -> b -- a", "f: ", "cycle"},
      {"pdag { a -- b }", "f:1:10:", "unknown direction"},
      {"mag { a -> b }", "f:1:1:", "ancestry"},
      {"digraph { a -> b [dir=back] }", "f:1:19:", "dir"},
      {"dag { a -> b", "f:1:13:", "closing }"},
      {"dag { a } b", "f:1:11:", "follows"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parse_structure(entry[0], "f"); }, fails_with<InputError>(entry[1], entry[2]))
        << entry[0];
  }
}

TEST(StructureText, GroupsThatMultiplyPastTheLimitAreRefused) {
  std::string left;
  std::string right;
  for (int i = 0; i < 5000; ++i) {
    left += " a" + std::to_string(i);
    right += " b" + std::to_string(i);
  }
  EXPECT_THAT([&] { parse_structure("{" + left + "} -> {" + right + "}"); },
              fails_with<LimitError>("limit"));
}

TEST(StructureText, AnyNamesSurviveWritingAndReading) {
  const std::array<std::string, 18> pieces{"a", "-", "1",      "\"",  "\\", "\n", " ", "#",  ";",
                                           "{", "é", "hidden", "dag", "→",  "x4", ":", "->", ","};
  Generator random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Statements said{};
    while (said.vertices.size() < 6) {
      std::string name;
      for (std::size_t n = random.below(3) + 1; n > 0; --n) name += pieces[random.below(18)];
      said.vertices.insert(name);
    }
    const auto v = random.some_of(
        {VertexId(0), VertexId(1), VertexId(2), VertexId(3), VertexId(4), VertexId(5)}, 6);
    said.arrows = {{v[0], v[1]}};
    said.lines = {{v[1], v[2]}};
    said.hyperedges = {{{v[2], v[0]}, {v[3]}}};
    said.confounded = {{v[4], v[0]}};
    said.hidden = {v[5]};
    said.states.resize(6);
    said.states[v[1]] = {said.vertices[0], said.vertices[1]};
    const Structure read = parse_structure(format_structure(Structure(said)));
    const Statements& back = read.statements();
    ASSERT_TRUE(std::ranges::equal(back.vertices.all(), said.vertices.all()));
    ASSERT_TRUE(back.arrows == said.arrows && back.lines == said.lines &&
                back.hyperedges == said.hyperedges && back.confounded == said.confounded &&
                back.hidden == said.hidden && back.states == said.states);
  }
}

}  // namespace
}  // namespace hyperdo::test
