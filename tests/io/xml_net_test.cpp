#include <fmt/core.h>

#include "hyperdo/io/limits.hpp"
#include "hyperdo/model/noisy.hpp"
#include "io/declared_network.hpp"
#include "io/helpers.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr const char* kChildFastest = ".1 .9 .2 .8 .3 .7 .4 .6 .5 .5 .6 .4";
constexpr const char* kChildSlowest = ".1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4";

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += piece;
  return text;
}

std::vector<std::string> labels_of(const Model& model, std::size_t variable) {
  return variables_of(model)[variable].states;
}

/// The probe, with `body` on line 5 as the node C.
std::string xdsl_with(const std::string& kind, const std::string& body) {
  return fmt::format(R"(<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="p"><nodes>
<cpt id="A"><state id="a0"/><state id="a1"/><probabilities>0.5 0.5</probabilities></cpt>
<cpt id="B"><state id="b0"/><state id="b1"/><state id="b2"/><probabilities>.25 .25 .5</probabilities></cpt>
<{0} id="C"><state id="c0"/><state id="c1"/>{1}</{0}>
</nodes></smile>)",
                     kind, body);
}

std::string xdsl_probe(const std::string& numbers = kChildFastest) {
  return xdsl_with("cpt", "<parents>A B</parents><probabilities>" + numbers + "</probabilities>");
}

TEST(Xdsl, TheFirstParentIsSlowestAndTheChildFastest) {
  EXPECT_EQ(json_of(parse_model(xdsl_probe(), Format::kXdsl)), json_of(probe()));
  const Model model = parse_model(
      xdsl_with("deterministic",
                "<parents>A B</parents><resultingstates>c0 c0 c1 c1 c1 c0</resultingstates>"),
      Format::kXdsl);
  EXPECT_EQ(table_of(model, 2), Numbers({1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0}));
  EXPECT_THAT(format_model(model, Format::kXdsl),
              testing::HasSubstr("<resultingstates>c0 c0 c1 c1 c1 c0<"));
  EXPECT_THAT(format_model(probe(), Format::kXdsl),
              testing::HasSubstr("0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6 0.5 0.5 0.6 0.4"));
}

Numbers noisy_table(const std::string& body) {
  return full_table(parse_model(xdsl_with("noisymax", body), Format::kXdsl), HyperedgeId(2));
}

TEST(Xdsl, StrengthsMapRanksToStates) {
  const auto near = [](const Numbers& table) { return Pointwise(DoubleNear(1e-15), table); };
  const std::string parameters = "<parameters>.8 .2 0 1 .1 .9</parameters>";
  EXPECT_THAT(noisy_table("<parents>A</parents><strengths>1 0</strengths>" + parameters),
              near({.1, .9, .82, .18}));
  EXPECT_THAT(noisy_table("<parents>A</parents>" + parameters), near({.82, .18, .1, .9}));
  // b1 is the strongest, then b2, and b0 is off.
  EXPECT_THAT(noisy_table("<parents>A B</parents><strengths>1 0 1 2 0</strengths>"
                          "<parameters>.5 .5 0 1 .8 .2 .4 .6 0 1 0 1</parameters>"),
              near({0, 1, .8, .2, .4, .6, .5, .5, .9, .1, .7, .3}));
}

TEST(Xdsl, RefusesOtherKindsAndBadNodesAtTheirPlace) {
  const auto refused = [](const std::string& text, const std::string& message) {
    expect_refused(Format::kXdsl, text, message);
  };
  for (const std::string kind : {"noisyadder", "equation", "decision", "utility", "mau"}) {
    refused(xdsl_with(kind, ""), "f:5:2: node 'C' is of the kind '" + kind + "'");
  }
  refused(replaced(xdsl_probe(), R"(id="C")", R"(id="C" dynamic="plate")"), "'temporal'");
  refused(replaced(xdsl_probe(), "</nodes>", "</nodes><dynamic><cpt/></dynamic>"), "temporal");
  refused(xdsl_probe(".1 .9"), "'C' needs 12 numbers here and has 2");
  refused(xdsl_probe("\n 0,1"), "f:6:2: expected a number such as 0.25 or 1e-3, but found '0,1'");
  refused(replaced(xdsl_probe(), ".4 .6", ".4 .4"), "'C' given A=a1, B=b0 sum to 0.8");
  refused(replaced(xdsl_probe(), "A B", "A b"), "'b' has no node; did you mean 'B'?");
  refused(xdsl_with("cpt", ""), "f:5:2: this <cpt> has no <probabilities>");
  refused(xdsl_with("deterministic", "<resultingstates>C0</resultingstates>"), "mean 'c0'?");
  refused(xdsl_with("deterministic", "<resultingstates/>"), "needs 1 resulting states and has 0");
  const auto noisy = [](const std::string& strengths, const std::string& parameters) {
    return xdsl_with("noisymax", "<parents>A</parents><strengths>" + strengths +
                                     "</strengths><parameters>" + parameters + "</parameters>");
  };
  for (const char* strengths : {"0", "1 1", "0 2", "0 1 2", ".5 1"}) {
    refused(noisy(strengths, "1 0 0 1 0 1"), "the strengths of 'C' do not fit");
  }
  refused(noisy("0 1", "1 0 0 1"), "needs 6 parameters and has 4");
  refused(noisy("0 1", "1 0 0 1 1 1"), "distribution 3 of 'C' sums to 2");
  refused(noisy("0 1", "1 0 .5 .5 0 1"), "the weakest state of 'A' acts on 'C'");
}

TEST(Xml, ReadsTheDeclaredEncodingAndReferences) {
  for (const char* spelling : {"\xE9", "é", "&#233;"}) {
    EXPECT_EQ(labels_of(parse_model(replaced(xdsl_probe(), "c0", spelling), Format::kXdsl), 2)[0],
              "é");
  }
  const std::string latin = replaced(xdsl_probe("\nx"), "a0", "\xE9\xE9\xE9");
  expect_refused(Format::kXdsl, latin, "f:6:1: expected a number");
  expect_refused(Format::kXdsl, replaced(latin, "ISO-8859-1", "UTF-8"), "save the file as UTF-8");
}

TEST(Xml, NumbersAreReadAsTheDocumentMeansThem) {
  for (const std::string gap : {"&#13;&#xA;", " <!- aGrUM's comment -> ", "<![CDATA[ ]]>"}) {
    const std::string text = xdsl_probe(replaced(kChildFastest, " ", gap));
    EXPECT_EQ(json_of(parse_model(text, Format::kXdsl)), json_of(probe())) << gap;
  }
  expect_refused(Format::kXdsl, xdsl_probe("<![CDATA[" + std::string(kChildFastest) + " ] 7]]>"),
                 "but found ']'");
}

TEST(Xdsl, AResultingStateIsAnIdentifierAndNeverARealName) {
  const std::string text = replaced(
      xdsl_with("deterministic", "<parents>A</parents><resultingstates>c0 on</resultingstates>"),
      "</nodes>",
      R"(</nodes><extensions><hyperdo><name node="C" state="c1">on</name></hyperdo></extensions>)");
  expect_refused(Format::kXdsl, text, "no state 'on'; its states are c0, c1");
  EXPECT_EQ(labels_of(parse_model(replaced(text, "c0 on", "c0 c1"), Format::kXdsl), 2).back(),
            "on");
}

TEST(Xml, RefusesEntitiesDepthAndOtherDocuments) {
  expect_refused(Format::kXmlbif, "<!DOCTYPE BIF [\n<!ENTITY x \"y\">]><BIF>&x;</BIF>",
                 "f:2:1: entities are not read");
  expect_refused(Format::kXmlbif, xdsl_probe(), "f:2:2: expected <bif> but found <smile>");
  expect_refused(Format::kXdsl, xdsl_probe().substr(0, 200), "not well-formed XML");
  expect_refused(Format::kXdsl, xdsl_probe() + "<smile/>", "keep one network");
  const auto nested = [](std::size_t depth) {
    return replaced(xdsl_probe(), "</nodes>",
                    "</nodes>" + repeated("<a>", depth) + repeated("</a>", depth));
  };
  EXPECT_EQ(parse_model(nested(kMaxNesting - 1), Format::kXdsl).variable_count(), 3);
  expect_refused<LimitError>(Format::kXdsl, nested(kMaxNesting), "nested past the limit of 256");
}

/// The probe, with `body` on line 7 in the definition of C.
std::string xmlbif_with(const std::string& version, const std::string& body) {
  const bool is_new = version.find("0.3") != std::string::npos;
  return fmt::format(
      R"(<?xml version="1.0"?><!DOCTYPE BIF [<!ELEMENT BIF ( NETWORK )*>]><BIF {0}><NETWORK>
<VARIABLE TYPE="nature"><NAME>A</NAME><{1}>a0</{1}><{1}> a1 </{1}><PROPERTY>x</PROPERTY></VARIABLE>
<{2}><FOR>B</FOR><TABLE>.25 <!-- <!ENTITY 1 --> .25<![CDATA[ .5]]></TABLE></{2}><!- aGrUM's ->
<variable><name>B</name><{1}>b0</{1}><{1}>b1</{1}><{1}>b2</{1}></variable>
<VARIABLE><NAME>C</NAME><TYPE>discrete</TYPE><{1}>c0</{1}><{1}>c1</{1}></VARIABLE>
<{2}><FOR>A</FOR><TABLE>.5 .5</TABLE></{2}>
<{2}><FOR>C</FOR><GIVEN>A</GIVEN><GIVEN>B</GIVEN>{3}</{2}>
</NETWORK></BIF>)",
      version, is_new ? "OUTCOME" : "VALUE", is_new ? "DEFINITION" : "PROBABILITY", body);
}

TEST(Xmlbif, TheVersionGivesTheOrder) {
  for (const auto& [version, numbers] : {std::pair(R"(VERSION="0.3")", kChildFastest),
                                         {R"(version="0.2")", kChildSlowest},
                                         {"", kChildSlowest}}) {
    const std::string text = xmlbif_with(version, fmt::format("<TABLE>{}</TABLE>", numbers));
    EXPECT_EQ(json_of(parse_model(text, Format::kXmlbif)), json_of(probe())) << version;
  }
}

TEST(Xmlbif, EntriesBeatTheDefault) {
  const std::string text = xmlbif_with("",
                                       "<ENTRY><VALUE>a1</VALUE><VALUE>b0</VALUE><TABLE>.4 "
                                       ".6</TABLE></ENTRY><DEFAULT>1 0</DEFAULT>");
  EXPECT_EQ(table_of(parse_model(text, Format::kXmlbif), 2),
            Numbers({1, 0, 1, 0, 1, 0, .4, .6, 1, 0, 1, 0}));
}

TEST(Xmlbif, RefusesOtherKindsAndWhatItWouldDrop) {
  const std::string text = xmlbif_with(R"(VERSION="0.3")", "<DEFAULT>1 0</DEFAULT>");
  const auto refused = [&](const char* old, const char* fresh, const std::string& message) {
    expect_refused(Format::kXmlbif, replaced(text, old, fresh), message);
  };
  refused("nature", "decision", "f:2:2: node 'A' is of the kind 'decision'");
  refused("nature", "utility", "'utility'");
  refused("discrete", "continuous", "node 'C' is of the kind 'continuous'");
  refused("0.3", "0.5", "version '0.5'");
  refused("<GIVEN>B</GIVEN>", "<GIVN>B</GIVN>", "found <GIVN>");
  refused("<FOR>C</FOR>", "<FOR>C</FOR><FOR>B</FOR>", "a second <FOR>");
  refused("<FOR>C</FOR>", "<FOR>B</FOR>", "f:7:2: this is a second <DEFINITION> for 'B'");
  refused("<DEFAULT>1 0</DEFAULT>", "", "'C' given A=a0, B=b0 are missing");
  refused("<NETWORK>", "<NETWORK><NODE/>", "found <NODE>");
}

/// The probe, with `body` on line 7 in the potential of C.
std::string net_with(const std::string& body) {
  return R"(net { HR_Desc = "100% {odd}; \"text\""; node_size = (80 40); } % a comment
potential (B |) { data = (1 1 2); experience = 4; }
discrete node A { states = ("a0" "a1"); position = (1 -2); }
node B { label = ""; states = (b0 b1 b2); }
NODE C { states = ("c0" "c1"); }
potential (A) { }
potential (C | A B) { )" +
         body + " }";
}

TEST(Net, TheFirstParentIsSlowestInFlatAndNestedLists) {
  const std::string flat = net_with(fmt::format("data = ({});", kChildFastest));
  const std::string nested = net_with(
      "data = (((.1 .9)(.2 .8) % 1 2\r (.3 .7)) ((.4 .6)(.5 .5)(.6 .4))); experience = ((1 2 3)(4 "
      "5 6));");
  for (const std::string& text : {flat, nested, "class c { inputs = (); " + flat + "} % class c"}) {
    EXPECT_EQ(json_of(parse_model(text, Format::kNet)), json_of(probe()));
  }
  EXPECT_THAT(format_model(probe(), Format::kNet),
              testing::HasSubstr("(C | A B)\n{\n  data =\n    (((0.1 0.9)\n    (0.2 0.8)\n    (0.3 "
                                 "0.7))\n    ((0.4 0.6)\n    (0.5 0.5)\n    (0.6 0.4)));"));
}

TEST(Net, EmptyLabelsComeFromTheSubtype) {
  const auto labels = [](const std::string& body) {
    return labels_of(parse_model("node x {" + body + "} potential (x) {}", Format::kNet), 0);
  };
  using testing::ElementsAre;
  EXPECT_THAT(labels(R"(states = ("<5%" "a \"b\"");)"), ElementsAre("<5%", "a \"b\""));
  EXPECT_THAT(labels(R"(states = ("" ""); subtype = number; state_values = (1 2.5);)"),
              ElementsAre("1", "2.5"));
  EXPECT_THAT(labels("subtype = interval; state_values = (-infinity 0 10);"),
              ElementsAre("-infinity - 0", "0 - 10"));
  EXPECT_THAT(labels(R"(subtype = boolean; states = ("" "");)"), ElementsAre("false", "true"));
}

TEST(Net, RefusesOtherKindsAndBadPotentialsAtTheirPlace) {
  const auto refused = [](const std::string& text, const std::string& message) {
    expect_refused(Format::kNet, text, message);
  };
  for (const std::string kind :
       {"continuous node", "decision", "utility", "function", "discrete decision", "instance"}) {
    refused("\n" + kind + " x : y {}", "f:2:1: node 'x' is of the kind '" + kind + "'");
  }
  refused(net_with("model_nodes = (); model_data = (if (A > 1, \"a\", \"b\"));"), "'expression'");
  refused(net_with("dta = (1 2);"), "f:7:23: the potential of 'C' has 'dta' but no data");
  refused(net_with("data = (1 2);"), "f:7:23: 'C' needs 12 numbers here and has 2");
  refused(net_with("data = (1 1 0 0 1 1 1 1 1 1 1 1);"), "'C' given A=a0, B=b1 sum to 0");
  refused(net_with("data = (0,5 0,5);"), "f:7:31: expected a number");
  refused(net_with("data = ((1 2);"), "expected ')' but found ';'");
  refused(net_with("experience = 1 data = (1);"), "expected ';' but found '='");
  refused(replaced(net_with(""), "C | A B", "C A | B"), "f:7:14: a chain-graph potential");
  refused(replaced(net_with(""), "potential (A) { }", ""), "variable 'A' has no potential");
  refused(replaced(net_with(""), "\"c0\" ", "\"c0\", "), "only spaces go between names");
  refused("node x { label = \"open; }", "f:1:18: this string has no closing quote");
  refused("*Vertices 3", "is this a NET file?");
  expect_refused<LimitError>(Format::kNet, net_with("data = " + std::string(300, '(')), "nested");
}

TEST(Net, RefusesAHugeTableBeforeMakingIt) {
  std::string nodes;
  std::string family;
  for (int i = 0; i < 40; ++i) {
    nodes += fmt::format("node v{} {{ states = (a b); }}", i);
    family += fmt::format(" v{}{}", i, i == 0 ? " |" : "");
  }
  expect_refused<LimitError>(Format::kNet, nodes + "potential (" + family + ") {}", "this table");
}

TEST(DeclaredNetwork, RefusesTooManyVariables) {
  if (kIsSanitized) GTEST_SKIP();
  const Progress silent;
  Source source("text", "f", silent);
  DeclaredNetwork network(source, {"NET", "node", "potential"});
  for (std::size_t i = 0; i < kMaxNetworkVariables; ++i)
    network.declare(nullptr, std::to_string(i));
  EXPECT_THAT([&] { network.declare(nullptr, "x"); }, fails_with<LimitError>("1000000 variables"));
}

}  // namespace
}  // namespace hyperdo::test
