#pragma once

// What the host tells the kernels. NVRTC has no standard library, so this includes nothing.
//
// A spatial value is fp16, in groups of eight channels: [group][point][8], with the points of all
// boards in one run. Eight neighbouring points then fill the 32 banks of shared memory, and one
// line of global memory. A vector is fp32: [board][channel]. Both are padded with zeros to a
// multiple of 16 channels.
namespace keima::cuda {

constexpr int kLanes = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kLanes;

constexpr int kGroupChannels = 8;
constexpr int kPointBytes = 16;     // Of one point in one group.
constexpr int kChunkChannels = 16;  // A tensor-core product takes this many input channels.
constexpr int kFloatBytes = 4;
constexpr int kBankBytes = 128;  // The width of all the banks of shared memory.

constexpr int kTileSide = 16;
constexpr int kWarpRowTiles = 3;
constexpr int kWarpRows = kWarpRowTiles * kTileSide;  // The points whose sums one warp holds.
constexpr int kRingStages = 3;
constexpr int kWeightBytes = 2 * kChunkChannels;  // For one tap, chunk and output channel.
constexpr int kLinearLanes = 8;                   // They share one output of a linear layer.
constexpr int kLinearBoards = 4;                  // They share one reading of its weights.

// Shared memory starts with zeros, which a convolution reads in place of points off the board.
constexpr int kZeroBytes = kBankBytes;
constexpr int kAbsent = -1;

enum class Operation : int {
  planes,       // Unpacks the input planes.
  globals,      // Copies and pads the input vector.
  convolution,  // 3x3 or 1x1, on the tensor cores.
  pool,
  linear,
  projection,  // A 1x1 convolution that gives one of the network's outputs, in fp32.
};

// How a block's warps share a convolution. Rows are points, and columns are output channels.
struct Tiling {
  int row_warps;
  int column_tiles;  // Of each warp. It is one of those that `convolve` lists.
  int columns;       // That the block computes in one pass.
  int stage_taps;    // How many taps' weights a stage of the ring holds.
  int stage_bytes;
  // If the input is in global memory, each stage ends with a window on two of its groups.
  int halo;  // The points before and after the block's own.
  int window_bytes;
};

// One pass over the activations. Places are offsets in bytes, or kAbsent.
struct alignas(16) Step {
  Operation operation;
  int in_channels;  // Padded, as is the next.
  int out_channels;
  int channels;  // Not padded: a pool's input, or any other step's output.
  int taps;
  int relu;

  int weights;  // These two are in Batch::weights.
  int bias;
  int input;  // These four are in shared memory or in Batch::workspace.
  int output;
  int residual;
  int broadcast;
  int result;  // In Batch::results, if this step gives an output of the network.

  Tiling tiling;
};

// An address on the card. The host never follows it.
using Memory = char*;

struct Batch {
  int width;
  int height;
  int boards;
  int group_bytes;  // From one group of a spatial value to the next.
  int ring;         // Where the ring of stages starts in shared memory.

  // For the kernel that runs a whole network.
  int block_boards;
  int step_count;
  Memory steps;

  Memory planes;  // As in InputRows, and so is the next.
  Memory globals;
  Memory weights;
  Memory workspace;
  Memory results;
};

// The memory of the kernel that tests the primitives, in bytes.
constexpr int kTestTileBytes = 2 * kTileSide * kTileSide;
constexpr int kTestResultBytes = (kTileSide * kTileSide + kLanes) * kFloatBytes;

}  // namespace keima::cuda
