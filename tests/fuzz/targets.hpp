#pragma once

#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hyperdo::fuzz {

struct Target {
  std::string_view name;
  /// Reads the bytes and checks the result. Throws one of our errors only if the reader refuses.
  void (*read)(std::string_view bytes);
  /// Of the files that are its seeds.
  std::string_view extension;
};

std::span<const Target> targets();

/// Whether the bytes were read, rather than refused. Any exception is a fault.
bool accepts(const Target& target, std::string_view bytes);

/// Our own files, and our models in the target's format. Run from the repository's root.
std::vector<std::string> seeds_of(const Target& target);

/// `text` with a few words removed, repeated, exchanged or replaced by troublesome ones.
std::string mutated(std::string text, std::mt19937& random);

/// Holds `bytes` until the next call.
const std::filesystem::path& scratch_file(std::string_view bytes);

}  // namespace hyperdo::fuzz
