#include "train/data/training_row.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "net/graph/architecture.h"
#include "records/sgf/result.h"
#include "train/data/example.h"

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

// Calls `work` with a value of the type that stores the head's target, and with what 1 stands for.
template <typename Work>
void with_storage(const Head& head, const Work& work) {
  switch (head.layout()) {
    case HeadLayout::moves:
      return work(uint16_t{}, 1.0F);
    case HeadLayout::points:
      return work(int8_t{}, 1.0F / 64);
    case HeadLayout::vector:
      return work(float{}, 1.0F);
  }
}

void pack(const Head& head, std::span<const float> target, std::vector<std::byte>& bytes) {
  with_storage(head, [&](auto stored, float step) {
    const size_t start = bytes.size();
    bytes.resize(start + target.size() * sizeof(stored));
    for (size_t i = 0; i < target.size(); ++i) {
      stored = static_cast<decltype(stored)>(target[i] / step);
      std::memcpy(&bytes[start + i * sizeof(stored)], &stored, sizeof(stored));
    }
  });
}

// Calls `visit` with each head that the row knows, and leaves its target in `target` meanwhile.
template <typename Visit>
void unpack_each(const TrainingRow& row, std::vector<float>& target, const Visit& visit) {
  const std::span<const Head> heads = all_heads();
  const std::byte* bytes = row.targets.data();
  for (size_t index = 0; index < heads.size(); ++index) {
    if (!row.known[index]) continue;
    target.resize(heads[index].size(row.shape.area()));
    with_storage(heads[index], [&](auto stored, float step) {
      for (float& value : target) {
        std::memcpy(&stored, bytes, sizeof(stored));
        bytes += sizeof(stored);
        value = step * static_cast<float>(stored);
      }
    });
    visit(heads[index]);
  }
}

TrainingRow encode_row(const Example& example, const Encoder& encoder,
                       const TargetOptions& options) {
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
    row.known[index] = head.target(example, target);
    if (row.known[index]) pack(head, target, row.targets);
  }
  row.targets.shrink_to_fit();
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
template <typename Number>
void place_points(const Number* from, Shape shape, Number* to, int width, Number unit = 1) {
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) to[y * width + x] = unit * from[y * shape.width + x];
  }
}

// From a row's own board and units to those of the batch.
void place_target(const Head& head, std::span<const float> target, Shape shape, Shape board,
                  float* to) {
  switch (head.layout()) {
    case HeadLayout::moves: {
      const int total = std::transform_reduce(target.begin(), target.end(), 0, std::plus(),
                                              [](float share) { return static_cast<int>(share); });
      const float unit = 1 / static_cast<float>(total);
      place_points(target.data(), shape, to, board.width, unit);
      to[board.area()] = unit * target.back();
      break;
    }
    case HeadLayout::points:
      place_points(target.data(), shape, to, board.width);
      break;
    case HeadLayout::vector:
      for (const float value : target)
        *to++ = head.in_points ? value / score_unit(shape.area()) : value;
      break;
  }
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
  std::vector<float> each;
  std::vector<float> wanted;
  unpack_each(*this, each, [&](const Head& known_head) {
    if (&known_head == &head) wanted = each;
  });
  return wanted;
}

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
      const MoveRecord* next = reply_to(game.moves, move);
      const Example example = {
          .position = &position,
          .policy = game.moves[move].target,
          .reply = next != nullptr ? next->target : std::span<const TargetShare>(),
          .value = values[move],
          .game = &game,
          .move = move};
      rows.insert(rows.end(), count, encode_row(example, encoder, options));
    }
    position.play(turn.move);
  }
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
  std::vector<float> target;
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
    unpack_each(row, target, [&](const Head& head) {
      auto& [values, known] = batch.targets[head];
      values.resize(count * head.size(area));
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
