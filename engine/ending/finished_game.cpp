#include "engine/ending/finished_game.h"

#include <algorithm>

#include "core/scoring.h"
#include "core/seki.h"
#include "engine/ending/sensible_moves.h"
#include "search/driver.h"
#include "search/objective.h"

namespace keima {
namespace {

constexpr int kMostPointsPerStone = 8;
constexpr float kSurelyAlive = 0.8F;
constexpr float kHeldUnderAttack = 0.15F;
constexpr float kHeldInSearch = 0.5F;
constexpr int kChallengeVisits = 100;
constexpr int kChallengeMoves = 2;
// What a network that knows endings may expect to gain, when there is nothing to gain.
constexpr float kExpertsNoisePoints = 1.5F;

bool has_open_point(const Board& board, const Owners& owners) {
  bool is_open = false;
  board.for_each_point([&](Move, Cell cell) {
    if (board.has_stone(cell)) return;
    is_open |= can_fill_dame(board, owners, cell, Color::black) ||
               can_fill_dame(board, owners, cell, Color::white);
  });
  return is_open;
}

// Every border is closed, no living stone is in atari, and territory stays so under attack.
bool is_quiet(const Board& board, const DeadStoneEstimate& estimate) {
  const Owners owners = area_owners(board, estimate.dead);
  const Groups groups = survey_groups(board, owners);
  bool quiet = !has_open_point(board, owners);
  board.for_each_point([&](Move move, Cell cell) {
    const Color owner = owners[cell];
    if (owner == Color::empty) {
      // Outside a seki, a neutral point can be filled after some preparation.
      for (const Cell beside : board.neighbours(cell))
        quiet &= !board.has_stone(beside) || groups.in_seki[beside];
    } else if (owner == board.at(cell)) {
      quiet &= board.liberties(cell) > 1;
    } else {
      const std::vector<float>& attacked = estimate.ownership[static_cast<int>(opponent(owner))];
      quiet &=
          static_cast<float>(sign(owner)) * attacked[board.shape().index(move)] > kHeldUnderAttack;
    }
  });
  return quiet;
}

// Whether the search's `ownership` for that player doubts a stone that the count gives to the
// other. A small network takes a seki for a fight, so it has no say there.
bool is_in_doubt(const Board& board, const DeadStoneEstimate& estimate, Color player,
                 std::span<const float> ownership) {
  const Owners owners = area_owners(board, estimate.dead);
  const Groups groups = survey_groups(board, owners);
  bool in_doubt = false;
  board.for_each_point([&](Move move, Cell cell) {
    if (!board.has_stone(cell) || owners[cell] == player) return;
    if (groups.in_seki[cell] && owners[cell] == board.at(cell)) return;
    in_doubt |= ownership[board.shape().index(move)] > -kHeldInSearch;
  });
  return in_doubt;
}

// Whether the side to move would put itself in atari, and take nothing, on a point that the count
// gives to nobody. On a quiet board, such a point is a liberty of a seki.
bool spoils_seki(const Position& position, const Owners& owners, Move move) {
  if (!move.is_point()) return false;
  const Board& board = position.board();
  const Cell cell = board.cell(move);
  return owners[cell] == Color::empty && board.liberties_after(cell, position.to_move()) == 1 &&
         !board.is_last_liberty(cell, opponent(position.to_move()));
}

// Plays a try and its answer. A small network takes a seki for a fight, and a short search may have
// no answer to such a try at all. So the try is captured, and such an answer is left out.
void play_challenge(Position& trial, const Owners& owners, std::span<const Move> line) {
  const bool is_captured = spoils_seki(trial, owners, line[0]);
  trial.play(line[0]);
  const Board& board = trial.board();
  if (is_captured) {
    const CellSet chain = CellSet::only(board.cell(line[0]))
                              .flooded(board.stones(opponent(trial.to_move())), board.stride());
    trial.play(board.move((chain.around(board.stride()) & board.empty_points()).first()));
  } else if (line.size() > 1 && !spoils_seki(trial, owners, line[1])) {
    trial.play(line[1]);
  }
}

// Whether the best try of a short search, with the best answer, improves that player's count.
bool can_gain(const Position& position, const DeadStoneEstimate& estimate, Color player,
              Evaluator& evaluator, const SearchOptions& options,
              const std::function<bool()>& should_stop) {
  // By area a needless move costs nothing, and at an even komi the search fights for each point.
  const Rules area = {position.rules().ko, position.rules().suicide};
  Position trial(position.board(), area, 0, player);
  trial.set_rules(area, score(trial, estimate.dead));
  SearchOptions trusting = options;
  trusting.winning_pass = WinningPass::searched;
  Search search(trial, trusting);
  SearchPlan plan;
  plan.visits = kChallengeVisits;
  plan.ownership = OwnershipDetail::each_move;
  trial.legal_moves(plan.moves);
  std::erase(plan.moves, Move::pass());
  if (plan.moves.empty()) return false;
  search.start(std::move(plan));
  run_search(search, evaluator, {}, should_stop);

  const SearchReport report =
      make_report(search, {.view = player, .min_moves = 1, .line_length = kChallengeMoves});
  const MoveInfo& best = report.moves.front();
  if (best.visits == 0 || is_in_doubt(position.board(), estimate, player, best.ownership))
    return true;
  if (evaluator.capabilities(position.shape()).knows_endings)
    return best.value.score > kExpertsNoisePoints;
  play_challenge(trial, area_owners(position.board(), estimate.dead), best.line);
  return lead_of(player, trial, estimate_dead_stones(trial, evaluator, should_stop).dead) > 0;
}

}  // namespace

FinalCount count_of(const Position& position, std::span<const Move> dead,
                    const SearchOptions& options) {
  const Value value = Value::of_result(score(position, dead));
  return {value, utility(value, position.shape(), options), ownership_of(position.board(), dead)};
}

bool may_be_finished(const Position& position, std::span<const float> ownership) {
  if (position.is_over()) return true;
  const Board& board = position.board();
  const int stones = board.stone_count(Color::black) + board.stone_count(Color::white);
  if (position.variant() != nullptr || stones * kMostPointsPerStone < board.shape().area())
    return false;
  if (!position.rules().removes_dead_stones && has_open_point(board, area_owners(board)))
    return false;
  const auto is_living = [&](Cell stone) {
    const float black = ownership[board.shape().index(board.move(stone))];
    return static_cast<float>(sign(board.at(stone))) * black > kSurelyAlive;
  };
  // Play goes on for certain if an empty region borders living stones of both colours, or one in
  // atari.
  bool is_open = false;
  CellMap<bool> is_seen(board, false);
  std::vector<Cell> region;
  board.for_each_point([&](Move, Cell first) {
    if (board.has_stone(first) || std::exchange(is_seen[first], true)) return;
    std::array<bool, 2> borders_living = {};
    bool can_fill = false;
    region.assign(1, first);
    for (size_t next = 0; next < region.size(); ++next) {
      const Cell cell = region[next];
      can_fill = can_fill || board.liberties_after(cell, position.to_move()) > 1;
      for (const Cell beside : board.neighbours(cell)) {
        const Color there = board.at(beside);
        if (there == Color::empty && !std::exchange(is_seen[beside], true))
          region.push_back(beside);
        if (!board.has_stone(beside) || !is_living(beside)) continue;
        borders_living[static_cast<int>(there)] = true;
        is_open |= board.liberties(beside) == 1;
      }
    }
    is_open |= can_fill && borders_living[0] && borders_living[1];
  });
  return !is_open;
}

std::optional<FinalCount> final_count(const Position& position, Evaluator& evaluator,
                                      const SearchOptions& options,
                                      const std::function<bool()>& should_stop) {
  const bool removes_dead = position.rules().removes_dead_stones;
  if (position.is_over()) {
    if (!removes_dead || position.winner()) return count_of(position, {}, options);
    const DeadStoneEstimate estimate = estimate_dead_stones(position, evaluator, should_stop);
    if (should_stop()) return std::nullopt;
    return count_of(position, estimate.dead, options);
  }
  if (!is_nearly_over(position, quick_dead_stones(position, evaluator, [] { return true; })))
    return std::nullopt;
  const DeadStoneEstimate estimate = estimate_dead_stones(position, evaluator, should_stop);
  if (!is_quiet(position.board(), estimate) || (!removes_dead && !estimate.dead.empty()))
    return std::nullopt;
  for (const Color player : {Color::black, Color::white}) {
    if (can_gain(position, estimate, player, evaluator, options, should_stop) || should_stop())
      return std::nullopt;
  }
  return count_of(position, estimate.dead, options);
}

SearchReport counted_report(SearchReport report, const FinalCount& count, Color view) {
  const auto side = static_cast<float>(sign(view));
  MoveInfo& whole = report.position;
  whole.value = view == Color::black ? count.value : count.value.for_opponent();
  whole.utility = side * count.utility;
  whole.score_spread = 0;
  whole.ownership = count.ownership;
  for (float& owner : whole.ownership) owner *= side;

  MoveInfo pass = whole;
  pass.visits = std::max(whole.visits - 1, 1);
  pass.prior = std::max(report.policy.back(), 0.0F);
  pass.line = {Move::pass()};
  pass.line_visits = {pass.visits};
  report.moves = {std::move(pass)};
  return report;
}

std::optional<FinalCount> count_if_finished(Player& engine, const Position& position,
                                            const SearchCallbacks& callbacks) {
  const Color player = position.to_move();
  if (callbacks.bans.forbids(position.shape(), {player, Move::pass()}, 0)) return std::nullopt;
  std::vector<float> ownership = engine.evaluator().evaluate(position).ownership;
  for (float& owner : ownership) owner *= static_cast<float>(sign(player));
  if (!may_be_finished(position, ownership)) return std::nullopt;
  return final_count(position, engine.evaluator(), engine.settings().search, callbacks.should_stop);
}

SearchCallbacks counted_callbacks(SearchCallbacks callbacks,
                                  const std::optional<FinalCount>& count) {
  if (!count || !callbacks.on_report) return callbacks;
  callbacks.on_report = [count, view = callbacks.shape.view,
                         send = std::move(callbacks.on_report)](const SearchReport& report) {
    send(counted_report(report, *count, view));
  };
  return callbacks;
}

}  // namespace keima
