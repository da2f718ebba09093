#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "net/features/codec.h"
#include "selfplay/game_record.h"
#include "train/data/data_options.h"
#include "train/data/training_batch.h"

namespace keima {

// One encoded position with its targets, for the side to move, under no symmetry.
struct TrainingRow {
  Shape shape;
  Value value;
  std::vector<uint32_t> planes;
  std::vector<float> globals;
  std::vector<uint16_t> policy;   // In proportion to the probabilities. The reply's may follow.
  std::vector<int8_t> ownership;  // Empty if it is not known.
  bool has_value = true;
  bool has_score = true;

  // Win, draw and loss. Zeros, which make no loss, if they are not known.
  std::array<float, 3> value_target() const {
    return has_value ? std::array{value.win, value.draw, value.loss()} : std::array<float, 3>();
  }
};

// How many rows a move makes: its weight, rounded by a chance that the game's id decides.
int row_count(const GameRecord& game, int move);
int row_count(const GameRecord& game);

std::vector<TrainingRow> encode_game(const GameRecord& game, const Encoder& encoder,
                                     const TargetOptions& options);

// A row for each legal move, with that move as the policy and the record's result as the value.
// Throws if the game cannot be replayed.
std::vector<TrainingRow> encode_sgf_game(const SgfGame& game, const Encoder& encoder,
                                         bool with_reply);

struct AugmentedRow {
  const TrainingRow* row = nullptr;
  int symmetry = 0;
};

// Replaces the batch's contents. Its board is just large enough for every row.
void fill_batch(const std::vector<AugmentedRow>& rows, TrainingBatch& batch);

}  // namespace keima
