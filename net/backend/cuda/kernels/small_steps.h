#pragma once

#include "net/backend/cuda/kernels/boards.h"

// The steps that need no tensor cores. Together they are a few percent of a network's work.
namespace keima::cuda {

// The threads that share a step: one block, or the whole grid.
struct Workers {
  int index;
  int count;
};

KEIMA_DEVICE void unpack_planes(const Batch& batch, const Step& step, const Boards& boards,
                                Workers workers) {
  constexpr int kWordGroups = 4;
  const int groups = step.out_channels / kGroupChannels;
  const int words = (groups + kWordGroups - 1) / kWordGroups;
  for (int point = workers.index; point < boards.points(); point += workers.count) {
    const int first_word = (boards.first + point / boards.area) * words * boards.area;
    KEIMA_NO_UNROLL
    for (int group = 0; group < groups; ++group) {
      const int word = first_word + group / kWordGroups * boards.area + point % boards.area;
      const unsigned bits = load<unsigned>(batch.planes + word * 4) >> (group % kWordGroups * 8);
      constexpr unsigned kOne = 0x3C00;
      Word4 halves;
      KEIMA_UNROLL
      for (int pair = 0; pair < 4; ++pair)
        halves.at[pair] = ((bits >> 2 * pair & 1) | (bits >> (2 * pair + 1) & 1) << 16) * kOne;
      store(boards.spatial(step.output, group, point), halves);
    }
  }
}

KEIMA_DEVICE void copy_globals(const Batch& batch, const Step& step, const Boards& boards,
                               Workers workers) {
  for (int item = workers.index; item < boards.count * step.out_channels; item += workers.count) {
    const int board = item / step.out_channels;
    const int channel = item % step.out_channels;
    const int from = ((boards.first + board) * step.channels + channel) * kFloatBytes;
    store(boards.vector(step.output, step.out_channels, board, channel),
          channel < step.channels ? load<float>(batch.globals + from) : 0.0F);
  }
}

KEIMA_DEVICE float larger(float a, float b) { return a > b ? a : b; }

// A warp takes one group of one board. A lane has two of its channels, at every eighth point.
KEIMA_DEVICE void pool(const Step& step, const Boards& boards, Workers workers) {
  constexpr float kLowestHalf = -65504;
  const int groups = step.in_channels / kGroupChannels;
  const int lane = workers.index % kLanes;
  for (int item = workers.index / kLanes; item < boards.count * groups;
       item += workers.count / kLanes) {
    const int board = item / groups;
    const int group = item % groups;
    const char* pairs = boards.spatial(step.input, group, board * boards.area);
    Float2 sum = {{0, 0}};
    Float2 most = {{kLowestHalf, kLowestHalf}};
    KEIMA_UNROLL_FOUR
    for (int pair = lane; pair < 4 * boards.area; pair += kLanes) {
      const Float2 x = from_halves(load<unsigned>(pairs + pair * 4));
      sum = {{sum.at[0] + x.at[0], sum.at[1] + x.at[1]}};
      most = {{larger(most.at[0], x.at[0]), larger(most.at[1], x.at[1])}};
    }
    KEIMA_UNROLL
    for (int i = 0; i < 2; ++i) {
      KEIMA_UNROLL
      for (int bits = 4; bits < kLanes; bits *= 2) {
        sum.at[i] += shuffle_xor(sum.at[i], bits);
        most.at[i] = larger(most.at[i], shuffle_xor(most.at[i], bits));
      }
      const int channel = group * kGroupChannels + 2 * lane + i;
      if (lane >= 4 || channel >= step.channels) continue;
      char* mean = boards.vector(step.output, step.out_channels, board, channel);
      store(mean, sum.at[i] / static_cast<float>(boards.area));
      store(mean + step.channels * kFloatBytes, most.at[i]);
    }
    const int padding = 2 * step.channels + lane;
    if (group == 0 && padding < step.out_channels)
      store(boards.vector(step.output, step.out_channels, board, padding), 0.0F);
  }
}

KEIMA_DEVICE float dot(const Float4& a, const Float4& b) {
  return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2] + a.at[3] * b.at[3];
}

KEIMA_DEVICE void finish_linear(const Batch& batch, const Step& step, const Boards& boards,
                                int board, int channel, float sum) {
  if (step.residual != kAbsent)
    sum += load<float>(boards.vector(step.residual, step.out_channels, board, channel));
  sum = activate(step, sum + load<float>(batch.weights + step.bias + channel * kFloatBytes));
  if (step.output != kAbsent)
    store(boards.vector(step.output, step.out_channels, board, channel), sum);
  if (step.result != kAbsent && channel < step.channels) {
    const int index = (boards.first + board) * step.channels + channel;
    store(batch.results + step.result + index * kFloatBytes, sum);
  }
}

// The padded channels are a multiple of a warp's items, so its lanes leave the loop together.
KEIMA_DEVICE void linear(const Batch& batch, const Step& step, const Boards& boards,
                         Workers workers) {
  const int items = (boards.count + kLinearBoards - 1) / kLinearBoards * step.out_channels;
  const int lane = workers.index % kLinearLanes;
  for (int item = workers.index / kLinearLanes; item < items;
       item += workers.count / kLinearLanes) {
    const int first_board = item / step.out_channels * kLinearBoards;
    const int channel = item % step.out_channels;
    const char* weights = batch.weights + step.weights + channel * step.in_channels * kFloatBytes;
    float sums[kLinearBoards] = {};
    KEIMA_UNROLL_FOUR
    for (int in = 4 * lane; in < step.in_channels; in += 4 * kLinearLanes) {
      const auto weight = load<Float4>(weights + in * kFloatBytes);
      KEIMA_UNROLL
      for (int i = 0; i < kLinearBoards; ++i) {
        const int board = smaller(first_board + i, boards.count - 1);
        sums[i] +=
            dot(weight, load<Float4>(boards.vector(step.input, step.in_channels, board, in)));
      }
    }
    float own = 0;
    KEIMA_UNROLL
    for (int i = 0; i < kLinearBoards; ++i) {
      KEIMA_UNROLL
      for (int bits = 1; bits < kLinearLanes; bits *= 2) sums[i] += shuffle_xor(sums[i], bits);
      if (i == lane) own = sums[i];
    }
    if (lane < kLinearBoards && first_board + lane < boards.count)
      finish_linear(batch, step, boards, first_board + lane, channel, own);
  }
}

KEIMA_DEVICE void project(const Batch& batch, const Step& step, const Boards& boards,
                          Workers workers) {
  for (int item = workers.index; item < boards.points() * step.channels; item += workers.count) {
    const int channel = item % step.channels;
    const char* weights = batch.weights + step.weights + channel * step.in_channels * kFloatBytes;
    auto sum = load<float>(batch.weights + step.bias + channel * kFloatBytes);
    KEIMA_UNROLL_FOUR
    for (int group = 0; group < step.in_channels / kGroupChannels; ++group) {
      const auto halves = load<Word4>(boards.spatial(step.input, group, item / step.channels));
      KEIMA_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Float2 low = from_halves(halves.at[2 * half]);
        const Float2 high = from_halves(halves.at[2 * half + 1]);
        sum += dot(load<Float4>(weights + (group * kGroupChannels + 4 * half) * kFloatBytes),
                   {{low.at[0], low.at[1], high.at[0], high.at[1]}});
      }
    }
    const int index = boards.first * boards.area * step.channels + item;
    store(batch.results + step.result + index * kFloatBytes, activate(step, sum));
  }
}

KEIMA_DEVICE void run_small_step(const Batch& batch, const Step& step, const Boards& boards,
                                 Workers workers) {
  if (step.operation == Operation::planes) unpack_planes(batch, step, boards, workers);
  if (step.operation == Operation::globals) copy_globals(batch, step, boards, workers);
  if (step.operation == Operation::pool) pool(step, boards, workers);
  if (step.operation == Operation::linear) linear(batch, step, boards, workers);
  if (step.operation == Operation::projection) project(batch, step, boards, workers);
}

}  // namespace keima::cuda
