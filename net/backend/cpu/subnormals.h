#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace keima::cpu {

// Makes this thread treat subnormal floats as zero while it lives. Weight decay leaves them in dead
// channels, and each costs an x86 core a hundred cycles or more.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

#ifdef __SSE2__
  FlushSubnormals() { _mm_setcsr(saved_ | kFlushResults | kFlushOperands); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushResults = 1U << 15;
  static constexpr unsigned kFlushOperands = 1U << 6;

  unsigned saved_ = _mm_getcsr();
#else
  FlushSubnormals() = default;
#endif
};

}  // namespace keima::cpu
