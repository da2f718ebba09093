#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/position.h"
#include "net/features/evaluation.h"
#include "records/sgf/game.h"

namespace keima {

struct TargetShare {
  static constexpr float kWhole = 65535;

  Move move;
  uint16_t share = 0;

  bool operator==(const TargetShare&) const = default;
};

struct MoveRecord {
  Turn turn;
  uint16_t network = 0;  // An index into GameRecord::networks.
  uint32_t visits = 0;   // 0 for a random opening move, which has no value or target.
  float weight = 1;      // How many training rows this position makes, on average.
  Value value;           // The search's, for Black.
  std::vector<TargetShare> target;

  bool operator==(const MoveRecord&) const = default;
};

// A cycle with no result counts as reaching the limit, with a score of 0.
enum class Ending : uint8_t { passes, move_limit, capture };

// A game with all that training needs. It holds no input planes, so it outlives any encoder.
struct GameRecord {
  uint64_t id = 0;
  int64_t time = 0;  // When it was first stored, in milliseconds since 1970.
  Shape shape;
  std::string rules;  // A rule set's name.
  float komi = 0;
  std::vector<Turn> setup;
  std::vector<std::string> networks;
  std::vector<MoveRecord> moves;
  Ending ending = Ending::passes;
  float score = 0;                // Black's lead.
  std::vector<int8_t> ownership;  // 1 for Black's point, -1 for White's, 0 for nobody's.

  bool operator==(const GameRecord&) const = default;
};

Position start_position(const GameRecord& game);
// Throws unless the game can be replayed and every figure in it makes sense.
void validate(const GameRecord& game);
SgfGame to_sgf(const GameRecord& game);

}  // namespace keima
