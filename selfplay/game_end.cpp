#include "selfplay/game_end.h"

#include <cstdlib>

#include "core/scoring.h"

namespace keima {
namespace {

void set_ownership(const Board& board, std::span<const Move> dead, GameRecord& record) {
  record.ownership.clear();
  for (const float owner : ownership_of(board, dead))
    record.ownership.push_back(static_cast<int8_t>(owner));
}

}  // namespace

bool needs_play_out(const Position& position) {
  return position.rules().counts_territory() && position.is_over() && !position.has_no_result();
}

Position start_of_play_out(const Position& ended) {
  Position position = as_capture_game(ended);
  position.resume();
  return position;
}

void count_game(const Position& ended, GameRecord& record) {
  record.ending = ended.is_over() && !ended.has_no_result() ? Ending::passes : Ending::move_limit;
  if (ended.winner()) record.ending = Ending::capture;
  record.score = score(ended);
  set_ownership(ended.board(), provably_dead(ended), record);
}

void count_after_play_out(const Position& ended, const Board& played_out, GameRecord& record) {
  const Board& board = ended.board();
  const Owners final_owners = area_owners(played_out);
  std::vector<Move> dead;
  board.for_each_point([&](Move point, Cell cell) {
    if (board.has_stone(cell) && final_owners[cell] == opponent(board.at(cell)))
      dead.push_back(point);
  });

  // A search takes two passes to leave the position worth what it was. So if borders are still
  // open, their points go to whoever won them. Dame are shared evenly, but for an odd one.
  const Owners owners = area_owners(board, dead);
  int open_lead = 0;
  board.for_each_point([&](Move /*point*/, Cell cell) {
    if (owners[cell] == Color::empty && final_owners[cell] != Color::empty)
      open_lead += sign(final_owners[cell]);
  });
  record.ending = Ending::passes;
  record.score = score(ended, dead) + static_cast<float>(std::abs(open_lead) > 1 ? open_lead : 0);
  set_ownership(played_out, {}, record);
}

}  // namespace keima
