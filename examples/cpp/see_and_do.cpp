#include <exception>
#include <iostream>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/io/files.hpp"

int main(int argc, char** argv) try {
  const hyperdo::Model model = hyperdo::load(argc > 1 ? argv[1] : "examples/kidney_stones.json");
  const hyperdo::Engine engine(model);

  const auto [success, yes] = model.setting("success", "yes");
  const hyperdo::Setting open = model.setting("treatment", "open");
  const std::vector targets{success};

  std::cout << "seeing " << engine.marginals(targets, {.given = {open}}).of(0)[yes] << '\n';
  std::cout << "doing  " << engine.marginals(targets, {.intervention = {open}}).of(0)[yes] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
