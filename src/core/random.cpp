#include "core/random.hpp"

#include <Random123/philox.h>

#include <bit>
#include <cstring>

namespace hyperdo {

Random::result_type Random::operator()() {
  if (left_ == 0) {
    block_ = std::bit_cast<decltype(block_)>(philox4x64(std::bit_cast<philox4x64_ctr_t>(counter_),
                                                        std::bit_cast<philox4x64_key_t>(key_)));
    ++counter_[0];
    left_ = block_.size();
  }
  return block_[--left_];
}

void Random::fill(std::span<std::uint32_t> words) {
  auto counter = std::bit_cast<philox4x64_ctr_t>(counter_);
  const auto key = std::bit_cast<philox4x64_key_t>(key_);
  for (std::size_t i = 0; i < words.size(); i += 8, ++counter.v[0]) {
    const philox4x64_ctr_t block = philox4x64(counter, key);
    for (std::size_t k = 0; k < 4; ++k) std::memcpy(&words[i + 2 * k], &block.v[k], 8);
  }
  counter_[0] = counter.v[0];
}

}  // namespace hyperdo
