#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <limits>
#include <vector>

namespace keima {

enum class Precision : uint8_t { int16, bf16, fp16, fp32 };

// The useful size of a batch, for a device that is the faster the more it is given.
constexpr int kAnyBatch = std::numeric_limits<int>::max();

// A set of a Model's outputs, in which bit i stands for output i.
using OutputSet = uint64_t;
constexpr OutputSet kAllOutputs = ~OutputSet{0};

// An output that has no bit of its own is in every set.
constexpr bool contains(OutputSet set, size_t output) {
  return output >= std::numeric_limits<OutputSet>::digits || (set >> output & 1) != 0;
}

// Compact inputs. Points run row by row from the top left.
struct InputRows {
  int width = 0;
  int height = 0;
  int count = 0;
  std::vector<uint32_t> planes;  // [count, words, height, width], as packed_planes.h describes.
  std::vector<float> globals;    // [count, channels]
};

// One batch on its way through a back end. The caller keeps it, so its buffers are reused.
struct Inference {
  InputRows input;
  // One for each of the Model's outputs, sized by the back end: [count, height, width, channels]
  // or [count, channels].
  std::vector<std::vector<float>> outputs;
  OutputSet wanted = kAllOutputs;  // A back end may leave the other outputs empty.
  std::future<void> pending = {};  // For a back end whose work goes on after `submit`.
};

// Runs one Model, on any board size and any number of rows. Many threads may use it at once, each
// with its own Inference, which they must leave alone from `submit` until `wait` returns.
class Backend {
 public:
  virtual ~Backend() = default;

  // A larger batch of such boards is no faster for each row.
  virtual int useful_rows(int /*width*/, int /*height*/) const { return kAnyBatch; }
  virtual bool is_gpu() const { return false; }  // A stand-in counts as one.
  virtual void submit(Inference& inference) = 0;
  virtual void wait(Inference& inference) = 0;
};

}  // namespace keima
