#pragma once

#include "net/backend/cuda/kernels/convolution.h"
#include "net/backend/cuda/kernels/small_steps.h"
#include "net/backend/cuda/kernels/training.h"

// The entry points, beside the learner's in training.h. Every block has kThreads threads.
namespace keima::cuda {

KEIMA_DEVICE void write_zeros() {
  if (thread_index() < kZeroBytes / 4) store(shared_memory() + thread_index() * 4, 0U);
}

KEIMA_DEVICE Boards whole_batch(const Batch& batch) {
  return {0, batch.boards, batch.width * batch.height, batch.workspace, batch.group_bytes};
}

// A block takes a few boards at a time through all the steps, with their values in shared memory.
KEIMA_KERNEL(1) void keima_network(const Batch batch) {
  write_zeros();
  char* steps = shared_memory() + kZeroBytes;
  constexpr int kStepBytes = sizeof(Step);
  for (int byte = thread_index() * 16; byte < batch.step_count * kStepBytes; byte += kThreads * 16)
    store(steps + byte, load<Word4>(batch.steps + byte));

  for (int first = block_index() * batch.block_boards; first < batch.boards;
       first += block_count() * batch.block_boards) {
    const Boards boards = {first, smaller(batch.block_boards, batch.boards - first),
                           batch.width * batch.height, shared_memory(), batch.group_bytes};
    for (int index = 0; index < batch.step_count; ++index) {
      barrier();  // All that came before has been read and written.
      const auto step = load<Step>(steps + index * kStepBytes);
      if (step.operation != Operation::convolution) {
        run_small_step(batch, step, boards, {thread_index(), kThreads});
        continue;
      }
      for (int channel = 0; channel < step.out_channels; channel += step.tiling.columns) {
        if (channel > 0) barrier();  // The last pass has finished with the ring.
        convolve<true>(batch, step, boards, 0, channel);
      }
    }
  }
}

// A block computes one tile of one layer. Neighbouring blocks read the same points, from the cache.
KEIMA_KERNEL(1) void keima_convolution(const Batch batch, const Step step) {
  write_zeros();
  const Tiling& tiling = step.tiling;
  const int passes = (step.out_channels + tiling.columns - 1) / tiling.columns;
  convolve<false>(batch, step, whole_batch(batch),
                  block_index() / passes * tiling.row_warps * kWarpRows,
                  block_index() % passes * tiling.columns);
}

KEIMA_KERNEL(2) void keima_small_step(const Batch batch, const Step step) {
  run_small_step(batch, step, whole_batch(batch),
                 {block_index() * kThreads + thread_index(), block_count() * kThreads});
}

// Uses each primitive once. It multiplies a tile of inputs by one of weights, both laid out as for
// a convolution. Each lane then shuffles its number, and passes it through fp16.
KEIMA_KERNEL(1) void keima_self_test(Memory tiles, Memory results) {
  const int byte = thread_index() * 16;
  if (byte < 2 * kTestTileBytes) copy_async(shared_memory() + byte, tiles + byte);
  commit_copies();
  wait_for_copies<0>();
  barrier();
  const int lane = thread_index();
  if (lane >= kLanes) return;
  const Word4 a = load_matrices(shared_memory() + byte);
  const Word4 b = load_matrices(shared_memory() + kTestTileBytes + byte);
  KEIMA_UNROLL
  for (int group = 0; group < 2; ++group) {
    Float4 sums = {};
    multiply_add(sums, a, b.at[2 * group], b.at[2 * group + 1]);
    char* pair = results + (lane / 4 * kTileSide + group * 8 + lane % 4 * 2) * kFloatBytes;
    store(pair, Float2{{sums.at[0], sums.at[1]}});
    store(pair + 8 * kTileSide * kFloatBytes, Float2{{sums.at[2], sums.at[3]}});
  }
  const Float2 pair = from_halves(to_halves(shuffle_xor(static_cast<float>(lane), 5), 1));
  store(results + (kTileSide * kTileSide + lane) * kFloatBytes, pair.at[0] - pair.at[1]);
}

}  // namespace keima::cuda
