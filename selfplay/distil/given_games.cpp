#include "selfplay/distil/given_games.h"

#include <algorithm>
#include <utility>

#include "core/rules_text.h"

namespace keima {
namespace {

class Replay final : public LabelledGame {
 public:
  Replay(GameRecord blank, const GivenGame& game)
      : record_(with_game(std::move(blank), game)), position_(start_position(record_)) {}

  bool is_over() const override { return is_over_; }
  const Position& question() const override { return position_; }
  bool asks_teacher() const override { return true; }

  void take_label(Label label) override {
    const size_t move = record_.labels.size();
    label.view = {
        .move = static_cast<uint32_t>(move), .komi = record_.komi, .to_move = position_.to_move()};
    record_.score = static_cast<float>(sign(position_.to_move())) * label.value.score;
    record_.labels.push_back(std::move(label));
    is_over_ = move == record_.moves.size();
    if (is_over_) return;
    position_.play(record_.moves[move].turn.move);
    if (move + 1 < record_.moves.size()) {
      position_.set_to_move(record_.moves[move + 1].turn.player);
    } else {
      is_over_ = position_.is_over();
    }
  }

  GameRecord record() const override { return is_over_ ? record_ : GameRecord(); }

 private:
  static GameRecord with_game(GameRecord record, const GivenGame& game) {
    record.id = game.id;
    record.shape = game.shape;
    record.rules = game.rules;
    record.komi = game.komi;
    record.setup = game.setup;
    for (const Turn turn : game.moves) record.moves.push_back(unsearched_move(turn));
    return record;
  }

  GameRecord record_;
  Position position_;
  bool is_over_ = false;
};

class GivenGames final : public GameSupply {
 public:
  explicit GivenGames(std::vector<GivenGame> games) {
    // Ids are hashes, so in their order any first part is a fair sample of the set.
    std::ranges::sort(games, std::greater(), &GivenGame::id);
    games_ = std::move(games);
  }

  std::optional<Shape> next_shape() override {
    return games_.empty() ? std::nullopt : std::optional(games_.back().shape);
  }

  LabelledGames take(Shape shape, int most, const GameRecord& blank) override {
    LabelledGames taken;
    for (auto game = games_.end(); game != games_.begin() && std::ssize(taken) < most;) {
      if ((--game)->shape != shape) continue;
      taken.push_back(std::make_unique<Replay>(blank, *game));
      game = games_.erase(game);
    }
    return taken;
  }

 private:
  std::vector<GivenGame> games_;
};

}  // namespace

std::optional<GivenGame> given_game(const GameRecord& game) {
  if (game.moves.empty() || parse_rules(game.rules).variant != nullptr) return std::nullopt;
  GivenGame given{game.id, game.shape, game.rules, game.komi, game.setup, {}};
  for (const MoveRecord& move : game.moves) given.moves.push_back(move.turn);
  return given;
}

std::optional<GivenGame> given_game(const SgfGame& game) {
  const Rules rules = rules_of(game);
  if (game.coupons.in_use() || rules.variant != nullptr) return std::nullopt;
  GivenGame given{symmetric_key(game), game.shape, rules_text(rules), game.komi, {}, {}};
  for_each_legal_move(game, [&](const Position& position, size_t move) {
    if (move != given.moves.size() || (move > 0 && !game.moves[move].edits.empty())) return;
    given.moves.push_back(game.moves[move].turn);
    if (move > 0) return;
    const Board& board = position.board();
    board.for_each_point([&](Move point, Cell cell) {
      if (board.has_stone(cell)) given.setup.push_back({board.at(cell), point});
    });
  });
  return given.moves.empty() ? std::nullopt : std::optional(given);
}

std::unique_ptr<GameSupply> relabel(std::vector<GivenGame> games) {
  return std::make_unique<GivenGames>(std::move(games));
}

}  // namespace keima
