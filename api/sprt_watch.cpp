#include "api/sprt_watch.h"

#include <array>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace keima {

std::optional<SprtOptions> SprtWatch::chosen(const CommandLine& line, const MatchOptions& match) {
  constexpr double kMaxElo = 1000;
  const std::optional<std::string> text = line.text("sprt");
  if (!text) return std::nullopt;
  const std::string_view both = *text;
  const size_t comma = both.find(',');
  const double elo0 = parse_number<double>(trim(both.substr(0, comma))).value_or(NAN);
  const double elo1 = parse_number<double>(trim(both.substr(comma + 1))).value_or(NAN);
  if (!(-kMaxElo <= elo0 && elo0 < elo1 && elo1 <= kMaxElo)) {
    throw UsageError("--sprt needs LOW,HIGH in Elo from -{0} to {0}, such as 0,20, not '{1}'",
                     kMaxElo, both);
  }
  return SprtOptions{elo0, elo1, match.sprt_alpha, match.sprt_beta};
}

bool SprtWatch::only_repeats() const { return repeats_in_a_row_ >= 20; }

bool SprtWatch::update(const MatchFolder& folder) {
  while (test_.verdict() == Sprt::Verdict::open && !only_repeats()) {
    const std::optional<GameResult> first =
        folder.find(pairing_.a->name, pairing_.b->name, rounds_ + 1);
    const std::optional<GameResult> second =
        folder.find(pairing_.b->name, pairing_.a->name, rounds_ + 1);
    if (!first || !second) return false;
    ++rounds_;
    // Engines that play a round again move for move have given no new evidence.
    const bool is_new =
        seen_.insert(mix(first->moves.value_or(0), second->moves.value_or(0))).second;
    repeats_in_a_row_ = is_new ? 0 : repeats_in_a_row_ + 1;
    if (is_new) test_.add_pair(first->black_points + 1 - second->black_points);
  }
  return true;
}

std::string SprtWatch::progress_text() const {
  return fmt::format("LLR {:.2f} ({:.2f}, {:.2f})", test_.log_likelihood_ratio(),
                     test_.lower_bound(), test_.upper_bound());
}

std::string SprtWatch::verdict_text() const {
  const std::string state =
      fmt::format("after {}, with {}", counted(test_.pairs(), "pair"), progress_text());
  if (only_repeats())
    return fmt::format("SPRT is undecided {}: the games repeat, so it needs more openings.", state);
  if (test_.verdict() == Sprt::Verdict::open) return fmt::format("SPRT is undecided {}.", state);
  const bool passed = test_.verdict() == Sprt::Verdict::elo1;
  const SprtOptions& options = test_.options();
  return fmt::format("SPRT {} {}: {} is {:+} Elo against {}, rather than {:+}.",
                     passed ? "passed" : "failed", state, pairing_.a->name,
                     passed ? options.elo1 : options.elo0, pairing_.b->name,
                     passed ? options.elo0 : options.elo1);
}

nlohmann::ordered_json SprtWatch::to_json() const {
  constexpr std::array kVerdicts = {"undecided", "failed", "passed"};
  return {{"result", kVerdicts[static_cast<int>(test_.verdict())]},
          {"elo0", test_.options().elo0},
          {"elo1", test_.options().elo1},
          {"alpha", test_.options().alpha},
          {"beta", test_.options().beta},
          {"llr", rounded(test_.log_likelihood_ratio(), 1e3)},
          {"lower", rounded(test_.lower_bound(), 1e3)},
          {"upper", rounded(test_.upper_bound(), 1e3)},
          {"pentanomial", test_.counts()}};
}

}  // namespace keima
