#include "engine/play_options.h"

namespace keima {

void PlayOptions::declare(Options& options) {
  options.add_limit("play.visits", visits, 1,
                    "The most visits for a move, with those kept from the move before");
  options.add("play.seconds", seconds, 0, kNoLimit,
              "The most time for a move. Giving this alone lifts the limit on visits");
  options.add("play.level", level, 1, kFullLevel,
              "Strength, from 1 for a beginner to 10 for all that the visits and time allow");
  options.add("play.exact_endgames", exact_endgames,
              "In Coupon Go and for temperatures, use the exact analysis wherever it solves the "
              "whole board");
  options.add(
      "play.komi_reach", komi_reach, 0, kNoLimit,
      "In GTP and analysis, a network sees a komi no further than this from its training's, "
      "and its lead is corrected for the rest");
  options.add("play.playout_advantage", playout_advantage, -kMaxPlayoutAdvantage,
              kMaxPlayoutAdvantage,
              "A KataGo network plays as if it had 2 to this power times its opponent's playouts, "
              "as suits giving a handicap: KataGo's playoutDoublingAdvantage");
  options.add("play.batch_size", batch_size, 1, 4096,
              "The most leaves of one search that a thread evaluates at once. It takes fewer where "
              "more would be no faster");
}

}  // namespace keima
