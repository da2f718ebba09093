// The commands that set up and change the position.

#include <spdlog/spdlog.h>

#include <cmath>

#include "base/error.h"
#include "base/os/replacing.h"
#include "base/text.h"
#include "core/handicap.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "gtp/commands/commands.h"
#include "records/seal.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"

namespace keima {
namespace {

Shape shape_of(const Session& session) { return session.game.position().shape(); }

std::vector<Turn> parse_turns(Arguments arguments, Shape shape) {
  if (arguments.size() % 2 != 0) throw Error("syntax error: each colour needs a vertex");
  std::vector<Turn> turns;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    const Color player = parse_color(arguments[i]);
    std::optional<Move> move = parse_coupon_move(arguments[i + 1]);
    if (!move) move = parse_move(arguments[i + 1], shape);
    if (!move) throw Error("illegal move");
    turns.push_back({player, *move});
  }
  return turns;
}

std::string boardsize(Session& session, Arguments arguments) {
  // Some clients write a rectangle as SGF does.
  const std::string& last = arguments.back();
  const Shape shape{parse_integer(arguments[0].substr(0, arguments[0].find(':'))),
                    parse_integer(last.substr(last.find(':') + 1))};
  if (!shape.is_supported()) throw Error("unacceptable size");
  session.game.clear(shape);
  session.start_new_game();
  return "";
}

std::string clear_board(Session& session, Arguments /*arguments*/) {
  session.game.clear(shape_of(session));
  session.start_new_game();
  return "";
}

std::string komi(Session& session, Arguments arguments) {
  const double value = parse_real(arguments[0]);
  if (std::abs(value) > kMaxKomi) throw Error("komi must be from -{0} to {0}", kMaxKomi);
  session.game.set_rules(session.game.position().rules(), static_cast<float>(value));
  return "";
}

std::string get_komi(Session& session, Arguments /*arguments*/) {
  return fmt::to_string(session.game.position().komi());
}

std::string play(Session& session, Arguments arguments) {
  const Turn turn = parse_turns(arguments, shape_of(session)).front();
  if (!session.game.play(turn)) throw Error("illegal move");
  return "";
}

std::string play_sequence(Session& session, Arguments arguments) {
  Game game = session.game;
  for (const Turn turn : parse_turns(arguments, shape_of(session))) {
    if (!game.play(turn)) throw Error("illegal move");
  }
  session.game = std::move(game);
  return "";
}

std::string undo(Session& session, Arguments arguments) {
  if (!session.game.undo(arguments.empty() ? 1 : parse_integer(arguments[0])))
    throw Error("cannot undo");
  return "";
}

std::string place_handicap(Session& session, const std::function<std::vector<Move>()>& choose,
                           const char* failure) {
  if (!session.game.is_empty()) throw Error("board not empty");
  try {
    const std::vector<Move> stones = choose();
    session.game.set_handicap(stones);
    return vertices_text(stones, shape_of(session));
  } catch (const Error& error) {
    throw Error("{}: {}", failure, error.what());
  }
}

std::string place_fixed_handicap(Session& session, Arguments arguments) {
  const int stones = parse_integer(arguments[0]);
  const Shape shape = shape_of(session);
  const auto choose = [&] {
    if (shape.width != shape.height) throw Error("a rectangle has no fixed points");
    return fixed_handicap(shape.width, stones);
  };
  return place_handicap(session, choose, "invalid number of stones");
}

std::string place_free_handicap(Session& session, Arguments arguments) {
  const int stones = parse_integer(arguments[0]);
  return place_handicap(
      session, [&] { return free_handicap(shape_of(session), stones); },
      "invalid number of stones");
}

std::string set_free_handicap(Session& session, Arguments arguments) {
  std::vector<Move> stones;
  for (const std::string& word : arguments)
    stones.push_back(parse_move(word, shape_of(session)).value_or(Move::pass()));
  place_handicap(session, [&] { return stones; }, "bad vertex list");
  return "";
}

std::string setup(Session& session, Arguments arguments) {
  session.game.add_stones(parse_turns(arguments, shape_of(session)));
  return "";
}

std::string set_position(Session& session, Arguments arguments) {
  Game game = session.game;
  game.clear(shape_of(session));
  game.add_stones(parse_turns(arguments, shape_of(session)));
  session.game = std::move(game);
  session.start_new_game();
  return "";
}

std::string setup_player(Session& session, Arguments arguments) {
  session.game.set_to_move(parse_color(arguments[0]));
  return "";
}

// GTP cannot quote, so a name with spaces comes as several words.
Path path_of(Arguments words) {
  const std::string text = joined(words);
  const bool is_quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// GTP has no way to name another game of a collection.
SgfGame first_game(const Path& path, const Rules& fallback) {
  std::optional<SgfGame> first;
  int games = 0;
  read_sgf_trees(path, [&](const SgfTree& tree) {
    if (++games > 1) return;
    first = read_main_line(tree);
    if (!has_unknown_rules(tree)) return;
    first->rules = rules_text(fallback);
    first->warnings.push_back(fmt::format("the rules are taken to be {}", first->rules));
  });
  if (games > 1)
    first->warnings.push_back(fmt::format("it holds {} games, and the first is loaded", games));
  return std::move(first).value();
}

std::string loadsgf(Session& session, Arguments arguments) {
  const std::optional<int> before =
      arguments.size() > 1 ? parse_number<int>(arguments.back()) : std::nullopt;
  const Path path = path_of(arguments.first(arguments.size() - (before ? 1 : 0)));
  if (before && *before < 0) throw Error("syntax error: a move number cannot be negative");
  if (session.loaded_rules != session.game.position().rules())
    session.own_rules = session.game.position().rules();
  try {
    // Reading a pipe or a terminal could take the protocol's own input.
    std::error_code absent;
    if (std::filesystem::is_other(path, absent))
      throw Error("{} is no ordinary file", path.string());
    SgfGame record = first_game(path, session.own_rules);
    // GTP asks for the last position here, and clients give a large number to get it.
    if (before > std::ssize(record.moves) + 1) {
      record.warnings.push_back(fmt::format("it has {}, so its last position is loaded",
                                            counted(std::ssize(record.moves), "move")));
    }
    if (before) truncate(record, std::max(*before, 1) - 1);
    for (const std::string& warning : record.warnings)
      spdlog::warn("{}: {}", path.string(), warning);
    try {
      session.game.load(std::move(record));
    } catch (const Error& error) {
      throw Error("{}: {}", path.string(), error.what());
    }
  } catch (const Error& error) {
    throw Error("cannot load file: {}", error.what());
  }
  session.loaded_rules = session.game.position().rules();
  session.start_new_game();
  return session.game.position().to_move() == Color::black ? "black" : "white";
}

std::string printsgf(Session& session, Arguments arguments) {
  std::string text = sgf_text(session.game.record());
  if (!arguments.empty() && arguments[0] != "-") {
    constexpr std::string_view kPurpose = "printsgf";
    const Path path = path_of(arguments);
    require_replaceable(path, session.force, "a game as printsgf left it", [&] {
      return holds_nothing_but(path, text) || read_sealed(path, kPurpose).is_whole;
    });
    write_file(path, sealed_text(to_tree(session.game.record()), kPurpose));
    return "";
  }
  // An empty line would end the reply.
  std::ranges::replace(text, '\r', ' ');
  for (size_t at = 0; (at = text.find("\n\n", at)) != std::string::npos;) text.erase(at, 1);
  return std::string(trim(text));
}

std::string showboard(Session& session, Arguments /*arguments*/) {
  const Position& position = session.game.position();
  return fmt::format("\n{}\n{} to move, komi {}, {} rules\nBlack has taken {}, and White {}",
                     board_text(position.board()),
                     position.to_move() == Color::black ? "Black (X)" : "White (O)",
                     position.komi(), rules_text(position.rules()),
                     position.prisoners_of(Color::black), position.prisoners_of(Color::white));
}

constexpr GtpCommand kBoardCommands[] = {
    {"boardsize", 1, 2, boardsize},
    {"rectangular_boardsize", 2, 2, boardsize},
    {"clear_board", 0, 0, clear_board},
    {"komi", 1, 1, komi},
    {"get_komi", 0, 0, get_komi},
    {"play", 2, 2, play},
    {"gogui-play_sequence", 0, kAnyNumber, play_sequence},
    {"undo", 0, 0, undo},
    {"gg-undo", 0, 1, undo},
    {"fixed_handicap", 1, 1, place_fixed_handicap},
    {"place_free_handicap", 1, 1, place_free_handicap},
    {"set_free_handicap", 1, kAnyNumber, set_free_handicap},
    {"set_position", 0, kAnyNumber, set_position},
    {"gogui-setup", 0, kAnyNumber, setup},
    {"gogui-setup_player", 1, 1, setup_player},
    {"loadsgf", 1, kAnyNumber, loadsgf},
    {"printsgf", 0, kAnyNumber, printsgf},
    {"showboard", 0, 0, showboard},
};

}  // namespace

std::span<const GtpCommand> board_commands() { return kBoardCommands; }

}  // namespace keima
