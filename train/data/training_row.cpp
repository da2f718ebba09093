#include "train/data/training_row.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "net/graph/architecture.h"
#include "records/sgf/result.h"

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

// `reply` may be empty. The value and the ownership are for Black.
TrainingRow encode_row(const Position& position, const Encoder& encoder,
                       std::span<const TargetShare> policy, std::span<const TargetShare> reply,
                       const Value& value, const std::vector<int8_t>& ownership) {
  const Shape shape = position.shape();
  const Color player = position.to_move();
  const int moves = shape.area() + 1;
  TrainingRow row = {.shape = shape,
                     .value = player == Color::black ? value : value.for_opponent(),
                     .planes = std::vector<uint32_t>(encoder.word_count() * shape.area()),
                     .globals = std::vector<float>(encoder.global_count()),
                     .policy = std::vector<uint16_t>(reply.empty() ? moves : 2 * moves),
                     .ownership = ownership};
  encoder.encode(position, Symmetry(0, shape), row.planes, row.globals);
  for (const auto& [move, share] : policy) row.policy[shape.index(move)] = share;
  for (const auto& [move, share] : reply) row.policy[moves + shape.index(move)] = share;
  for (int8_t& owner : row.ownership) owner = static_cast<int8_t>(owner * sign(player));
  return row;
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
      const MoveRecord* next = options.with_reply ? reply_to(game.moves, move) : nullptr;
      const auto reply = next != nullptr ? next->target : std::span<const TargetShare>();
      rows.insert(rows.end(), count,
                  encode_row(position, encoder, game.moves[move].target, reply, values[move],
                             game.ownership));
    }
    position.play(turn.move);
  }
  return rows;
}

std::vector<TrainingRow> encode_sgf_game(const SgfGame& game, const Encoder& encoder,
                                         bool with_reply) {
  if (game.coupons.in_use()) throw Error("networks do not learn Coupon Go");
  const std::optional<SgfResult> stated = parse_result(game.result);
  const SgfResult result = stated.value_or(SgfResult());
  const Value value{result.black_points == 1 ? 1.0F : 0, result.black_points == 0.5 ? 1.0F : 0,
                    result.lead.value_or(0)};
  std::vector<TrainingRow> rows;
  for_each_legal_move(game, [&](const Position& position, size_t move) {
    const SgfGame::Node* reply = with_reply ? reply_to(game.moves, move) : nullptr;
    TrainingRow& row = rows.emplace_back(
        encode_row(position, encoder, only_move(&game.moves[move]), only_move(reply), value, {}));
    // A loss on time says nothing of the board.
    row.has_value = stated && !result.forfeited;
    row.has_score = result.lead.has_value();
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
  batch.policy.assign(count * (area + 1), 0);
  batch.ownership.assign(count * area, 0);
  batch.reply.clear();
  batch.value.clear();
  batch.score.clear();
  batch.known.clear();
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
    if (!row.ownership.empty())
      place_points(row.ownership.data(), row.shape, &batch.ownership[i * area], board.width);
    const size_t moves = row.shape.area() + 1;
    const std::span shares(row.policy);
    place_policy(shares.first(moves), row.shape, board, &batch.policy[i * (area + 1)]);
    if (shares.size() > moves) {
      batch.reply.resize(batch.policy.size());
      place_policy(shares.last(moves), row.shape, board, &batch.reply[i * (area + 1)]);
    }
    input.globals.insert(input.globals.end(), row.globals.begin(), row.globals.end());
    std::ranges::copy(row.value_target(), std::back_inserter(batch.value));
    batch.known.insert(batch.known.end(),
                       {row.has_score ? 1.0F : 0, row.ownership.empty() ? 0 : 1.0F});
    batch.score.push_back(row.value.score / score_unit(row.shape.area()));
    batch.padded |= row.shape != board;
  }
  if (std::ranges::count(batch.known, 0) == 0) batch.known.clear();
}

}  // namespace keima
