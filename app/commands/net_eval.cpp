#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/files/problem_file.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "net/eval/network_evaluator.h"
#include "records/sgf/reader.h"
#include "search/softmax.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kMovesShown = 8;

struct Outputs {
  std::vector<Move> moves;    // The legal ones,
  std::vector<float> shares;  // and their probabilities.
  Value value;                // These two are for Black.
  std::vector<float> ownership;
};

struct NamedPosition {
  Path file;
  int game = 0;  // From 1 in a collection, and otherwise 0.
  Position position;
};

std::string place_of(const Path& file, int game) {
  return game == 0 ? file.string() : fmt::format("{}, game {}", file.string(), game);
}

Position position_in(SgfGame game, const std::string& place, const CommandLine& line) {
  try {
    if (const std::optional<int64_t> move = line.count("move")) {
      if (*move > std::ssize(game.moves) + 1)
        throw Error("it has {}, so there is no move {}", counted(std::ssize(game.moves), "move"),
                    *move);
      truncate(game, *move - 1);
    }
    const Rules rules = line.has("rules") ? rules_named(line.required("rules")) : rules_of(game);
    Position position = replay_as_recorded(game, rules, &game.warnings);
    for (const std::string& warning : game.warnings) spdlog::warn("{}: {}", place, warning);
    position.set_rules(
        rules, static_cast<float>(line.number("komi", position.komi(), -kMaxKomi, kMaxKomi)));
    return position;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
  }
}

Outputs outputs_for(const Position& position, Evaluator& evaluator, double playout_advantage) {
  const Evaluation evaluation = evaluator.evaluate(
      position, 0, static_cast<float>(sign(position.to_move()) * playout_advantage));
  const bool is_black = position.to_move() == Color::black;
  Outputs outputs{
      {}, {}, is_black ? evaluation.value : evaluation.value.for_opponent(), evaluation.ownership};
  for (float& owner : outputs.ownership) owner *= static_cast<float>(sign(position.to_move()));
  position.legal_moves(outputs.moves);
  for (const Move move : outputs.moves)
    outputs.shares.push_back(evaluation.policy[position.shape().index(move)]);
  softmax(outputs.shares);
  return outputs;
}

// A float's own digits, without those that widening it would add.
double shortest(float x) { return parse_number<double>(fmt::to_string(x)).value_or(x); }

Json as_json(const NamedPosition& named, const Outputs& outputs) {
  const Position& position = named.position;
  const Shape shape = position.shape();
  Json policy(shape.area() + 1, nullptr);
  for (size_t i = 0; i < outputs.moves.size(); ++i)
    policy[shape.index(outputs.moves[i])] = shortest(outputs.shares[i]);
  Json ownership = Json::array();
  for (const float owner : outputs.ownership) ownership.push_back(shortest(owner));
  Json json = {{"file", named.file.string()},
               {"size", {shape.width, shape.height}},
               {"to_move", position.to_move() == Color::black ? "black" : "white"},
               {"policy", policy},
               {"winrate", shortest(outputs.value.winrate())},
               {"score", shortest(outputs.value.score)},
               {"ownership", ownership}};
  if (named.game > 0) json["game"] = named.game;
  return json;
}

std::string likeliest_moves(Shape shape, const Outputs& outputs) {
  std::vector<float> left = outputs.shares;
  std::string text;
  for (size_t rank = 0; rank < std::min<size_t>(kMovesShown, left.size()); ++rank) {
    const auto best = std::ranges::max_element(left);
    text += fmt::format("{}{} {:.1f}%", rank > 0 ? ", " : "",
                        vertex_text(outputs.moves[best - left.begin()], shape), 100 * *best);
    *best = -1;
  }
  return text;
}

std::string ownership_map(Shape shape, const std::vector<float>& ownership) {
  std::string text;
  for (int y = 0; y < shape.height; ++y) {
    text += fmt::format("{:2}", shape.height - y);
    for (int x = 0; x < shape.width; ++x) {
      const int tenths =
          std::clamp(static_cast<int>(std::lround(10 * ownership[y * shape.width + x])), -9, 9);
      text += tenths == 0 ? "  ." : fmt::format("{:3}", tenths);
    }
    text += '\n';
  }
  return text;
}

std::string as_text(const NamedPosition& named, const Outputs& outputs) {
  const Position& position = named.position;
  return fmt::format(
      "{}: {} to move\n{}\nBlack's win rate {:.1f}%, lead {:.1f}\nPolicy: {}\nOwnership, from -9 "
      "(White) to 9 (Black):\n{}",
      one_line(place_of(named.file, named.game)),
      position.to_move() == Color::black ? "Black" : "White", board_text(position.board()),
      100 * outputs.value.winrate(), outputs.value.score,
      likeliest_moves(position.shape(), outputs),
      ownership_map(position.shape(), outputs.ownership));
}

void run_eval(const CommandLine& line) {
  const Settings settings(line.settings(), {"engine", "play.playout_advantage"});
  const EngineOptions engine = settings.engine.resolved();
  // A large network takes seconds to load, so the files' faults come first.
  std::vector<NamedPosition> positions;
  for (const std::string& file : line.operands()) {
    const std::vector<SgfGame> games = read_sgf(file);
    int number = 0;
    for (const SgfGame& game : games) {
      if (games.size() > 1) ++number;
      positions.push_back({file, number, position_in(game, place_of(file, number), line)});
    }
  }
  const Model model = without_training_heads(chosen_network(line));
  NetworkEvaluator evaluator(model, make_backend(model, engine), std::nullopt);
  for (const NamedPosition& named : positions) {
    const Outputs outputs = outputs_for(named.position, evaluator, settings.play.playout_advantage);
    line.has("json") ? print_json(as_json(named, outputs)) : print_line(as_text(named, outputs));
  }
}

}  // namespace

Command net_eval_command() {
  return {"net eval",
          "FILE...",
          "Show a network's raw output for the position of a game record",
          "It takes the end of each game's main line, with no search and no symmetry.\n\n"
          "  keima net eval game.sgf --move 40\n"
          "  keima net eval game.sgf --net kata1-b18c384nbt.bin.gz --precision fp32 --json\n",
          with_engine_flags({net_flag(),
                             move_flag(),
                             {"rules", "NAME", "", "Use these rules, not the file's"},
                             {"komi", "K", "", "Use this komi, not the file's"},
                             json_flag()}),
          run_eval};
}

}  // namespace keima
