#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

// Vectors of unknown size cannot be held in arrays, and SSSE3 gains nothing on doubles.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

/// The best version of a function in HWY_NAMESPACE that this processor runs. HWY_DYNAMIC_DISPATCH
/// would need Highway's shared library, whose version 1.0 calibrates a timer for 4 ms as it loads.
#define HYPERDO_DISPATCH(name)                                               \
  ::hyperdo::best_version(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), \
                          HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name))

namespace hyperdo {

/// Each includes those before it. The baseline is whatever the compiler's flags allow.
enum class InstructionSet : std::uint8_t { kBaseline, kSse4, kAvx2, kAvx512 };

inline InstructionSet processor_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();
  // Highway's targets are the levels of x86-64, with these two extensions.
  if (__builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul")) {
    if (__builtin_cpu_supports("x86-64-v4")) return InstructionSet::kAvx512;
    if (__builtin_cpu_supports("x86-64-v3")) return InstructionSet::kAvx2;
    if (__builtin_cpu_supports("x86-64-v2")) return InstructionSet::kSse4;
  }
#endif
  return InstructionSet::kBaseline;
}

/// The processor's, unless a test lowers it.
inline std::atomic<InstructionSet>& instruction_set() {
  static std::atomic<InstructionSet> in_use = processor_instruction_set();
  return in_use;
}

/// A version that was not compiled is null.
template <class Function>
Function* best_version(Function* baseline, std::type_identity_t<Function>* sse4,
                       std::type_identity_t<Function>* avx2,
                       std::type_identity_t<Function>* avx512) {
  const InstructionSet allowed = instruction_set().load(std::memory_order_relaxed);
  if (allowed >= InstructionSet::kAvx512 && avx512 != nullptr) return avx512;
  if (allowed >= InstructionSet::kAvx2 && avx2 != nullptr) return avx2;
  if (allowed >= InstructionSet::kSse4 && sse4 != nullptr) return sse4;
  return baseline;
}

}  // namespace hyperdo
