#pragma once

#include <array>
#include <string_view>

#include "cli/arguments.hpp"

namespace hyperdo::cli {

/// A verb declares its arguments, parses them, calls the library and prints. It fails by throwing.
struct Verb {
  std::string_view name;
  std::string_view summary;
  void (*run)(Arguments& arguments);
};

void query(Arguments& arguments);
void effect(Arguments& arguments);
void rank(Arguments& arguments);
void counterfactual(Arguments& arguments);
void sample(Arguments& arguments);
void feedback(Arguments& arguments);
void network(Arguments& arguments);
void fit(Arguments& arguments);
void predict(Arguments& arguments);
void check(Arguments& arguments);
void learn(Arguments& arguments);
void compare(Arguments& arguments);
void identify(Arguments& arguments);
void separated(Arguments& arguments);
void equivalent(Arguments& arguments);
void intervene(Arguments& arguments);
void show(Arguments& arguments);
void draw(Arguments& arguments);
void write_report(Arguments& arguments);
void convert(Arguments& arguments);

inline constexpr std::array kVerbs{
    Verb{"query", "Compute exact probabilities under interventions and evidence", query},
    Verb{"effect", "Compare an outcome under two interventions, from a model or from data", effect},
    Verb{"rank", "Rank every single intervention by its effect, or find the best set", rank},
    Verb{"counterfactual", "Bound what would have happened, and the probabilities of causation",
         counterfactual},
    Verb{"sample", "Draw rows from a model, under interventions and evidence", sample},
    Verb{"feedback", "Run the feedback process of a component, and chart how it settles", feedback},
    Verb{"network", "Fit units that influence one another, and estimate spillover", network},
    Verb{"fit", "Fit a structure to a table of data, and summarise or test the fit", fit},
    Verb{"predict", "Predict, impute and score every row of a table", predict},
    Verb{"check", "Test a structure against data, or against a model's distribution", check},
    Verb{"learn", "Learn a DAG, a chain graph or a hypergraph from a table of data", learn},
    Verb{"compare", "Measure how far a structure is from another: SHD, precision, recall", compare},
    Verb{"identify", "Say whether observed data determine an effect, and by what formula",
         identify},
    Verb{"separated", "Say whether a structure separates two sets of vertices, and why", separated},
    Verb{"equivalent", "Compare two structures, or describe the class of one", equivalent},
    Verb{"intervene", "Redirect a structure or a model, and compare the factorisations", intervene},
    Verb{"show", "Describe a structure or a model: components, factorisation, sizes, cost", show},
    Verb{"draw", "Draw a structure or a model as SVG or DOT, with a query's marginals", draw},
    Verb{"report", "Write one HTML page on a model: effects, ranking, fit and assumptions",
         write_report},
    Verb{"convert", "Write a model or a structure in another file format", convert},
};

}  // namespace hyperdo::cli
