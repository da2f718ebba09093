#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "core/scoring.h"
#include "match/gtp_client.h"

namespace keima {
namespace {

const char* color_text(Color color) { return color == Color::black ? "B" : "W"; }

// GTP's clocks count whole seconds.
int64_t whole_seconds(double seconds) {
  return static_cast<int64_t>(std::clamp(seconds, 0.0, 1e9));
}

std::string excerpt(std::string_view reply) { return one_line(to_utf8(reply.substr(0, 60))); }

class OutsidePlayer final : public MatchPlayer {
 public:
  OutsidePlayer(const Competitor& player, const Conditions& conditions, ShouldStop should_stop)
      : conditions_(conditions), client_(player, std::move(should_stop)) {}

  void clear_board() {
    if (!known_) {
      const std::vector<std::string> names = split_words(ask("list_commands").text);
      known_.emplace(names.begin(), names.end());
    }
    const auto [width, height] = conditions_.game.shape;
    require(width == height ? fmt::format("boardsize {}", width)
                            : fmt::format("rectangular_boardsize {} {}", width, height));
    require("clear_board");
    has_bid_ = false;
    sealed_bid_.reset();
    // GTP has no command for rules, but KataGo's is widely copied.
    offer("kata-set-rules", rules_json(rules_named(conditions_.game.rules)));
    require(fmt::format("komi {}", conditions_.game.komi));
    if (conditions_.match.has_clock()) send_time_control(conditions_.match.time_control());
  }

  bool knows(const std::string& command) const { return known_->contains(command); }

  // Handicap stones go as moves, since an engine may give itself points for a declared handicap.
  void begin_game(const Referee& referee, uint64_t /*seed*/) override {
    clear_board();
    const SgfGame& record = referee.record();
    if (record.coupons.in_use()) {
      require(fmt::format("komi {}", record.komi));
      require("keima-coupons " + coupon_rules_text(record.coupons));
    }
    const auto has_edits = [](const SgfGame::Node& node) { return !node.edits.empty(); };
    if (!record.final_edits.empty() || std::ranges::any_of(record.moves, has_edits)) {
      // GTP cannot change a board in the middle of a game, so it gets the stones as they stand.
      const Board& board = referee.position().board();
      board.for_each_point([&](Move move, Cell cell) {
        if (board.has_stone(cell)) observe_opponent({board.at(cell), move});
      });
      return;
    }
    for (const Turn stone : record.setup) observe_opponent(stone);
    for (const SgfGame::Node& node : record.moves) observe_opponent(node.turn);
  }

  std::optional<Move> choose_move(const Referee& referee, const Clock& clock) override {
    const char* color = color_text(referee.position().to_move());
    double seconds = conditions_.match.reply_seconds;
    if (conditions_.match.has_clock()) {
      const bool counts_periods = clock.control().kind == TimeControl::Kind::byo_yomi;
      const int count =
          counts_periods && !knows_periods_ ? std::min(clock.count_left(), 1) : clock.count_left();
      offer("time_left",
            fmt::format("{} {} {}", color, whole_seconds(clock.seconds_left()), count));
      seconds = clock.longest_move() + kClockGraceSeconds;
    }
    const bool cleans_up = referee.is_playing_on() && known_->contains("kgs-genmove_cleanup");
    const std::string command =
        fmt::format("{} {}", cleans_up ? "kgs-genmove_cleanup" : "genmove", color);
    const GtpClient::Reply reply = client_.ask(command, seconds);
    if (reply.success && lower_case(reply.text) == "resign") return std::nullopt;
    const std::optional<Move> move = parse_any_move(reply.text, shape());
    if (!reply.success || !move) {
      throw EngineFault("answered '{}' with '{}', which is no move on this board", command,
                        excerpt(reply.text));
    }
    if (move->kind() == Move::Kind::bid) {
      has_bid_ = true;
      if (sealed_bid_) observe_opponent(*std::exchange(sealed_bid_, {}));
    }
    return move;
  }

  // A bid is secret until the engine has made its own.
  void observe_opponent(Turn turn) override {
    if (turn.move.kind() == Move::Kind::bid && !std::exchange(has_bid_, false)) {
      sealed_bid_ = turn;
      return;
    }
    require(fmt::format("play {} {}", color_text(turn.player), vertex_text(turn.move, shape())));
  }

  std::vector<Move> dead_stones(const Position& position) override {
    const std::optional<std::string> list = offer("final_status_list", "dead");
    if (!list) return provably_dead(position);
    std::vector<Move> dead;
    for (const std::string& word : split_words(*list)) {
      const std::optional<Move> stone = parse_vertex(word, shape());
      if (stone && !stone->is_pass()) dead.push_back(*stone);
    }
    return dead;
  }

 private:
  Shape shape() const { return conditions_.game.shape; }

  // Plain GTP knows only Canadian overtime, and one period of one stone is the safest likeness.
  void send_time_control(const TimeControl& control) {
    using Kind = TimeControl::Kind;
    if (control.kind == Kind::fischer &&
        offer("kata-time_settings", fmt::format("fischer {} {}", control.main, control.period)))
      return;
    const int64_t main = whole_seconds(control.main);
    const int64_t period = std::max<int64_t>(1, whole_seconds(control.period));
    if (control.count == 0) {
      offer("time_settings", fmt::format("{} 0 0", std::max<int64_t>(1, main)));
      return;
    }
    const bool is_canadian = control.kind == Kind::canadian;
    knows_periods_ =
        !is_canadian &&
        offer("kgs-time_settings", fmt::format("byoyomi {} {} {}", main, period, control.count));
    if (!knows_periods_)
      offer("time_settings",
            fmt::format("{} {} {}", main, period, is_canadian ? control.count : 1));
  }

  GtpClient::Reply ask(const std::string& command) {
    return client_.ask(command, conditions_.match.reply_seconds);
  }

  void require(const std::string& command) {
    const GtpClient::Reply reply = ask(command);
    if (!reply.success) throw EngineFault("refused '{}' ({})", command, excerpt(reply.text));
  }

  // Gives nothing if the engine lacks the command, or refuses it.
  std::optional<std::string> offer(const std::string& name, const std::string& arguments) {
    if (!known_->contains(name)) return std::nullopt;
    GtpClient::Reply reply = ask(name + " " + arguments);
    return reply.success ? std::optional(std::move(reply.text)) : std::nullopt;
  }

  const Conditions& conditions_;
  GtpClient client_;
  bool knows_periods_ = false;
  bool has_bid_ = false;
  std::optional<Turn> sealed_bid_;
  std::optional<std::set<std::string>> known_;
};

}  // namespace

std::unique_ptr<MatchPlayer> make_outside_player(const Competitor& player,
                                                 const Conditions& conditions,
                                                 MatchPlayer::ShouldStop should_stop) {
  return std::make_unique<OutsidePlayer>(player, conditions, std::move(should_stop));
}

void check_outside_engine(const Competitor& player, const Conditions& conditions) {
  try {
    OutsidePlayer engine(player, conditions, [] { return false; });
    engine.clear_board();
    if (conditions.has_coupons() && !engine.knows("keima-coupons"))
      throw EngineFault("does not play Coupon Go");
  } catch (const EngineFault& fault) {
    throw Error("no game can start, as {} {}", player.name, fault.what());
  }
}

}  // namespace keima
