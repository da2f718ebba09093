#include "match/game_result.h"

#include "base/text.h"

namespace keima {
namespace {

std::optional<double> black_points(std::string_view result) {
  const size_t word_end = std::min(result.find('+'), result.find(" win"));
  const std::string_view word = trim(result.substr(0, word_end));
  // Some programs write a draw as a win by no points.
  const std::string_view margin = trim(result.substr(result.find('+') + 1));
  if (word == "draw" || word == "jigo" || parse_number<double>(margin) == 0) return 0.5;
  if (word == "b" || word == "black") return 1;
  if (word == "w" || word == "white") return 0;
  return std::nullopt;
}

}  // namespace

std::optional<GameResult> result_of(const SgfGame& game) {
  const std::string text = lower_case(game.result);
  const std::optional<double> points = black_points(text);
  if (!points || game.black_name.empty() || game.white_name.empty() ||
      game.black_name == game.white_name) {
    return std::nullopt;
  }
  GameResult result{game.black_name, game.white_name, parse_number<int>(game.round).value_or(0),
                    *points};
  result.forfeited = text.find("+f") != std::string::npos || text.find("+t") != std::string::npos;
  if (!game.moves.empty()) result.moves = symmetric_key(game);
  return result;
}

}  // namespace keima
