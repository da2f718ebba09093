#include "train/data/training_row.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <type_traits>

#include "base/error.h"
#include "base/parallel.h"
#include "base/random.h"
#include "net/graph/architecture.h"
#include "records/sgf/result.h"
#include "train/data/example.h"
#include "train/data/label_targets.h"

namespace keima {
namespace {

Value blend(const Value& from, const Value& to, double share) {
  const auto t = static_cast<float>(share);
  return {std::lerp(from.win, to.win, t), std::lerp(from.draw, to.draw, t),
          std::lerp(from.score, to.score, t)};
}

// For Black. A game's result is one noisy sample, which the searches after each move steady.
std::vector<Value> value_targets(const GameRecord& game, const TargetOptions& options) {
  const Value outcome = Value::of_result(game.score);
  std::vector<Value> targets(game.moves.size());
  Value later = outcome;
  for (size_t move = game.moves.size(); move-- > 0;) {
    later = blend(game.moves[move].value, later, options.td_lambda);
    targets[move] = blend(later, outcome, options.outcome_share);
  }
  return targets;
}

// The same for each point. On a large board, hundreds of rows share one final position, which a
// network would learn by heart.
std::vector<std::vector<float>> ownership_targets(const GameRecord& game,
                                                  const TargetOptions& options) {
  const auto lambda = static_cast<float>(options.td_lambda);
  const auto share = static_cast<float>(options.outcome_share);
  const std::vector<float> outcome(game.ownership.begin(), game.ownership.end());
  std::vector<std::vector<float>> targets(game.moves.size(), outcome);
  std::vector<float> later = outcome;
  for (size_t move = game.moves.size(); move-- > 0;) {
    const std::vector<int8_t>& searched = game.moves[move].ownership;
    for (size_t point = 0; point < searched.size(); ++point) {
      const float owner = static_cast<float>(searched[point]) / MoveRecord::kOwnershipSteps;
      later[point] = owner + lambda * (later[point] - owner);
    }
    for (size_t point = 0; point < later.size(); ++point)
      targets[move][point] = share * outcome[point] + (1 - share) * later[point];
  }
  return targets;
}

// Reads one head's target where it lies among a row's bytes.
template <typename Number>
struct PackedTarget {
  using Stored = Number;
  static constexpr float kStep = std::is_same_v<Stored, int8_t> ? 1.0F / 64 : 1;

  const std::byte* bytes = nullptr;

  Stored stored(size_t index) const {
    Stored number = 0;
    std::memcpy(&number, bytes + index * sizeof(number), sizeof(number));
    return number;
  }
  float operator[](size_t index) const { return kStep * static_cast<float>(stored(index)); }
};

using PackedMoves = PackedTarget<uint16_t>;
using PackedPoints = PackedTarget<int8_t>;
using PackedVector = PackedTarget<float>;

template <typename Packed>
void pack_as(std::span<const float> target, std::vector<std::byte>& bytes) {
  const size_t start = bytes.size();
  bytes.resize(start + target.size() * sizeof(typename Packed::Stored));
  std::byte* to = &bytes[start];
  for (size_t i = 0; i < target.size(); ++i) {
    const auto number = static_cast<typename Packed::Stored>(target[i] / Packed::kStep);
    std::memcpy(to + i * sizeof(number), &number, sizeof(number));
  }
}

void pack(const Head& head, std::span<const float> target, std::vector<std::byte>& bytes) {
  if (head.layout() == HeadLayout::moves) pack_as<PackedMoves>(target, bytes);
  if (head.layout() == HeadLayout::points) pack_as<PackedPoints>(target, bytes);
  if (head.layout() == HeadLayout::vector) pack_as<PackedVector>(target, bytes);
}

// Calls `visit` with each head that the row knows, and its PackedTarget.
template <typename Visit>
void for_each_target(const TrainingRow& row, const Visit& visit) {
  const std::span<const Head> heads = all_heads();
  const std::byte* bytes = row.targets.data();
  for (size_t index = 0; index < heads.size(); ++index) {
    if (!row.known[index]) continue;
    const Head& head = heads[index];
    const auto take = [&](auto target) {
      visit(head, target);
      bytes += head.size(row.shape.area()) * sizeof(target.stored(0));
    };
    if (head.layout() == HeadLayout::moves) take(PackedMoves{bytes});
    if (head.layout() == HeadLayout::points) take(PackedPoints{bytes});
    if (head.layout() == HeadLayout::vector) take(PackedVector{bytes});
  }
}

// `other_heads` names the other outputs of the example's label.
TrainingRow encode_row(const Example& example, const Encoder& encoder, const TargetOptions& options,
                       std::span<const std::string> other_heads = {}) {
  const Shape shape = example.position->shape();
  TrainingRow row = {.shape = shape,
                     .known = {},
                     .planes = std::vector<uint32_t>(encoder.word_count() * shape.area()),
                     .globals = std::vector<float>(encoder.global_count()),
                     .targets = {}};
  encoder.encode(*example.position, Symmetry(0, shape), row.planes, row.globals);
  const std::span<const Head> heads = all_heads();
  std::vector<float> target;
  for (size_t index = 0; index < heads.size(); ++index) {
    const Head& head = heads[index];
    if (!head.is_required && !options.extra_heads[head]) continue;
    target.assign(head.size(shape.area()), 0);
    const size_t other = std::ranges::find(other_heads, head.name) - other_heads.begin();
    row.known[index] = other < other_heads.size()
                           ? target_from_outputs(head, shape, *example.label, other, target)
                           : head.target(example, target);
    if (row.known[index]) pack(head, target, row.targets);
  }
  row.targets.shrink_to_fit();
  return row;
}

// A point of komi is a point of lead. A student learns that slowly from labels alone, since many
// of their unusual komis were chosen to make a position close.
void shift_komi(Random& random, Position& position, Example& example) {
  constexpr double kWideShare = 0.2;
  const double area = position.shape().area();
  const double spread = random.chance(kWideShare) ? area / 3 : std::sqrt(area) / 2;
  const auto komi = static_cast<float>(
      std::clamp(position.komi() + std::round(spread * random.normal()), -area, area));
  example.value.score -= komi - position.komi();
  example.has_value = komi == position.komi();
  position.set_rules(position.rules(), komi);
}

std::vector<TrainingRow> encode_labels(const GameRecord& game, const Encoder& encoder,
                                       const TargetOptions& options) {
  // Where dead stones are removed, a search hides from the network that a pass would end the game.
  // A lone evaluation does not, so the student must know both.
  constexpr double kResumedShare = 0.8;
  std::vector<TrainingRow> rows;
  Random random(mix(game.id));
  for_each_label(game, [&](Position position, const Label& label) {
    const bool is_black = position.to_move() == Color::black;
    Example example = {.position = &position,
                       .policy = {},
                       .reply = {},
                       .value = is_black ? label.value : label.value.for_opponent(),
                       .label = &label,
                       .move = static_cast<int>(label.view.move)};
    if (position.rules().removes_dead_stones && random.chance(kResumedShare)) position.resume();
    // Where a pass would end the game, the komi decides whether it is the best move or the worst.
    if (!position.pass_ends_game() && random.chance(options.komi_shift_share))
      shift_komi(random, position, example);
    rows.push_back(encode_row(example, encoder, options, game.other_heads));
  });
  return rows;
}

// The next move, if it is the opponent's.
template <typename Node>
const Node* reply_to(const std::vector<Node>& moves, size_t index) {
  const bool is_answered =
      index + 1 < moves.size() && moves[index + 1].turn.player != moves[index].turn.player;
  return is_answered ? &moves[index + 1] : nullptr;
}

std::vector<TargetShare> only_move(const SgfGame::Node* node) {
  if (node == nullptr) return {};
  return {{node->turn.move, 1}};
}

// Copies a row's points to the corner of a board that is `width` wide, times `unit`.
template <typename From, typename To>
void place_points(From from, Shape shape, To* to, int width, To unit = 1) {
  // One long line vectorises better than many short ones.
  const int lines = shape.width == width ? 1 : shape.height;
  const int length = shape.width == width ? shape.area() : shape.width;
  for (int y = 0; y < lines; ++y) {
    for (int x = 0; x < length; ++x) to[y * width + x] = unit * from[y * length + x];
  }
}

// These go from a row's own board and units to those of the batch.
void place_target(const Head& /*head*/, PackedMoves shares, Shape shape, Shape board, float* to) {
  int total = 0;
  for (int move = 0; move <= shape.area(); ++move) total += shares.stored(move);
  const float unit = 1 / static_cast<float>(total);
  place_points(shares, shape, to, board.width, unit);
  to[board.area()] = unit * shares[shape.area()];
}

void place_target(const Head& /*head*/, PackedPoints target, Shape shape, Shape board, float* to) {
  place_points(target, shape, to, board.width);
}

void place_target(const Head& head, PackedVector target, Shape shape, Shape /*board*/, float* to) {
  for (int i = 0; i < head.channels; ++i)
    to[i] = head.in_points ? target[i] / score_unit(shape.area()) : target[i];
}

// The pass, and points beyond the row's own board, stay where they are.
void append_symmetry(int number, Shape shape, Shape board, std::vector<int32_t>& symmetries) {
  symmetries.resize(symmetries.size() + board.area() + 1);
  const std::span sources = std::span(symmetries).last(board.area() + 1);
  std::iota(sources.begin(), sources.end(), 0);
  for_each_image(shape, Symmetry(number, shape, board.width), [&](int index, int image) {
    sources[image] = index / shape.width * board.width + index % shape.width;
  });
}

}  // namespace

std::vector<float> TrainingRow::target(const Head& head) const {
  std::vector<float> wanted;
  for_each_target(*this, [&](const Head& known_head, auto packed) {
    if (&known_head != &head) return;
    for (size_t i = 0; i < head.size(shape.area()); ++i) wanted.push_back(packed[i]);
  });
  return wanted;
}

int row_count(const GameRecord& game, int move) {
  return static_cast<int>(game.moves[move].weight + Random(mix(game.id, move)).uniform());
}

int row_count(const GameRecord& game) {
  if (!game.labels.empty()) return static_cast<int>(game.labels.size());
  int count = 0;
  for (int move = 0; move < game.moves.size(); ++move) count += row_count(game, move);
  return count;
}

std::vector<TrainingRow> encode_game(const GameRecord& game, const Encoder& encoder,
                                     const TargetOptions& options) {
  if (!game.labels.empty()) return encode_labels(game, encoder, options);
  const std::vector<Value> values = value_targets(game, options);
  const std::vector<std::vector<float>> ownership = ownership_targets(game, options);
  std::vector<TrainingRow> rows;
  Position position = start_position(game);
  for (int move = 0; move < game.moves.size(); ++move) {
    const Turn turn = game.moves[move].turn;
    position.set_to_move(turn.player);
    if (const int count = row_count(game, move); count > 0) {
      // The search hid from the network that a pass would end the game.
      if (position.rules().counts_territory()) position.resume();
      const MoveRecord* next = reply_to(game.moves, move);
      const Example example = {
          .position = &position,
          .policy = game.moves[move].target,
          .reply = next != nullptr ? next->target : std::span<const TargetShare>(),
          .value = values[move],
          .ownership = ownership[move],
          .game = &game,
          .move = move};
      rows.insert(rows.end(), count, encode_row(example, encoder, options));
    }
    position.play(turn.move);
  }
  return rows;
}

std::vector<std::vector<TrainingRow>> encode_games(std::span<const GameRecord> games,
                                                   const Encoder& encoder,
                                                   const TargetOptions& options, int threads) {
  std::vector<std::vector<TrainingRow>> rows(games.size());
  std::atomic<size_t> next = 0;
  run_parallel(std::max(1, std::min(threads, static_cast<int>(games.size()))),
               [&](int /*thread*/, const std::atomic<bool>& failed) {
                 for (size_t game = next++; game < games.size() && !failed; game = next++)
                   rows[game] = encode_game(games[game], encoder, options);
               });
  return rows;
}

std::vector<TrainingRow> encode_sgf_game(const SgfGame& game, const Encoder& encoder,
                                         const TargetOptions& options) {
  if (game.coupons.in_use()) throw Error("networks do not learn Coupon Go");
  const std::optional<SgfResult> stated = parse_result(game.result);
  const SgfResult result = stated.value_or(SgfResult());
  const Value value{result.black_points == 1 ? 1.0F : 0, result.black_points == 0.5 ? 1.0F : 0,
                    result.lead.value_or(0)};
  std::vector<TrainingRow> rows;
  for_each_legal_move(game, [&](const Position& position, size_t move) {
    const std::vector<TargetShare> policy = only_move(&game.moves[move]);
    const std::vector<TargetShare> reply = only_move(reply_to(game.moves, move));
    const Example example = {.position = &position,
                             .policy = policy,
                             .reply = reply,
                             .value = value,
                             // A loss on time says nothing of the board.
                             .has_value = stated && !result.forfeited,
                             .has_score = result.lead.has_value(),
                             .move = static_cast<int>(move)};
    rows.push_back(encode_row(example, encoder, options));
  });
  return rows;
}

void fill_batch(const std::vector<AugmentedRow>& rows, TrainingBatch& batch) {
  Shape board;
  for (const auto& [row, symmetry] : rows) {
    board = {std::max(board.width, row->shape.width), std::max(board.height, row->shape.height)};
  }
  const int count = static_cast<int>(rows.size());
  const int area = board.area();
  const size_t words = rows.empty() ? 0 : rows[0].row->planes.size() / rows[0].row->shape.area();
  InputRows& input = batch.input;
  input = {board.width, board.height, count, std::vector<uint32_t>(count * words * area), {}};
  batch.padded = false;
  for (const Head& head : all_heads()) {
    batch.targets[head].values.clear();
    batch.targets[head].known.assign(count, 0);
  }
  batch.symmetries.clear();
  batch.symmetry_of_row.clear();

  std::map<std::array<int, 3>, int> listed;
  for (int i = 0; i < count; ++i) {
    const TrainingRow& row = *rows[i].row;
    const auto [symmetry, is_new] = listed.try_emplace(
        {rows[i].symmetry, row.shape.width, row.shape.height}, static_cast<int>(listed.size()));
    if (is_new) append_symmetry(rows[i].symmetry, row.shape, board, batch.symmetries);
    batch.symmetry_of_row.push_back(symmetry->second);

    for (size_t word = 0; word < words; ++word) {
      place_points(&row.planes[word * row.shape.area()], row.shape,
                   &input.planes[(i * words + word) * area], board.width);
    }
    input.globals.insert(input.globals.end(), row.globals.begin(), row.globals.end());
    for_each_target(row, [&](const Head& head, auto target) {
      auto& [values, known] = batch.targets[head];
      if (values.empty()) values.resize(count * head.size(area));
      place_target(head, target, row.shape, board, &values[i * head.size(area)]);
      known[i] = 1;
    });
    batch.padded |= row.shape != board;
  }
  for (const Head& head : all_heads()) {
    std::vector<float>& known = batch.targets[head].known;
    if (std::ranges::count(known, 0) == 0) known.clear();
  }
}

}  // namespace keima
