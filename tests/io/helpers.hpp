#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "hyperdo/io/files.hpp"
#include "support/errors.hpp"

namespace hyperdo::test {

using Numbers = std::vector<double>;

/// P(C | A, B) with A slowest and C fastest. No two rows agree, so any fault of order shows.
inline Numbers probe_table() { return {.1, .9, .2, .8, .3, .7, .4, .6, .5, .5, .6, .4}; }

inline Model probe() {
  return {{{"A", {"a0", "a1"}}, {"B", {"b0", "b1", "b2"}}, {"C", {"c0", "c1"}}},
          {{{}, {VertexId(0)}, {.5, .5}},
           {{}, {VertexId(1)}, {.25, .25, .5}},
           {{VertexId(0), VertexId(1)}, {VertexId(2)}, probe_table()}}};
}

inline Numbers table_of(const Model& model, std::size_t edge) {
  const auto table = model.table(HyperedgeId(edge));
  return {table.begin(), table.end()};
}

inline std::string edge_of(const Model& model, std::size_t edge) {
  return describe(model.graph().names(), model.graph().hyperedge(HyperedgeId(edge)));
}

/// Equal for two models only if all their names, hyperedges and numbers are.
inline std::string json_of(const Model& model) { return format_model(model, Format::kJson); }

/// Expects `text`, as the file "f", to be refused with `message` in the error.
template <class ErrorType = InputError>
void expect_refused(Format format, const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { parse_model(text, format, "f"); }, fails_with<ErrorType>(message)) << text;
}

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A temporary folder.
class Folder {
 public:
  Folder() { std::filesystem::create_directory(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path file(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("hyperdo-test-" + std::to_string(std::random_device()()));
};

}  // namespace hyperdo::test
