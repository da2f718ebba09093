#include "match/openings.h"

#include <numeric>

#include "base/error.h"
#include "core/handicap.h"
#include "core/notation.h"
#include "records/sgf/reader.h"

namespace keima {
namespace {

constexpr int kTriesForNewOpening = 100;

// Of the stones, whatever order they came in.
uint64_t position_key(const SgfGame& opening) {
  SgfGame stones{.shape = opening.shape, .setup = opening.setup};
  for (const SgfGame::Node& node : opening.moves) stones.setup.push_back(node.turn);
  return symmetric_key(stones);
}

SgfGame to_opening(const SgfGame& record, const Conditions& conditions, bool always_cut) {
  if (record.shape != conditions.game.shape) {
    throw Error("its board is {}, and the match's is {}", shape_text(record.shape),
                shape_text(conditions.game.shape));
  }
  SgfGame opening{.shape = record.shape, .setup = record.setup};
  opening.handicap = record.handicap >= 2 && !record.setup.empty() ? record.handicap : 0;
  opening.first_player = record.first_player;
  const bool cut = always_cut || !record.result.empty();
  for (const SgfGame::Node& node : record.moves) {
    if (!node.edits.empty()) break;
    if (cut && opening.moves.size() == conditions.match.opening_moves) break;
    opening.moves.push_back({node.turn});
  }
  if (replay(opening, rules_named(conditions.game.rules)).is_over()) {
    throw Error("the game is over; take its start by setting match.opening_moves");
  }
  return opening;
}

}  // namespace

std::vector<SgfGame> read_book(const Path& path, const Conditions& conditions, bool always_cut) {
  std::vector<SgfGame> book;
  std::unordered_set<uint64_t> seen;
  for (const Path& file : list_record_files(path)) {
    for (const SgfGame& record : read_sgf(file)) {
      try {
        SgfGame opening = to_opening(record, conditions, always_cut);
        if (seen.insert(position_key(opening)).second) book.push_back(std::move(opening));
      } catch (const Error& error) {
        throw Error("{} is no opening: {}", file.string(), error.what());
      }
    }
  }
  if (book.empty()) throw Error("there are no SGF files in {}", path.string());
  return book;
}

SgfGame Openings::next() {
  if (!conditions_.book.empty()) return next_of_book();
  for (int tries = 1;; ++tries) {
    SgfGame opening = sample();
    if (tries == kTriesForNewOpening) sampled_.clear();
    if (sampled_.insert(position_key(opening)).second) return opening;
  }
}

SgfGame Openings::next_of_book() {
  if (unused_.empty()) {
    unused_.resize(conditions_.book.size());
    std::iota(unused_.begin(), unused_.end(), 0);
  }
  std::swap(unused_[random_.below(std::ssize(unused_))], unused_.back());
  const int index = unused_.back();
  unused_.pop_back();
  return conditions_.book[index];
}

// No player chooses these moves, so they favour none. They keep off the edge, where a stone is
// little better than a pass.
SgfGame Openings::sample() {
  const Shape shape = conditions_.game.shape;
  const int size = shape.shorter_side();
  SgfGame opening{.shape = shape, .handicap = conditions_.match.handicap};
  if (opening.handicap > 0) {
    for (const Move point : fixed_handicap(size, opening.handicap))
      opening.setup.push_back({Color::black, point});
  }
  Position position = replay(opening, rules_named(conditions_.game.rules));
  const int margin = size >= 9 ? 2 : size >= 5 ? 1 : 0;
  const int length = std::min(conditions_.match.opening_moves, shape.area() / 4);
  std::vector<Move> moves;
  while (position.move_count() < length) {
    position.legal_moves(moves);
    std::erase_if(moves, [&](Move move) {
      return move.is_pass() || std::min(move.x(), move.y()) < margin ||
             move.x() >= shape.width - margin || move.y() >= shape.height - margin;
    });
    if (moves.empty()) break;
    const Move move = moves[random_.below(std::ssize(moves))];
    const Color player = position.to_move();
    position.play(move);
    if (position.is_over()) break;
    opening.moves.push_back({{player, move}});
  }
  return opening;
}

}  // namespace keima
