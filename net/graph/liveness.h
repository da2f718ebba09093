#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// When values die, and which of them can share memory. This works on any list of steps in which
// each value is written once, before it is read, so it serves a backward pass too.
namespace keima {

constexpr int kNoValue = -1;

struct ValueShape {
  size_t channels = 0;
  bool spatial = false;  // Whether it has those channels at every point, or once for the board.

  bool operator==(const ValueShape&) const = default;
};

// The values that one step reads and writes.
struct ValueAccess {
  std::vector<int> reads = {};
  std::vector<int> writes = {};
  bool in_place = false;  // Whether it may write over a value that it is the last to read.
};

// For each step, the values that it reads or writes and that no later step reads.
std::vector<std::vector<int>> last_uses(std::span<const ValueAccess> steps);

// Which vacant buffer a value takes. Spatial values and vectors never share one.
enum class BufferReuse : uint8_t {
  any_width,   // The first, which is widened if necessary. This needs the fewest buffers.
  same_width,  // The one of its width that was vacated last, which is the likeliest to be cached.
};

struct BufferPlan {
  std::vector<ValueShape> buffers;  // The widest value that each one holds.
  std::vector<int> buffer_of;       // By value. It is kNoValue for one that no step writes.
};

// `shapes` has one entry for each value.
BufferPlan plan_buffers(std::span<const ValueAccess> steps, std::span<const ValueShape> shapes,
                        BufferReuse reuse);

}  // namespace keima
