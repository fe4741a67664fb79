// One libFuzzer program for all targets: fuzzer --target=NAME [FLAG...] CORPUS...
// It adds the seeds to the folder in --seeds=FOLDER, and without a target it lists them.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "fuzz/targets.hpp"

namespace {

const hyperdo::fuzz::Target* chosen = nullptr;

std::string_view value_of(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::span arguments(*words, *count);
  const auto targets = hyperdo::fuzz::targets();
  const std::string_view name = value_of(arguments, "--target=");
  const auto found = std::ranges::find(targets, name, &hyperdo::fuzz::Target::name);
  if (found == targets.end()) {
    for (const auto& target : targets) std::cout << target.name << '\n';
    std::cout.flush();
    std::_Exit(name.empty() ? 0 : 2);
  }
  chosen = &*found;
  const std::filesystem::path folder = value_of(arguments, "--seeds=");
  if (folder.empty()) return 0;
  for (int number = 0; const std::string& seed : seeds_of(*chosen)) {
    std::ofstream(folder / ("seed" + std::to_string(++number)), std::ios::binary) << seed;
  }
  return 0;
}

/// Changes to whole words get further into a reader than libFuzzer's own, so they take turns.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t most,
                                    unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(bytes, size, most);
  std::mt19937 random(seed);
  return hyperdo::fuzz::mutated({bytes, bytes + size}, random)
      .copy(reinterpret_cast<char*>(bytes), most);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  accepts(*chosen, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
