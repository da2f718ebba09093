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
#include "train/run/train_options.h"

namespace keima::python {
namespace {

// A target that is not known is zeros.
template <typename Number>
std::vector<Number> targets_of(const std::vector<TrainingRow>& rows, std::string_view name,
                               float scale = 1) {
  const Head& head = head_named(name);
  std::vector<Number> all;
  for (const TrainingRow& row : rows) {
    std::vector<float> target = row.target(head);
    target.resize(head.size(row.shape.area()));
    for (const float value : target) all.push_back(static_cast<Number>(scale * value));
  }
  return all;
}

// Compact arrays, which the package's Dataset expands. They are all of one game, so of one size.
py::dict row_arrays(const std::vector<TrainingRow>& rows) {
  const Shape shape = rows.front().shape;
  std::vector<uint32_t> planes;
  std::vector<float> globals;
  for (const TrainingRow& row : rows) {
    planes.insert(planes.end(), row.planes.begin(), row.planes.end());
    globals.insert(globals.end(), row.globals.begin(), row.globals.end());
  }

  const py::ssize_t count = std::ssize(rows);
  const auto is_known = [&](std::string_view name) {
    return to_array(std::vector<uint8_t>(count, !rows[0].target(head_named(name)).empty()),
                    {count});
  };
  using py::literals::operator""_a;
  return py::dict(
      "planes"_a =
          to_array(planes, {count, default_encoder().word_count(), shape.height, shape.width}),
      "globals"_a = to_array(globals, {count, default_encoder().global_count()}),
      "policy"_a = to_array(targets_of<uint16_t>(rows, "policy"), {count, shape.area() + 1}),
      "value"_a = to_array(targets_of<float>(rows, "value"), {count, 3}),
      "score"_a = to_array(targets_of<float>(rows, "score"), {count}),
      "ownership"_a = to_array(targets_of<int8_t>(rows, "ownership", Label::kOwnershipSteps),
                               {count, shape.height, shape.width}),
      "has_score"_a = is_known("score"), "has_ownership"_a = is_known("ownership"));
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
             std::vector<int8_t> owners = game.ownership;
             owners.resize(game.shape.area());  // A teacher's game has none.
             return to_array(owners, {game.shape.height, game.shape.width});
           })
      .def("frame", [](const GameRecord& game) { return py::bytes(to_frame(game)); });
  module.def("parse_record", [](const std::string& frame) { return from_frame(frame); });
  module.def("read_records", &read_records);
  module.def("read_rows", &read_rows);
  module.def("record_rows", [](const GameRecord& game, const std::vector<Assignment>& targets) {
    return game_part(encode_game(game, default_encoder(), target_options(targets)), lot_of(game));
  });
  module.def("game_rows", [](const SgfGame& game) {
    return game_part(encode_sgf_game(game, default_encoder(), {}), lot_of(game));
  });
  module.attr("plane_count") = default_encoder().plane_count();
  module.attr("ownership_steps") = Label::kOwnershipSteps;
  module.attr("held_out_share") = kHeldOutShare;
}

}  // namespace keima::python
