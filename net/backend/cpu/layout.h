#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace keima::cpu {

// Channels are stored in whole blocks, padded with zeros. A block of floats is one cache line, and
// a whole number of vectors on every target, so no layout depends on the target.
constexpr size_t kBlock = 16;

constexpr size_t divide_up(size_t count, size_t divisor) { return (count + divisor - 1) / divisor; }
constexpr size_t padded(size_t count) { return divide_up(count, kBlock) * kBlock; }

// Highway's own gives null when memory runs out.
template <typename Element>
struct CheckedAllocator : hwy::AlignedAllocator<Element> {
  Element* allocate(size_t count) {
    Element* memory = hwy::AlignedAllocator<Element>::allocate(count);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
  }
};

using Floats = std::vector<float, CheckedAllocator<float>>;
using Int32s = std::vector<int32_t, CheckedAllocator<int32_t>>;
using PackedInt16 = Int32s;  // Each 32-bit word holds two int16 values.

template <typename Vector>
void grow(Vector& vector, size_t size) {
  if (vector.size() < size) vector.resize(size);
}

// Work on single points goes through its stages in strips of this many, which stay in the caches.
constexpr size_t kStripPoints = 72;
constexpr size_t kQueriesAtOnce = 18;
// Rotary positions are tabulated for boards up to this.
constexpr size_t kLongestSide = 32;

// The greatest lengths of the two vectors of an int16 dot product, before rounding. Rounding adds
// at most half the square root of the number of channels, and their product bounds every sum.
constexpr float kActivationLength = 32'000;
constexpr float kFilterLength = 64'000;
constexpr double kRoundingLength = 128;  // Enough for 65,536 channels.
static_assert((kActivationLength + kRoundingLength) * (kFilterLength + kRoundingLength) < 0x1p31);

// With integer transforms, a board's values and zero span this range, before rounding adds 1. A
// transformed input adds them up with positive factors that total 18 at most, and as much negative.
constexpr int kIntegerRange = 1819;
static_assert(18 * (kIntegerRange + 1) <= INT16_MAX);
// The most that an output's positive weights add up to, or its negative ones. Rounding the
// transformed filters adds up to 146 for each channel. Sums may wrap on the way, but not in the
// end.
constexpr size_t kMostIntegerChannels = 80;
constexpr double kIntegerFilterSum = 1'160'000;
static_assert((kIntegerRange + 1) * (kIntegerFilterSum + 146 * kMostIntegerChannels) < 0x1p31);

}  // namespace keima::cpu
