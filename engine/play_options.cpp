#include "engine/play_options.h"

namespace keima {

void PlayOptions::declare(Options& options) {
  options.add_limit("play.visits", visits, 1,
                    "The most visits for a move, with those kept from the move before");
  options.add("play.seconds", seconds, 0, kNoLimit,
              "The most time for a move. Giving this alone lifts the limit on visits");
  options.add("play.level", level, 1, kFullLevel,
              "Strength, from 1 for a beginner to 10 for all that the visits and time allow");
  options.add("play.komi_reach", komi_reach, 0, kNoLimit,
              "A network sees a komi no further than this from its training's, "
              "and its lead is corrected for the rest. A distilled one reaches further");
  options.add("play.playout_advantage", playout_advantage, -kMaxPlayoutAdvantage,
              kMaxPlayoutAdvantage,
              "A KataGo network plays as if it had 2 to this power times its opponent's playouts, "
              "as suits giving a handicap: KataGo's playoutDoublingAdvantage");
  options.add(
      "play.batch_size", batch_size, 0, 4096,
      "The most leaves of one search that a thread evaluates at once. 0 is up to 8 on a CPU, "
      "and on a GPU as many as the card needs and the search's visits allow");
  options.add("play.early_stop", early_stop,
              "End a search once the visits or the time that are left cannot change its move");
  options.add("gtp.lag", lag, 0, 3600,
              "Seconds that each move leaves on the clock, for delay on the way");
  options.add("gtp.clock_seconds", clock_seconds, 0, kNoLimit,
              "The most time for a move on a clock, unless play.seconds is set");
  options.add(
      "gtp.resign_winrate", resign_winrate, 0, 0.5,
      "Resign a game that is well behind and has stayed below this win rate. 0 never resigns");
  options.add("gtp.opening_temperature", opening_temperature, 0, 10,
              "Opening moves that are about as good as the best are drawn by visits to the power "
              "1 / this. 0 always plays the best");
}

}  // namespace keima
