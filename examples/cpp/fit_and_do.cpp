#include <exception>
#include <iostream>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/io/csv.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/learn/fit.hpp"

int main(int argc, char** argv) try {
  const hyperdo::Model model =
      hyperdo::fit(hyperdo::load_structure("size -> treatment -> success <- size"),
                   hyperdo::csv_source(argc > 1 ? argv[1] : "examples/kidney_stones.csv"),
                   {.prior = 0, .weight = "count"});

  const hyperdo::Setting success = model.setting("success", "yes");
  const hyperdo::Conditions open{.intervention = {model.setting("treatment", "open")}};
  const std::vector targets{success.variable};
  std::cout << hyperdo::Engine(model).marginals(targets, open).of(0)[success.state] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
