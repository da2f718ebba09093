#include "match/game_result.h"

#include "base/text.h"
#include "records/sgf/result.h"

namespace keima {

std::optional<GameResult> result_of(const SgfGame& game) {
  const std::optional<SgfResult> stated = parse_result(game.result);
  if (!stated || game.black_name.empty() || game.white_name.empty() ||
      game.black_name == game.white_name) {
    return std::nullopt;
  }
  GameResult result{game.black_name, game.white_name, parse_number<int>(game.round).value_or(0),
                    stated->black_points, stated->forfeited};
  if (!game.moves.empty()) result.moves = symmetric_key(game);
  result.lead = stated->lead;
  return result;
}

}  // namespace keima
