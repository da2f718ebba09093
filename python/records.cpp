// Self-play's records, and the training rows of those and of SGF games.

#include <cmath>

#include "api/given_settings.h"
#include "base/error.h"
#include "core/notation.h"
#include "net/features/codec.h"
#include "python/bindings.h"
#include "python/long_call.h"
#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "train/run/fixed_games.h"

namespace keima::python {
namespace {

// Compact arrays, which the package's Dataset expands. They are all of one game, so of one size.
py::dict row_arrays(const std::vector<TrainingRow>& rows) {
  const Shape shape = rows.front().shape;
  std::vector<uint32_t> planes;
  std::vector<float> globals;
  std::vector<uint16_t> policy;
  std::vector<float> value;
  std::vector<float> score;
  std::vector<int8_t> ownership;
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  for (const TrainingRow& row : rows) {
    append(planes, row.planes);
    append(globals, row.globals);
    append(policy, row.policy);
    append(value, row.value_target());
    score.push_back(row.value.score);
    append(ownership, row.ownership);
  }
  ownership.resize(rows.size() * shape.area());

  const py::ssize_t count = std::ssize(rows);
  using py::literals::operator""_a;
  return py::dict("planes"_a = to_array(
                      planes, {count, default_encoder().word_count(), shape.height, shape.width}),
                  "globals"_a = to_array(globals, {count, default_encoder().global_count()}),
                  "policy"_a = to_array(policy, {count, shape.area() + 1}),
                  "value"_a = to_array(value, {count, 3}), "score"_a = to_array(score, {count}),
                  "ownership"_a = to_array(ownership, {count, shape.height, shape.width}),
                  "has_score"_a = to_array(std::vector<uint8_t>(count, rows[0].has_score), {count}),
                  "has_ownership"_a =
                      to_array(std::vector<uint8_t>(count, !rows[0].ownership.empty()), {count}));
}

TargetOptions target_options(const std::vector<Assignment>& given) {
  TrainOptions train;
  Options options;
  train.declare(options);
  GivenSettings{.values = given}.apply(options);
  return train.targets;
}

py::tuple game_part(const std::vector<TrainingRow>& rows, double lot) {
  return py::make_tuple(rows.empty() ? py::object(py::none()) : row_arrays(rows), lot);
}

void read_rows(const Path& path, const std::vector<Assignment>& targets, const py::object& take) {
  const TargetOptions options = target_options(targets);
  LongCall call;
  call.run([&] {
    read_fixed_games(path, default_encoder(), options,
                     [&](const std::vector<TrainingRow>& rows, double lot) {
                       if (call.should_stop()) throw std::runtime_error("reading was stopped");
                       const py::gil_scoped_acquire gil;
                       take(game_part(rows, lot));
                     });
  });
}

std::vector<GameRecord> read_records(const Path& path) {
  std::vector<GameRecord> games;
  LongCall call;
  call.run([&] {
    ShardReader(path).read_new([&](const GameRecord& game) {
      if (call.should_stop()) throw std::runtime_error("reading was stopped");
      games.push_back(game);
    });
  });
  return games;
}

py::array_t<float> policy_targets(const GameRecord& game) {
  const int moves = game.shape.area() + 1;
  std::vector<float> targets(game.moves.size() * moves);
  for (size_t i = 0; i < game.moves.size(); ++i) {
    for (const auto& [move, share] : game.moves[i].target)
      targets[i * moves + game.shape.index(move)] = static_cast<float>(share) / TargetShare::kWhole;
  }
  return to_array(targets, {std::ssize(game.moves), moves});
}

py::array_t<float> winrates(const GameRecord& game) {
  std::vector<float> values;
  values.reserve(game.moves.size());
  for (const MoveRecord& move : game.moves)
    values.push_back(move.visits > 0 ? move.value.winrate() : NAN);
  return to_array(values, {std::ssize(values)});
}

}  // namespace

void bind_records(py::module_& module) {
  py::class_<GameRecord>(module, "Record", py::module_local())
      .def_readonly("id", &GameRecord::id)
      .def_readonly("score", &GameRecord::score)
      .def("game", [](const GameRecord& game) { return to_sgf(game); })
      .def("policies", &policy_targets)
      .def("winrates", &winrates)
      .def("ownership",
           [](const GameRecord& game) {
             return to_array(game.ownership, {game.shape.height, game.shape.width});
           })
      .def("frame", [](const GameRecord& game) { return py::bytes(to_frame(game)); });
  module.def("parse_record", [](const std::string& frame) { return from_frame(frame); });
  module.def("read_records", &read_records);
  module.def("read_rows", &read_rows);
  module.def("record_rows", [](const GameRecord& game, const std::vector<Assignment>& targets) {
    return game_part(encode_game(game, default_encoder(), target_options(targets)), lot_of(game));
  });
  module.def("game_rows", [](const SgfGame& game) {
    return game_part(encode_sgf_game(game, default_encoder(), false), lot_of(game));
  });
  module.attr("plane_count") = default_encoder().plane_count();
  module.attr("held_out_share") = kHeldOutShare;
}

}  // namespace keima::python
