#include "train/training_row.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "base/random.h"
#include "net/architecture.h"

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

TrainingRow encode_row(const GameRecord& game, const Position& position, const Value& black_value,
                       const Encoder& encoder, bool with_reply) {
  const Shape shape = game.shape;
  const Color player = position.to_move();
  const auto moves = std::span(game.moves).subspan(position.move_count());
  const bool has_reply =
      with_reply && moves.size() > 1 && moves[1].turn.player != player && !moves[1].target.empty();
  const int policies = has_reply ? 2 : 1;
  TrainingRow row = {.shape = shape,
                     .value = player == Color::black ? black_value : black_value.for_opponent(),
                     .planes = std::vector<uint32_t>(shape.area()),
                     .globals = std::vector<float>(encoder.global_count()),
                     .policy = std::vector<uint16_t>(policies * (shape.area() + 1)),
                     .ownership = game.ownership};
  encoder.encode(position, Symmetry(0, shape), row.planes, row.globals);
  for (int ply = 0; ply < policies; ++ply) {
    for (const TargetShare& entry : moves[ply].target)
      row.policy[ply * (shape.area() + 1) + shape.index(entry.move)] = entry.share;
  }
  for (int8_t& owner : row.ownership) owner = static_cast<int8_t>(owner * sign(player));
  return row;
}

// Copies a row's points to the corner of a board that is `width` wide, times `unit`.
template <typename From, typename To>
void place_points(const From* from, Shape shape, To* to, int width, To unit = 1) {
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x)
      to[y * width + x] = unit * static_cast<To>(from[y * shape.width + x]);
  }
}

// Both end with the pass.
void place_policy(std::span<const uint16_t> shares, Shape shape, Shape board, float* to) {
  const float unit = 1 / static_cast<float>(std::accumulate(shares.begin(), shares.end(), 0));
  place_points(shares.data(), shape, to, board.width, unit);
  to[board.area()] = unit * static_cast<float>(shares.back());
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

int row_count(const GameRecord& game, int move) {
  return static_cast<int>(game.moves[move].weight + Random(mix(game.id, move)).uniform());
}

int row_count(const GameRecord& game) {
  int count = 0;
  for (int move = 0; move < game.moves.size(); ++move) count += row_count(game, move);
  return count;
}

std::vector<TrainingRow> encode_game(const GameRecord& game, const Encoder& encoder,
                                     const TargetOptions& options) {
  const std::vector<Value> values = value_targets(game, options);
  std::vector<TrainingRow> rows;
  Position position = start_position(game);
  for (int move = 0; move < game.moves.size(); ++move) {
    const Turn turn = game.moves[move].turn;
    position.set_to_move(turn.player);
    if (const int count = row_count(game, move); count > 0) {
      rows.insert(rows.end(), count,
                  encode_row(game, position, values[move], encoder, options.with_reply));
    }
    position.play(turn.move);
  }
  return rows;
}

void fill_batch(const std::vector<AugmentedRow>& rows, TrainingBatch& batch) {
  Shape board;
  for (const auto& [row, symmetry] : rows) {
    board = {std::max(board.width, row->shape.width), std::max(board.height, row->shape.height)};
  }
  const int count = static_cast<int>(rows.size());
  const int area = board.area();
  InputRows& input = batch.input;
  input = {board.width, board.height, count, std::vector<uint32_t>(count * area), {}};
  batch.padded = false;
  batch.policy.assign(count * (area + 1), 0);
  batch.ownership.assign(count * area, 0);
  batch.reply.clear();
  batch.value.clear();
  batch.score.clear();
  batch.symmetries.clear();
  batch.symmetry_of_row.clear();

  std::map<std::array<int, 3>, int> listed;
  for (int i = 0; i < count; ++i) {
    const TrainingRow& row = *rows[i].row;
    const auto [symmetry, is_new] = listed.try_emplace(
        {rows[i].symmetry, row.shape.width, row.shape.height}, static_cast<int>(listed.size()));
    if (is_new) append_symmetry(rows[i].symmetry, row.shape, board, batch.symmetries);
    batch.symmetry_of_row.push_back(symmetry->second);

    place_points(row.planes.data(), row.shape, &input.planes[i * area], board.width);
    place_points(row.ownership.data(), row.shape, &batch.ownership[i * area], board.width);
    const size_t moves = row.shape.area() + 1;
    const std::span shares(row.policy);
    place_policy(shares.first(moves), row.shape, board, &batch.policy[i * (area + 1)]);
    if (shares.size() > moves) {
      batch.reply.resize(batch.policy.size());
      place_policy(shares.last(moves), row.shape, board, &batch.reply[i * (area + 1)]);
    }
    input.globals.insert(input.globals.end(), row.globals.begin(), row.globals.end());
    batch.value.insert(batch.value.end(), {row.value.win, row.value.draw, row.value.loss()});
    batch.score.push_back(row.value.score / score_unit(row.shape.area()));
    batch.padded |= row.shape != board;
  }
}

}  // namespace keima
