#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace hyperdo {

/// What a stream is for. Streams with one seed and different purposes are independent.
enum class Purpose : std::uint8_t {
  kRestart,
  kResample,
  kRows,
  kBurnIn,
  kPilot,
  kFeedback,
  kNetwork,
  kSearch,
  kImputation,
};

/// One of many independent streams of random bits, from the counter-based generator Philox4x64-10.
/// It costs nothing to make, so give each job its own: results then do not depend on the threads.
class Random {
 public:
  using result_type = std::uint64_t;

  Random(std::uint64_t seed, Purpose purpose, std::uint64_t job = 0, std::uint64_t part = 0)
      : key_{seed, static_cast<std::uint64_t>(purpose)}, counter_{0, job, part, 0} {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()();

  /// On [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }
  /// From 0 to `count` - 1, for a count far below 2^64.
  std::size_t below(std::size_t count) { return (*this)() % count; }
  /// Much quicker than one number at a time. The size is a multiple of 8.
  void fill(std::span<std::uint32_t> words);

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t left_ = 0;
};

}  // namespace hyperdo
