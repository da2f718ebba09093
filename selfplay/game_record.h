#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/position.h"
#include "net/features/evaluation.h"
#include "records/sgf/game.h"
#include "selfplay/label.h"

namespace keima {

struct TargetShare {
  static constexpr float kWhole = 65535;

  Move move;
  uint16_t share = 0;

  bool operator==(const TargetShare&) const = default;
};

struct MoveRecord {
  // Finer steps would only store the network's noise.
  static constexpr float kOwnershipSteps = 8;

  Turn turn;
  uint16_t network = 0;  // An index into GameRecord::networks.
  uint32_t visits = 0;   // 0 for a random opening move, which has no value or target.
  float weight = 1;      // How many training rows this position makes, on average.
  Value value;           // The search's, for Black.
  std::vector<TargetShare> target;
  std::vector<int8_t> ownership = {};  // The search's, for Black. It may be empty.

  bool operator==(const MoveRecord&) const = default;
};

// A move of a teacher's game, which makes no row of its own.
inline MoveRecord unsearched_move(Turn turn) {
  return {.turn = turn, .weight = 0, .value = {}, .target = {}};
}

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

  // A teacher's game has labels, in the order of their moves, and is trained on through them alone.
  // Its one network is the teacher, and its score is the teacher's last estimate. It has no
  // ownership, and its rules may be any that parse_rules reads.
  std::vector<Label> labels = {};
  std::vector<std::string> other_heads = {};  // The teacher's, beyond those that play needs.

  bool operator==(const GameRecord&) const = default;
};

Position start_position(const GameRecord& game);
// Throws unless the game can be replayed and every figure in it makes sense.
void validate(const GameRecord& game);
// Visits each label with the position that it is of. Throws if one does not fit the game.
void for_each_label(const GameRecord& game,
                    const std::function<void(Position, const Label&)>& visit);
SgfGame to_sgf(const GameRecord& game);

}  // namespace keima
