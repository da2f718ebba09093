#include "match/conditions.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "core/notation.h"

namespace keima {
namespace {

// The forms of SGF's OT property, and "25+5/600" for a number of stones that grows.
std::optional<TimeControl> parse_overtime(std::string_view text) {
  const size_t mark = text.find_first_of("x/");
  if (mark == std::string_view::npos) return std::nullopt;
  const bool is_canadian = text[mark] == '/';
  const size_t plus = is_canadian ? std::min(text.find('+'), mark) : mark;
  const int count = parse_number<int>(text.substr(0, plus)).value_or(0);
  const int added =
      plus < mark ? parse_number<int>(text.substr(plus, mark - plus)).value_or(-1) : 0;
  const double period = parse_number<double>(text.substr(mark + 1)).value_or(0);
  if (count < 1 || count > 1000 || added < 0 || added > 1000 || !(period > 0 && period < 1e9))
    return std::nullopt;
  return TimeControl{is_canadian ? TimeControl::Kind::canadian : TimeControl::Kind::byo_yomi, 0,
                     period, count, added};
}

bool are_coupons(std::string_view text) {
  try {
    parse_coupon_rules(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

TimeControl MatchOptions::time_control() const {
  if (!has_clock()) return {};
  if (overtime.empty())
    return {increment > 0 ? TimeControl::Kind::fischer : TimeControl::Kind::absolute, clock,
            increment};
  if (increment > 0) throw UsageError("a clock has an increment or overtime, but not both");
  TimeControl control = parse_overtime(overtime).value();
  control.main = clock == kNoLimit ? 0 : clock;
  return control;
}

void MatchOptions::note_clock(SgfGame& record) const {
  const TimeControl control = time_control();
  if (has_clock()) record.time_limit = fmt::to_string(control.main);
  if (control.count > 0) {
    const bool is_canadian = control.kind == TimeControl::Kind::canadian;
    record.overtime = overtime + (is_canadian ? " Canadian" : " byo-yomi");
  }
  if (increment > 0) record.overtime = fmt::format("{} fischer", increment);
}

void MatchOptions::declare(Options& options) {
  options.add("match.handicap", handicap, 0, 9,
              "Stones for Black, on the fixed points. Komi is then 0.5 unless set");
  options.add("match.opening_moves", opening_moves, 0, 1000,
              "Moves that are played for the players at the start of a game");
  options.add("match.clock", clock, 0.1, kNoLimit, "Each player's seconds for the whole game");
  options.add("match.increment", increment, 0, 86'400,
              "Seconds that the clock gains with each move");
  options.add_text(
      "match.overtime", overtime, "PERIODSxSECONDS, STONES/SECONDS, STONES+MORE/SECONDS or nothing",
      [](std::string_view text) { return text.empty() || parse_overtime(text).has_value(); },
      "Byo-yomi such as 5x30, or Canadian overtime such as 25/600, or 25+5/600 if progressive");
  options.add_text(
      "match.coupons", coupons, "TOP,SPACING, TOP,continuous, TOP,ancient or none", are_coupons,
      "Play Coupon Go, which is counted by Japanese rules. 4,0.5 is the stack 4, 3.5, … 0.5");
  options.add("match.reply_seconds", reply_seconds, 0.01, kNoLimit,
              "How long an outside engine may take over a command that is not on the clock");
  options.add("match.jobs", jobs, 0, 1024,
              "Games at once that cannot be batched. 0 is one for each thread, up to 8");
  options.add("match.batch_size", batch_size, 1, 8192,
              "Games in one batch. Each thread plays two batches of games");
  options.add("match.sprt_alpha", sprt_alpha, 1e-6, 0.49,
              "SPRT's chance of choosing the higher Elo when the lower is true");
  options.add("match.sprt_beta", sprt_beta, 1e-6, 0.49,
              "SPRT's chance of choosing the lower Elo when the higher is true");
}

Identity Conditions::identity() const {
  uint64_t book_key = 0;
  for (const SgfGame& opening : book) {
    book_key = mix(book_key, symmetric_key(opening));
    if (opening.coupons.in_use())
      book_key =
          mix(book_key,
              hash_text(fmt::format("{} {}", coupon_rules_text(opening.coupons), opening.komi)));
  }
  Identity identity = {
      {"size", size_text(game.shape)},
      {"rules", game.rules},
      {"komi", fmt::to_string(game.komi)},
      {"handicap", fmt::to_string(match.handicap)},
      {"openings", book.empty() ? fmt::format("{} sampled moves", match.opening_moves)
                                : fmt::format("book {:016x}", book_key)},
      {"clock", fmt::to_string(match.clock)},
      {"increment", fmt::to_string(match.increment)},
      {"seed", fmt::to_string(seed)}};
  if (!match.overtime.empty()) identity["clock"] += " then " + match.overtime;
  if (match.coupon_rules().in_use()) identity["coupons"] = coupon_rules_text(match.coupon_rules());
  return identity;
}

}  // namespace keima
