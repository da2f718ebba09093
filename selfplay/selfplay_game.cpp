#include "selfplay/selfplay_game.h"

#include <algorithm>
#include <cmath>

#include "engine/ending/sensible_moves.h"
#include "selfplay/game_end.h"

namespace keima {
namespace {

constexpr int kMovesToDecide = 3;
constexpr int kMinReducedVisits = 8;
// Shares of the visits, for a decided position that is trained on, and for one that is not.
constexpr double kDecidedEffort = 0.5;
constexpr double kHurriedEffort = 0.1;
constexpr int kMinHurriedVisits = 3;
constexpr float kUsualSurprise = 0.7F;
constexpr float kMostSurpriseWeight = 4;
constexpr int kWeighings = 4;
constexpr float kSmallestShare = 1e-4F;

GameRecord new_record(const GameStart& start, Random& random) {
  GameRecord record;
  record.id = random.next();
  record.shape = start.shape;
  record.rules = start.rules;
  record.setup = start.handicap;
  for (const Turn turn : start.opening)
    record.moves.push_back({.turn = turn, .weight = 0, .value = {}, .target = {}});
  return record;
}

Position opening_position(const GameRecord& record, float komi) {
  Position position(set_up_board(record.shape, record.setup), rules_named(record.rules), komi,
                    record.setup.empty() ? Color::black : Color::white);
  for (const MoveRecord& move : record.moves) position.play(move.turn.move);
  return position;
}

Position last_position(const GameRecord& record) {
  Position position = start_position(record);
  for (const MoveRecord& move : record.moves) {
    position.set_to_move(move.turn.player);
    position.play(move.turn.move);
  }
  return position;
}

SearchOptions for_selfplay(SearchOptions options, const GameRecord& record) {
  options.always_counts = !rules_named(record.rules).counts_territory();
  options.linear_score = true;
  options.winning_pass = WinningPass::kept;
  options.visit_worth = kNoLimit;
  return options;
}

// Untrained players end their games at once and fill their own eyes, which teaches little.
std::vector<Move> worthwhile_moves(const Position& position) {
  const Board& board = position.board();
  std::vector<Move> moves;
  moves.reserve(position.shape().area() + 1);
  board.empty_points().for_each([&](Cell cell) {
    if (!board.is_true_eye(cell, position.to_move())) moves.push_back(board.move(cell));
  });
  const auto is_legal = [&](Move move) { return position.is_legal(move); };
  if (3 * position.move_count() >= position.shape().area() ||
      std::ranges::none_of(moves, is_legal)) {
    moves.push_back(Move::pass());
  }
  return moves;
}

// The divergence of the search's policy from the network's.
float surprise(const SearchResult& result, const Root& root) {
  float sum = 0;
  for (int move = 0; move < root.size(); ++move) {
    const float target = result.candidates[move].target;
    if (target >= kSmallestShare) sum += target * std::log(target / root.moves[move].prior);
  }
  return std::max(sum, 0.0F);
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

std::vector<int8_t> in_steps(const std::vector<float>& ownership) {
  std::vector<int8_t> steps(ownership.size());
  std::ranges::transform(ownership, steps.begin(), [](float owner) {
    return static_cast<int8_t>(std::nearbyint(owner * MoveRecord::kOwnershipSteps));
  });
  return steps;
}

}  // namespace

SelfplayGame::SelfplayGame(const SelfplaySettings& settings, uint64_t seed,
                           const NetworkSource& source, const GameSink& sink)
    : options_(settings.selfplay),
      source_(source),
      sink_(sink),
      random_(seed),
      start_(draw_start(settings, random_, source().run_rows)),
      record_(new_record(start_, random_)),
      search_(opening_position(record_, 0), for_selfplay(settings.search, record_)),
      weighings_left_(start_.is_unusual ? kWeighings : 0),
      fair_komi_(settings.game.komi) {
  set_up();
}

SelfplayGame::SelfplayGame(const SelfplaySettings& settings, GameRecord unfinished,
                           const NetworkSource& source, const GameSink& sink)
    : options_(settings.selfplay),
      source_(source),
      sink_(sink),
      random_(unfinished.id),
      record_(std::move(unfinished)),
      search_(last_position(record_), for_selfplay(settings.search, record_)),
      weighings_left_(0),
      fair_komi_(record_.komi) {
  record_.ownership.clear();
  start_search();
}

std::optional<GameRecord> SelfplayGame::unfinished() const {
  if (record_.moves.empty() || record_.moves.back().visits == 0) return std::nullopt;
  GameRecord record = record_;
  record.ownership.resize(record.shape.area());
  return record;
}

void SelfplayGame::set_up() {
  const double fair = fair_komi_.guess();
  record_.komi = weighings_left_ > 0 ? start_.nearest_komi(fair) : start_.komi(fair);
  search_.reset(opening_position(record_, record_.komi));
  start_search();
}

void SelfplayGame::start_search() {
  NamedNetwork network = source_();
  evaluator_ = std::move(network.evaluator);
  if (record_.networks.empty() || record_.networks.back() != network.name) {
    record_.networks.push_back(std::move(network.name));
  }
  if (weighings_left_ > 0) return search_.start({});

  const Position& position = search_.position();
  if (needs_play_out(position)) search_.reset(start_of_play_out(ended_.emplace(position)));
  if (ended_) {
    SearchPlan plan;
    plan.visits = std::min(options_.visits, kMinHurriedVisits);
    plan.moves = moves_to_play_out(position);
    return search_.start(std::move(plan));
  }
  SearchPlan plan = plan_effort(network.effort);
  if (position.move_count() >= options_.temperature_moves) {
    plan.root.temperature = 0;
    plan.root.choice_noise = options_.gumbel_late_noise;
  }
  if (options_.stores_ownership) plan.ownership = OwnershipDetail::root;
  if (options_.skip_pointless_moves) plan.moves = worthwhile_moves(position);
  plan.seed = random_.next();
  search_.start(std::move(plan));
}

// Also says whether the move is trained on.
SearchPlan SelfplayGame::plan_effort(double run_effort) {
  const bool is_full = options_.full_share >= 1 || random_.chance(options_.full_share);
  const bool saves_effort = options_.decided_effort < 1 && is_decided();
  const bool hurries = saves_effort && !random_.chance(options_.decided_effort);
  is_trained_on_ = is_full && !hurries;

  double effort = is_full ? 1 : options_.fast_effort;
  if (saves_effort) effort = std::min(effort, hurries ? kHurriedEffort : kDecidedEffort);
  SearchPlan plan;
  plan.visits =
      std::max(static_cast<int>(effort * run_effort * options_.visits),
               std::min(options_.visits, hurries ? kMinHurriedVisits : kMinReducedVisits));
  if (hurries) return plan;  // With no noise, since these moves settle the score.
  plan.root = is_full ? options_.root : RootOptions{.temperature = options_.root.temperature};
  plan.root.candidates =
      static_cast<int>(std::lround(plan.root.candidates * std::sqrt(run_effort)));
  return plan;
}

float SelfplayGame::weight_of(const SearchResult& result) const {
  if (!is_trained_on_) return 0;
  const auto share = static_cast<float>(options_.surprise_share);
  return std::min(1 - share + share * surprise(result, *search_.root()) / kUsualSurprise,
                  kMostSurpriseWeight);
}

bool SelfplayGame::is_decided() const {
  if (record_.moves.size() < kMovesToDecide || options_.decided_winrate >= 1) return false;
  float black = 1;
  float white = 1;
  for (const MoveRecord& move : std::span(record_.moves).last(kMovesToDecide)) {
    if (move.visits == 0) return false;
    black = std::min(black, move.value.winrate());
    white = std::min(white, 1 - move.value.winrate());
  }
  return std::max(black, white) > options_.decided_winrate;
}

bool SelfplayGame::play_move() {
  const SearchResult result = search_.result();
  const Position& position = search_.position();
  const Color player = position.to_move();
  if (weighings_left_ > 0) {
    --weighings_left_;
    fair_komi_.weigh(record_.komi, static_cast<float>(sign(player)) * result.value.score);
    set_up();
    return true;
  }
  if (ended_) return play_out(result.move);
  record_.moves.push_back(
      {.turn = {player, result.move},
       .network = static_cast<uint16_t>(record_.networks.size() - 1),
       .visits = static_cast<uint32_t>(result.visits),
       .weight = weight_of(result),
       .value = player == Color::black ? result.value : result.value.for_opponent(),
       .target = sparse_target(result),
       .ownership = in_steps(search_.ownership().mean())});
  // Workers that share a seed but not a network play different games, which need different ids.
  record_.id = mix(record_.id, result.move.bits());
  search_.play(result.move);

  if (!needs_play_out(position) && (position.is_over() || is_at_limit())) {
    count_game(position, record_);
    sink_(record_);
    return false;
  }
  start_search();
  return true;
}

bool SelfplayGame::play_out(Move move) {
  search_.play(move);
  if (search_.position().is_over() || is_at_limit()) {
    count_after_play_out(*ended_, search_.position().board(), record_);
    sink_(record_);
    return false;
  }
  start_search();
  return true;
}

// A play-out has as many moves again.
bool SelfplayGame::is_at_limit() const {
  const Position& position = search_.position();
  return position.move_count() - (ended_ ? ended_->move_count() : 0) >=
         options_.max_moves_per_point * position.shape().area();
}

}  // namespace keima
