#include "net/backend/cuda/self_test.h"

#include <hwy/base.h>

#include <vector>

#include "base/error.h"

namespace keima::cuda {
namespace {

constexpr int kTileSize = kTileSide * kTileSide;

// Small whole numbers with no symmetry, so that a misplaced row or column shows.
int test_input(int point, int in) { return (point * 7 + in * in * 3 + point * in) % 23 - 11; }
int test_weight(int out, int in) { return (out * out * 5 + in * 11 + 2 * out * in) % 19 - 9; }

std::vector<hwy::float16_t> test_tiles() {
  std::vector<hwy::float16_t> tiles(2 * kTileSize, hwy::F16FromF32(0));
  for (int row = 0; row < kTileSide; ++row) {
    for (int in = 0; in < kTileSide; ++in) {
      tiles[(in / 8 * kTileSide + row) * 8 + in % 8] = hwy::F16FromF32(test_input(row, in));
      tiles[kTileSize + (row / 8 * 2 + in / 8) * 64 + row % 8 * 8 + in % 8] =
          hwy::F16FromF32(test_weight(row, in));
    }
  }
  return tiles;
}

void require_equal(const char* what, float actual, int expected) {
  if (actual != static_cast<float>(expected))
    throw Error("the GPU failed a self-test: {} gave {} in place of {}", what, actual, expected);
}

}  // namespace

void test_primitives(const Context& context, const Module& module, Handle stream) {
  const std::vector<hwy::float16_t> tiles = test_tiles();
  std::vector<float> results(kTestResultBytes / kFloatBytes);
  Buffer memory(context, Buffer::Place::card);
  memory.reserve(2 * kTestTileBytes + kTestResultBytes);
  driver().upload(memory.address(), tiles.data(), 2 * kTestTileBytes, stream);
  module.launch_self_test(memory.data(), memory.data() + 2 * kTestTileBytes, stream);
  driver().download(results.data(), memory.address() + 2 * kTestTileBytes, kTestResultBytes,
                    stream);
  driver().synchronise_stream(stream);

  for (int index = 0; index < kTileSize; ++index) {
    int sum = 0;
    for (int in = 0; in < kTileSide; ++in)
      sum += test_input(index / kTileSide, in) * test_weight(index % kTileSide, in);
    require_equal("a product of matrices", results[index], sum);
  }
  for (int lane = 0; lane < kLanes; ++lane)
    require_equal("a shuffle and a conversion", results[kTileSize + lane], (lane ^ 5) - 1);
}

}  // namespace keima::cuda
