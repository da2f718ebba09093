#include "selfplay/distil/distil_options.h"

#include "selfplay/selfplay_options.h"

namespace keima {

void DistilOptions::declare(Options& options) {
  options.add_words("distil.teacher", teacher,
                    "The network whose outputs a run learns, in place of self-play");
  options.add("distil.main_share", main_share, 0, 1,
              "The share of the labels that are on the board of game.size");
  add_size_shares(options, "distil.other_sizes", other_sizes,
                  "Other board sizes, each with its share of the labels. The rest go evenly to "
                  "squares and rectangles with sides from 5 to 19");
  options.add("distil.label_share", label_share, 0.01, 1,
              "The share of a typical game's moves that the teacher labels and plays. The student "
              "plays the others");
  options.add("distil.batch_size", batch_size, 0, 8192,
              "Games that each thread plays at once. 0 is 4 on a CPU, or enough to fill a GPU's "
              "batches");
}

}  // namespace keima
