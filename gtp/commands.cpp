#include "gtp/commands.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/build_info.h"
#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"

namespace keima {
namespace {

using Arguments = std::span<const std::string>;

struct Command {
  std::string_view name;
  int min_arguments;
  int max_arguments;
  std::string (*run)(Engine&, Arguments);
};

std::span<const Command> commands();

const Command* find_command(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  return found == commands().end() ? nullptr : &*found;
}

Color parse_color(const std::string& word) {
  const std::string color = lower_case(word);
  if (color == "b" || color == "black") return Color::black;
  if (color == "w" || color == "white") return Color::white;
  throw Error("syntax error: '{}' is no colour", word);
}

template <typename Number>
Number parse_argument(const std::string& word) {
  const std::optional<Number> number = parse_number<Number>(word);
  if (!number) throw Error("syntax error: '{}' is no number of the right kind", word);
  return *number;
}

std::string known_command(Engine& /*engine*/, Arguments arguments) {
  return find_command(arguments[0]) != nullptr ? "true" : "false";
}

std::string list_commands(Engine& /*engine*/, Arguments /*arguments*/) {
  std::vector<std::string_view> names;
  for (const Command& command : commands()) names.push_back(command.name);
  return fmt::format("{}", fmt::join(names, "\n"));
}

std::string boardsize(Engine& engine, Arguments arguments) {
  const Shape shape{parse_argument<int>(arguments.front()), parse_argument<int>(arguments.back())};
  if (!shape.is_supported()) throw Error("unacceptable size");
  engine.new_game(shape);
  return "";
}

std::string clear_board(Engine& engine, Arguments /*arguments*/) {
  engine.new_game(engine.position().shape());
  return "";
}

std::string komi(Engine& engine, Arguments arguments) {
  const auto value = parse_argument<float>(arguments[0]);
  if (!(std::abs(value) <= kMaxKomi)) throw Error("komi must be from -{0} to {0}", kMaxKomi);
  engine.set_komi(value);
  return "";
}

std::string play(Engine& engine, Arguments arguments) {
  const Color player = parse_color(arguments[0]);
  const std::optional<Move> move = parse_vertex(arguments[1], engine.position().shape());
  if (!move && !parse_vertex(arguments[1], {kMaxSize, kMaxSize})) {
    throw Error("syntax error: '{}' is no vertex", arguments[1]);
  }
  if (!move || !engine.play({player, *move})) throw Error("illegal move");
  return "";
}

std::string genmove(Engine& engine, Arguments arguments) {
  return vertex_text(engine.generate_move(parse_color(arguments[0])), engine.position().shape());
}

std::string undo(Engine& engine, Arguments /*arguments*/) {
  if (!engine.undo()) throw Error("cannot undo");
  return "";
}

std::string showboard(Engine& engine, Arguments /*arguments*/) {
  const Position& position = engine.position();
  return fmt::format("\n{}\n{} to move, komi {}", board_text(position.board()),
                     position.to_move() == Color::black ? "Black (X)" : "White (O)",
                     position.komi());
}

std::string final_score(Engine& engine, Arguments /*arguments*/) {
  return result_text(engine.final_score());
}

std::span<const Command> commands() {
  static constexpr Command kCommands[] = {
      {"protocol_version", 0, 0, [](Engine&, Arguments) -> std::string { return "2"; }},
      {"name", 0, 0, [](Engine&, Arguments) -> std::string { return "Keima"; }},
      {"version", 0, 0, [](Engine&, Arguments) -> std::string { return version(); }},
      {"known_command", 1, 1, known_command},
      {"list_commands", 0, 0, list_commands},
      {"quit", 0, 0, [](Engine&, Arguments) -> std::string { return ""; }},
      {"boardsize", 1, 2, boardsize},
      {"clear_board", 0, 0, clear_board},
      {"komi", 1, 1, komi},
      {"play", 2, 2, play},
      {"genmove", 1, 1, genmove},
      {"undo", 0, 0, undo},
      {"showboard", 0, 0, showboard},
      {"final_score", 0, 0, final_score},
  };
  return kCommands;
}

}  // namespace

std::string run_gtp_command(Engine& engine, std::string_view name, Arguments arguments) {
  const Command* command = find_command(name);
  if (command == nullptr) throw Error("unknown command");
  if (arguments.size() < command->min_arguments || arguments.size() > command->max_arguments) {
    throw Error("syntax error: wrong number of arguments for {}", name);
  }
  return command->run(engine, arguments);
}

}  // namespace keima
