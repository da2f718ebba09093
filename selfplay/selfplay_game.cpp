#include "selfplay/selfplay_game.h"

#include <algorithm>
#include <cmath>

#include "core/scoring.h"

namespace keima {
namespace {

constexpr int kMovesToDecide = 3;
constexpr int kMinReducedVisits = 8;
constexpr float kSmallestShare = 1e-4F;

GameRecord new_record(const SelfplaySettings& settings, Random& random) {
  GameRecord record;
  record.id = random.next();
  record.shape = {settings.game.size, settings.game.size};
  record.rules = settings.game.rules;
  const double half_points = std::round(2 * settings.selfplay.komi_spread * random.normal());
  record.komi = static_cast<float>(settings.game.komi + half_points / 2);
  return record;
}

SearchOptions for_selfplay(SearchOptions options) {
  options.always_counts = true;
  options.visit_worth = kNoLimit;
  return options;
}

// Untrained players end their games at once and fill their own eyes, which teaches little.
std::vector<Move> worthwhile_moves(const Position& position) {
  const Board& board = position.board();
  std::vector<Move> moves;
  board.for_each_point([&](Move move, Cell cell) {
    if (board.at(cell) == Color::empty && !board.is_true_eye(cell, position.to_move())) {
      moves.push_back(move);
    }
  });
  const auto is_legal = [&](Move move) { return position.is_legal(move); };
  if (3 * position.move_count() >= position.shape().area() ||
      std::ranges::none_of(moves, is_legal)) {
    moves.push_back(Move::pass());
  }
  return moves;
}

std::vector<TargetShare> sparse_target(const SearchResult& result) {
  std::vector<TargetShare> target;
  for (const SearchResult::Candidate& candidate : result.candidates) {
    if (candidate.target < kSmallestShare) continue;
    const auto share = static_cast<uint16_t>(std::lround(candidate.target * TargetShare::kWhole));
    target.push_back({candidate.move, share});
  }
  return target;
}

}  // namespace

SelfplayGame::SelfplayGame(const SelfplaySettings& settings, uint64_t seed,
                           const NetworkSource& source, const GameSink& sink)
    : options_(settings.selfplay),
      source_(source),
      sink_(sink),
      random_(seed),
      record_(new_record(settings, random_)),
      search_(start_position(record_), for_selfplay(settings.search)) {
  start_search();
}

void SelfplayGame::start_search() {
  NamedNetwork network = source_();
  evaluator_ = std::move(network.evaluator);
  if (record_.networks.empty() || record_.networks.back() != network.name) {
    record_.networks.push_back(std::move(network.name));
  }
  const bool is_full = options_.full_share >= 1 || random_.chance(options_.full_share);
  const double decided_effort = is_decided() ? options_.decided_effort : 1;
  const double effort = std::min(decided_effort, is_full ? 1 : options_.fast_effort);
  weight_ = is_full ? static_cast<float>(decided_effort) : 0;

  const Position& position = search_.position();
  SearchPlan plan;
  plan.visits = std::max(static_cast<int>(effort * options_.visits),
                         std::min(options_.visits, kMinReducedVisits));
  plan.root = is_full ? options_.root : RootOptions{.temperature = options_.root.temperature};
  if (position.move_count() >= options_.temperature_moves) plan.root.temperature = 0;
  if (options_.skip_pointless_moves) plan.moves = worthwhile_moves(position);
  plan.seed = random_.next();
  search_.start(std::move(plan));
}

bool SelfplayGame::is_decided() const {
  if (record_.moves.size() < kMovesToDecide || options_.decided_winrate >= 1) return false;
  float black = 1;
  float white = 1;
  for (const MoveRecord& move : std::span(record_.moves).last(kMovesToDecide)) {
    black = std::min(black, move.value.winrate());
    white = std::min(white, 1 - move.value.winrate());
  }
  return std::max(black, white) > options_.decided_winrate;
}

bool SelfplayGame::play_move() {
  const SearchResult result = search_.result();
  const Position& position = search_.position();
  const Color player = position.to_move();
  record_.moves.push_back(
      {.turn = {player, result.move},
       .network = static_cast<uint16_t>(record_.networks.size() - 1),
       .visits = static_cast<uint32_t>(result.visits),
       .weight = weight_,
       .value = player == Color::black ? result.value : result.value.for_opponent(),
       .target = sparse_target(result)});
  // Workers that share a seed but not a network play different games, which need different ids.
  record_.id = mix(record_.id, result.move.bits());
  search_.play(result.move);

  if (position.is_over() ||
      position.move_count() >= options_.max_moves_per_point * position.shape().area()) {
    finish();
    return false;
  }
  start_search();
  return true;
}

void SelfplayGame::finish() {
  const Position& position = search_.position();
  record_.ending =
      position.is_over() && !position.has_no_result() ? Ending::passes : Ending::move_limit;
  record_.score = score(position);
  for (const float owner : ownership_of(position.board(), provably_dead(position)))
    record_.ownership.push_back(static_cast<int8_t>(owner));
  sink_(record_);
}

}  // namespace keima
