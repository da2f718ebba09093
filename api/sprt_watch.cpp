#include "api/sprt_watch.h"

#include <array>

#include "base/random.h"
#include "base/text.h"

namespace keima {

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
