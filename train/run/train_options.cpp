#include "train/run/train_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "net/features/codec.h"
#include "net/graph/architecture.h"
#include "net/graph/growth.h"
#include "train/data/replay_window.h"
#include "train/run/stages.h"

namespace keima {

void NetOptions::declare(Options& options) {
  options.add_enum("net.architecture", architecture, architecture_names(),
                   "The kind of blocks in a new network");
  options.add("net.blocks", blocks, 1, kMostBlocks,
              "Blocks in a new network. A run's network grows to have at least these");
  options.add("net.channels", channels, 1, kMostChannels, "Its channels, likewise");
  options.add_choice(
      "net.encoder", encoder, encoders_for_new_networks(),
      "The input features of a new network. With --from, keima-2 can become keima-3");
  for (const Head& head : all_heads()) {
    if (head.is_required) continue;
    options.add(fmt::format("net.{}_head", head.name), extra_heads[head],
                fmt::format("A new network also learns to predict {}", head.predicts));
  }
  options.add("net.grow", grow, "The network grows as its run reaches later stages");
}

Model NetOptions::make_network(uint64_t seed) const {
  std::vector<HeadShape> shapes;
  for (const Head& head : all_heads()) {
    if (extra_heads[head]) shapes.push_back(head.shape());
  }
  return keima::make_network({architecture, {blocks, channels}, shapes, encoder}, seed);
}

std::vector<HeadShape> NetOptions::heads_to_add(const Model& network) const {
  std::vector<HeadShape> shapes;
  for (const Head& head : all_heads()) {
    if (extra_heads[head] && !network.has_output(head.name) && design_of(network))
      shapes.push_back(head.shape());
  }
  return shapes;
}

void TrainOptions::declare(Options& options) {
  options.add("train.minutes", minutes, 0, kNoLimit, "How long to train, from now");
  options.add_limit("train.generations", generations, 0, "How many more networks to publish");
  options.add_limit("train.stage_rows", stage_rows, 1,
                    "The rows of a run's first stage. Later ones have more visits, longer "
                    "generations, a lower learning rate and a larger network");
  options.add_text(
      "train.stages", stages, "a list of START BLOCKSxCHANNELS VISITS RATE ROWS, with commas",
      [](std::string_view table) { return !parse_stages(table).empty(); },
      "The stages after the first. START, VISITS, RATE and ROWS multiply train.stage_rows, "
      "selfplay.visits, train.learning_rate and train.generation_rows");
  options.add("train.generation_rows", generation_rows, 1, kMaxRows,
              "New training rows between one network and the next");
  options.add("train.reuse", reuse, 0.01, 1000, "How often a row is trained on, on average");
  options.add("train.window_min_rows", window.min_rows, 1, kMaxRows,
              "The replay window holds every row up to this many, and then grows more slowly");
  options.add("train.window_max_rows", window.max_rows, 1, kMaxRows,
              "The most rows that the replay window holds");
  options.add("train.batch_size", batch_size, 2, 65'536, "Rows in one optimiser step");
  options.add_enum("train.optimiser", learner.optimiser, {"muon", "adamw", "sgd"},
                   "muon trains the convolutions of the trunk with Muon, and the rest with AdamW");
  options.add("train.learning_rate", learning_rate, 1e-9, 10, "The peak learning rate");
  options.add("train.warmup_steps", warmup_steps, 0, 1'000'000,
              "Steps over which the rate rises to its peak, in a new run and after growth");
  options.add("train.decay_share", decay_share, 0, 1,
              "The last share of the minutes or generations, over which the rate falls");
  options.add("train.final_rate", final_rate, 0, 1, "What it falls to, as a share of the peak");
  options.add("train.momentum", learner.momentum, 0, 0.999, "The optimiser's momentum");
  options.add("train.weight_decay", learner.weight_decay, 0, 10,
              "Decay of the weights for each unit of learning rate");
  options.add("train.average_steps", learner.average_steps, 1, 1'000'000,
              "Published networks average the weights of about this many steps");
  options.add("train.outcome_share", targets.outcome_share, 0, 1,
              "The game's result's share of the value, score and ownership targets. The rest is a "
              "mean of later searches");
  options.add("train.td_lambda", targets.td_lambda, 0, 1,
              "In that mean, each move's weight over that of the move before");
  options.add("train.komi_shift_share", targets.komi_shift_share, 0, 1,
              "The share of a teacher's labels that are learnt at another komi, with the lead "
              "changed to match and with no value");
  for (const Head& head : all_heads()) {
    if (&head == &policy_head()) continue;
    options.add(
        fmt::format("train.{}_weight", head.name), learner.head_weights[head], 0, 100,
        fmt::format("The {} loss's weight, {}", head.name,
                    head.is_required ? "where the policy's is 1" : "if the network has that head"));
  }
  options.add("train.score_delta", learner.score_delta, 0.001, 10,
              "The score's loss is a square up to this error, and then a line. The unit is a "
              "quarter of the board's points");
  options.add("train.gate_games", gate_games, 0, 1'000'000,
              "Games that a new network plays against the one in use, to replace it. With 0, every "
              "network does");
  options.add("train.gate_score", gate_score, 0, 1,
              "The share of those games' points that it needs");
  options.add_limit("train.keep_networks", keep_networks, 1,
                    "Networks older than this many generations are deleted, but for numbers 0 to "
                    "9, 10, 20 and so on");
  options.add("train.prune_games", prune_games,
              "Delete each shard once all its games have left the replay window");
}

void RatingOptions::declare(Options& options) {
  options.add("rating.share", share, 0, 0.5,
              "The most of a run's time that goes to rating its generations");
  options.add("rating.visits", visits, 0, 1'000'000,
              "Visits for each move of a generation. 0 is 8 up to 9x9, 4 up to 13x13, and else 1");
  options.add("rating.games", games, 2, 1'000'000, "Games for each pair that meets");
}

// A game's cost grows with the square of the board's area.
int RatingOptions::visits_on(int board_size) const {
  if (visits > 0) return visits;
  return board_size <= 9 ? 8 : board_size <= 13 ? 4 : 1;
}

void RunSettings::declare(Options& options) {
  engine.declare(options);
  game.declare(options);
  net.declare(options);
  search.declare(options);
  selfplay.declare(options);
  distil.declare(options);
  train.declare(options);
  rating.declare(options);
}

void RunSettings::fit_encoder_to_rules() {
  if (mixes_ways_of_counting() || rules_named(game.rules).counts_territory())
    net.encoder = kRulesEncoder;
}

// The games in progress should hold no more rows than the window does. Otherwise a young run would
// pass through several stages on games that its first, random network had begun.
SelfplaySettings RunSettings::for_selfplay(int gpu_games, int64_t run_rows) const {
  const double game_rows = std::max(scheduled_area(run_rows) * selfplay.full_share, 1.0);
  const auto window_rows = static_cast<double>(ReplayWindow(train.window).capacity(run_rows));
  const double most = window_rows / game_rows / (2 * engine.threads);
  return on_device(gpu_games > 0, static_cast<int>(std::min<double>(gpu_games, most)), run_rows);
}

}  // namespace keima
