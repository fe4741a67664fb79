#include <exception>
#include <iostream>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/io/files.hpp"

int main(int argc, char** argv) try {
  const hyperdo::Model model = hyperdo::load(argc > 1 ? argv[1] : "examples/kidney_stones.json");
  const hyperdo::Engine engine(model);

  const hyperdo::Setting success = model.setting("success", "yes");
  const hyperdo::Setting open = model.setting("treatment", "open");
  const std::vector targets{success.variable};

  const hyperdo::Marginals seen = engine.marginals(targets, {.given = {open}});
  const hyperdo::Marginals done = engine.marginals(targets, {.intervention = {open}});
  std::cout << "seeing " << seen.of(0)[success.state] << '\n';
  std::cout << "doing  " << done.of(0)[success.state] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
