// For scripts/neon-test: the little that it would need of Highway's library, and no LibTorch.

#include <hwy/aligned_allocator.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "base/error.h"
#include "net/backend/torch_library.h"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
namespace hwy {

void* AllocateAlignedBytes(size_t size, AllocPtr /*allocate*/, void* /*context*/) {
  return std::aligned_alloc(HWY_ALIGNMENT, RoundUpTo(size, HWY_ALIGNMENT));
}
void FreeAlignedBytes(const void* memory, FreePtr /*free*/, void* /*context*/) {
  std::free(const_cast<void*>(memory));
}
int64_t SupportedTargets() { return HWY_STATIC_TARGET; }
void Abort(const char* /*file*/, int /*line*/, const char* /*format*/, ...) { std::abort(); }

}  // namespace hwy
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

const void* keima::torch_service(const char* /*name*/) { throw Error("there is no LibTorch"); }
