#include "gtp/game.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "core/rules_text.h"

namespace keima {

Game::Game(Shape shape, Rules rules, float komi)
    : record_{shape, komi}, position_(shape, rules, komi) {}

Position Game::position_for(Color player) const {
  Position turned = position_;
  turned.set_to_move(player);
  return turned;
}

SgfGame Game::record() const {
  SgfGame record = record_;
  record.rules = rules_text(position_.rules());
  record.states_komi = true;
  // Taking a move back names the player, who mostly needs no naming.
  if (!record.final_edits.empty()) return record;
  if (record.moves.empty() && record.final_player)
    record.first_player = std::exchange(record.final_player, {});
  if (!record.moves.empty() && record.final_player == opponent(record.moves.back().turn.player))
    record.final_player.reset();
  return record;
}

bool Game::is_empty() const {
  const Board& board = position_.board();
  return board.stone_count(Color::black) + board.stone_count(Color::white) == 0;
}

void Game::adopt(SgfGame record, Rules rules) {
  position_ = replay_as_recorded(record, rules);
  record_ = std::move(record);
}

void Game::clear(Shape shape) {
  adopt({.shape = shape, .komi = position_.komi(), .coupons = record_.coupons}, position_.rules());
}

void Game::load(SgfGame record) {
  if (!record.states_komi) record.komi = position_.komi();
  if (!record.coupons.in_use()) record.coupons = record_.coupons;
  const Rules rules = record.rules.empty() ? position_.rules() : parse_rules(record.rules);
  const bool changes_rules = rules != position_.rules();
  adopt(std::move(record), rules);
  if (changes_rules) spdlog::info("The rules are now the record's: {}", rules_text(rules));
}

void Game::set_rules(Rules rules, float komi) {
  if (record_.coupons.in_use() && rules != position_.rules())
    throw Error("Coupon Go is counted by Japanese rules; `keima-coupons none` ends it");
  SgfGame record = record_;
  record.komi = komi;
  adopt(std::move(record), rules);
}

void Game::set_coupons(const CouponRules& coupons) {
  const auto is_of_coupons = [](const SgfGame::Node& node) {
    return !node.turn.move.is_point() && !node.turn.move.is_pass();
  };
  if (coupons != record_.coupons && std::ranges::any_of(record_.moves, is_of_coupons))
    throw Error("coupons have been taken in this game; undo them, or clear the board");
  SgfGame record = record_;
  record.coupons = coupons;
  adopt(std::move(record), position_.rules());
}

bool Game::play(Turn turn, std::string comment) {
  Position turned = position_for(turn.player);
  const Legality legality = turned.legality(turn.move);
  if (legality != Legality::legal && legality != Legality::superko) return false;
  turned.play(turn.move);
  position_ = std::move(turned);
  record_.moves.push_back({turn, std::move(comment), {}, std::exchange(record_.final_edits, {})});
  record_.final_player.reset();
  record_.result.clear();
  return true;
}

bool Game::undo(int moves) {
  if (moves < 0 || moves > std::ssize(record_.moves)) return false;
  SgfGame record = record_;
  truncate(record, record.moves.size() - moves);
  adopt(std::move(record), position_.rules());
  return true;
}

void Game::set_handicap(std::span<const Move> stones) {
  SgfGame record{.shape = position_.shape(), .komi = position_.komi(), .coupons = record_.coupons};
  for (const Move stone : stones) record.setup.push_back({Color::black, stone});
  set_up_board(record.shape, record.setup);
  record.handicap = stones.size() >= 2 ? static_cast<int>(stones.size()) : 0;
  record.first_player = Color::white;
  adopt(std::move(record), position_.rules());
}

void Game::add_stones(const std::vector<Turn>& stones) {
  std::vector<Turn> all = stones;
  position_.board().for_each_point([&](Move move, Cell cell) {
    if (position_.board().has_stone(cell)) all.push_back({position_.board().at(cell), move});
  });
  set_up_board(position_.shape(), all);
  SgfGame record = record_;
  std::vector<Turn>& edits =
      record.moves.empty() && record.final_edits.empty() ? record.setup : record.final_edits;
  edits.insert(edits.end(), stones.begin(), stones.end());
  adopt(std::move(record), position_.rules());
}

void Game::set_to_move(Color player) {
  SgfGame record = record_;
  record.final_player.reset();
  (record.moves.empty() && record.final_edits.empty() ? record.first_player : record.final_player) =
      player;
  adopt(std::move(record), position_.rules());
}

}  // namespace keima
