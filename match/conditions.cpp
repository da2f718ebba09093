#include "match/conditions.h"

#include <fmt/format.h>

#include "base/random.h"

namespace keima {

void MatchOptions::declare(Options& options) {
  options.add("match.handicap", handicap, 0, 9,
              "Stones for Black, on the fixed points. Komi is then 0.5 unless set");
  options.add("match.opening_moves", opening_moves, 0, 1000,
              "Moves that are played for the players at the start of a game");
  options.add("match.clock", clock, 0.1, kNoLimit, "Each player's seconds for the whole game");
  options.add("match.increment", increment, 0, 86'400,
              "Seconds that the clock gains with each move");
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
  for (const SgfGame& opening : book) book_key = mix(book_key, symmetric_key(opening));
  return {{"size", fmt::to_string(game.size)},
          {"rules", game.rules},
          {"komi", fmt::to_string(game.komi)},
          {"handicap", fmt::to_string(match.handicap)},
          {"openings", book.empty() ? fmt::format("{} sampled moves", match.opening_moves)
                                    : fmt::format("book {:016x}", book_key)},
          {"clock", fmt::to_string(match.clock)},
          {"increment", fmt::to_string(match.increment)},
          {"seed", fmt::to_string(seed)}};
}

}  // namespace keima
