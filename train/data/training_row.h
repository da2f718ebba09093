#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "net/features/codec.h"
#include "selfplay/game_record.h"
#include "train/data/data_options.h"
#include "train/data/training_batch.h"

namespace keima {

// One encoded position with its targets, for the side to move, under no symmetry.
struct TrainingRow {
  Shape shape;
  std::bitset<kMaxHeads> known;  // The rows of the table of heads that it has a target for.
  std::vector<uint32_t> planes;
  std::vector<float> globals;
  // Those targets in order, each in the smallest type that its loss allows, since a replay window
  // holds millions of rows.
  std::vector<std::byte> targets;

  // As Head::target gave it. Empty if it is not known.
  std::vector<float> target(const Head& head) const;
};

// How many rows a move makes: its weight, rounded by a chance that the game's id decides.
int row_count(const GameRecord& game, int move);
int row_count(const GameRecord& game);

std::vector<TrainingRow> encode_game(const GameRecord& game, const Encoder& encoder,
                                     const TargetOptions& options);
// The same for many games, on several threads. kGamesAtOnce of them keep a large machine busy.
constexpr size_t kGamesAtOnce = 1024;
std::vector<std::vector<TrainingRow>> encode_games(std::span<const GameRecord> games,
                                                   const Encoder& encoder,
                                                   const TargetOptions& options, int threads);

// A row for each legal move, with that move as the policy and the record's result as the value.
// Throws if the game cannot be replayed.
std::vector<TrainingRow> encode_sgf_game(const SgfGame& game, const Encoder& encoder,
                                         const TargetOptions& options);

struct AugmentedRow {
  const TrainingRow* row = nullptr;
  int symmetry = 0;
};

// Replaces the batch's contents. Its board is just large enough for every row.
void fill_batch(const std::vector<AugmentedRow>& rows, TrainingBatch& batch);

}  // namespace keima
