// Streaming analysis in the forms of Leela Zero and KataGo, and GoGui's pictures.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "engine/ending/dead_stones.h"
#include "engine/ending/finished_game.h"
#include "gtp/commands/commands.h"
#include "search/softmax.h"

namespace keima {
namespace {

enum class Dialect : uint8_t { leela, kata };

constexpr double kShortestInterval = 0.01;

struct AnalysisRequest {
  Color player = Color::black;
  SearchCallbacks callbacks = {};
  bool with_ownership = false;
  bool with_root = false;
  bool with_line_visits = false;
};

class RequestParser {
 public:
  RequestParser(Arguments arguments, const Position& position)
      : rest_(arguments), shape_(position.shape()) {
    request_.player = position.to_move();
  }

  AnalysisRequest parse() {
    while (!rest_.empty()) parse_option(take());
    request_.callbacks.shape.view = request_.player;
    if (request_.with_ownership)
      request_.callbacks.ownership = std::max(request_.callbacks.ownership, OwnershipDetail::root);
    return request_;
  }

 private:
  const std::string& take() {
    if (rest_.empty()) throw Error("syntax error: an option lacks its value");
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  void set_interval(const std::string& word) {
    const double centiseconds = parse_real(word);
    request_.callbacks.interval =
        centiseconds > 0 ? std::max(centiseconds / 100, kShortestInterval) : kNoLimit;
  }

  void parse_ban(bool allows) {
    const Color player = parse_color(take());
    std::vector<Move> moves;
    for (const auto part : std::views::split(take(), ',')) {
      const std::string word(part.begin(), part.end());
      if (word.empty() || lower_case(word) == "resign") continue;
      if (const std::optional<Move> move = parse_move(word, shape_)) moves.push_back(*move);
    }
    const int depth = parse_integer(take());
    MoveBans& bans = request_.callbacks.bans;
    allows ? bans.allow_only(shape_, player, moves, depth)
           : bans.avoid(shape_, player, moves, depth);
  }

  void parse_option(const std::string& word) {
    if (const std::optional<Color> color = color_named(word)) {
      request_.player = *color;
    } else if (parse_number<double>(word)) {
      set_interval(word);
    } else if (word == "interval") {
      set_interval(take());
    } else if (word == "minmoves") {
      request_.callbacks.shape.min_moves = parse_integer(take());
    } else if (word == "maxmoves") {
      request_.callbacks.shape.max_moves = std::max(parse_integer(take()), 1);
    } else if (word == "avoid" || word == "allow") {
      parse_ban(word == "allow");
    } else if (word == "ownership") {
      request_.with_ownership = parse_switch(take());
    } else if (word == "movesOwnership") {
      if (parse_switch(take())) request_.callbacks.ownership = OwnershipDetail::each_move;
    } else if (word == "rootInfo") {
      request_.with_root = parse_switch(take());
    } else if (word == "pvVisits") {
      request_.with_line_visits = parse_switch(take());
    } else if (word == "pvEdgeVisits" || word == "ownershipStdev" ||
               word == "movesOwnershipStdev") {
      parse_switch(take());
    } else {
      throw Error("syntax error: '{}' is no option of analysis", word);
    }
  }

  Arguments rest_;
  Shape shape_;
  AnalysisRequest request_;
};

float lower_bound(const MoveInfo& move_info) {
  return std::max(move_info.value.winrate() - move_info.margin(), 0.0F);
}

std::string leela_figures(const MoveInfo& move) {
  const auto whole = [](float share) {
    return std::lround(10'000 * std::clamp(share, 0.0F, 1.0F));
  };
  return fmt::format("visits {} winrate {} prior {} lcb {}", move.visits,
                     whole(move.value.winrate()), whole(move.prior), whole(lower_bound(move)));
}

std::string kata_figures(const MoveInfo& move_info) {
  return fmt::format(
      "visits {0} utility {1:.5f} winrate {2:.5f} scoreMean {3:.3f} scoreStdev {4:.3f} scoreLead "
      "{3:.3f} scoreSelfplay {3:.3f}",
      move_info.visits, move_info.utility, move_info.value.winrate(), move_info.value.score,
      move_info.score_spread);
}

std::string report_line(const SearchReport& report, const AnalysisRequest& request, Dialect dialect,
                        Shape shape) {
  std::vector<std::string> parts;
  for (const MoveInfo& move : report.moves) {
    const std::string figures =
        dialect == Dialect::leela
            ? leela_figures(move)
            : fmt::format("{} prior {:.6f} lcb {:.5f} utilityLcb {:.5f}", kata_figures(move),
                          move.prior, lower_bound(move), move.utility - 2 * move.margin());
    std::string part = fmt::format("info move {} {} order {} pv {}", vertex_text(move.move, shape),
                                   figures, parts.size(), vertices_text(move.line, shape));
    if (request.with_line_visits)
      part += fmt::format(" pvVisits {}", fmt::join(move.line_visits, " "));
    if (request.callbacks.ownership == OwnershipDetail::each_move) {
      part +=
          fmt::format(" movesOwnership {:.3f}",
                      fmt::join((move.ownership.empty() ? report.position : move).ownership, " "));
    }
    parts.push_back(std::move(part));
  }
  if (request.with_root) parts.push_back("rootInfo " + kata_figures(report.position));
  if (request.with_ownership)
    parts.push_back(fmt::format("ownership {:.3f}", fmt::join(report.position.ownership, " ")));
  return joined(parts);
}

// The request must outlive the callbacks.
SearchCallbacks streaming_callbacks(Session& session, const AnalysisRequest& request,
                                    Dialect dialect) {
  SearchCallbacks callbacks = request.callbacks;
  callbacks.on_report = [&session, &request, dialect](const SearchReport& report) {
    if (!report.moves.empty())
      session.stream(report_line(report, request, dialect, session.game.position().shape()));
  };
  session.open_stream();
  return callbacks;
}

template <Dialect Form>
std::string analyze(Session& session, Arguments arguments) {
  const AnalysisRequest request = RequestParser(arguments, session.game.position()).parse();
  SearchCallbacks callbacks = streaming_callbacks(session, request, Form);
  if (callbacks.interval == kNoLimit) callbacks.on_report = nullptr;
  callbacks.should_stop = [&] { return session.input.is_ready(); };
  session.pondered.reset();
  const Position position = session.game.position_for(request.player);
  // Naming the other player would take back the passes.
  const Position& counted = session.game.position().is_over() ? session.game.position() : position;
  session.engine.analyse(
      position,
      counted_callbacks(callbacks, count_if_finished(session.engine, counted, callbacks)));
  return "";
}

template <Dialect Form>
std::string genmove_analyze(Session& session, Arguments arguments) {
  const AnalysisRequest request = RequestParser(arguments, session.game.position()).parse();
  return "play " +
         generate_move(session, request.player, streaming_callbacks(session, request, Form));
}

std::string board_of_numbers(std::span<const float> values, Shape shape) {
  std::string text;
  for (int y = 0; y < shape.height; ++y)
    text += fmt::format("\n{:.2f}", fmt::join(values.subspan(y * shape.width, shape.width), " "));
  return text;
}

std::string show_ownership(Session& session, Arguments /*arguments*/) {
  const Position& position = session.game.position();
  if (const auto count = count_if_finished(session.engine, position, {}))
    return board_of_numbers(count->ownership, position.shape());
  // The estimate for a count assumes closed borders, and would give an open board to one player.
  const DeadStoneEstimate estimate = network_estimate(position, session.engine.evaluator());
  return board_of_numbers(estimate.ownership[static_cast<int>(position.to_move())],
                          position.shape());
}

std::string show_policy(Session& session, Arguments /*arguments*/) {
  const Position& position = session.game.position();
  std::vector<float> policy = session.engine.evaluator().evaluate(position).policy;
  for (int index = 0; index < policy.size(); ++index) {
    if (!position.is_legal(position.shape().move(index))) policy[index] = -1e9F;
  }
  softmax(policy);
  return board_of_numbers(policy, position.shape());
}

std::string gogui_commands(Session& /*session*/, Arguments /*arguments*/) {
  return "dboard/Ownership/keima-ownership\n"
         "sboard/Policy/keima-policy\n"
         "plist/Dead Stones/final_status_list dead\n"
         "plist/Stones in Seki/final_status_list seki\n"
         "string/Final Score/final_score\n"
         "varc/Best Move/reg_genmove %c";
}

constexpr GtpCommand kAnalysisCommands[] = {
    {"lz-analyze", 0, kAnyNumber, analyze<Dialect::leela>},
    {"kata-analyze", 0, kAnyNumber, analyze<Dialect::kata>},
    {"lz-genmove_analyze", 0, kAnyNumber, genmove_analyze<Dialect::leela>},
    {"kata-genmove_analyze", 0, kAnyNumber, genmove_analyze<Dialect::kata>},
    {"gogui-analyze_commands", 0, 0, gogui_commands},
    {"keima-ownership", 0, 0, show_ownership},
    {"keima-policy", 0, 0, show_policy},
};

}  // namespace

std::span<const GtpCommand> analysis_commands() { return kAnalysisCommands; }

}  // namespace keima
