#include "table/buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace hyperdo {

Buffer allocate(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  const std::size_t alignment = bytes >= kHugePage / 4 ? kHugePage : 64;
  const std::size_t rounded = (bytes / alignment + 1) * alignment;
  Buffer buffer(std::aligned_alloc(alignment, rounded));
  if (!buffer) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(buffer.get(), rounded, MADV_HUGEPAGE);
#endif
  return buffer;
}

}  // namespace hyperdo
