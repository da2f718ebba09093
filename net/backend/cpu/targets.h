#pragma once

// For a file that Highway compiles once for each target, before all else. Those left out would add
// only compile time, or have vectors of unknown size, which cannot be kept in arrays.
#ifndef KEIMA_UNWANTED_TARGETS
#define KEIMA_UNWANTED_TARGETS 0
#endif
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS                                                                      \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_NEON | HWY_NEON_BF16 | \
   HWY_ALL_SVE | HWY_RVV | KEIMA_UNWANTED_TARGETS)
#endif
