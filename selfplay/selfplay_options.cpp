#include "selfplay/selfplay_options.h"

#include <algorithm>

#include "base/error.h"
#include "core/rules.h"

namespace keima {

void SelfplaySettings::require_playable_rules() const {
  for (const std::string& name : rule_sets()) {
    if (rules_named(name).has_button) {
      throw UsageError(
          "self-play cannot use {}, since it does not teach the button; a network trained without "
          "it plays with it",
          name);
    }
    if (rules_named(name).variant != game.variant()) {
      throw UsageError("selfplay.other_rules cannot mix {} with {}, which is another game", name,
                       game.rules);
    }
  }
}

std::vector<std::string> SelfplaySettings::rule_sets() const {
  std::vector<std::string> names = {game.rules};
  for (const Share<std::string>& other : rule_shares(selfplay.other_rules))
    names.push_back(other.kind);
  return names;
}

bool SelfplaySettings::mixes_ways_of_counting() const {
  const Rules main = rules_named(game.rules);
  return std::ranges::any_of(rule_sets(), [&](const std::string& name) {
    return rules_named(name).scoring != main.scoring || rules_named(name).tax != main.tax;
  });
}

double SelfplaySettings::scheduled_area(int64_t run_rows) const {
  const std::vector<Shape> boards = scheduled_boards(selfplay.size_schedule, game.shape, run_rows);
  double points = 0;
  for (const Shape board : boards) points += board.area();
  return points / static_cast<double>(boards.size());
}

void SelfplayOptions::declare(Options& options) {
  options.add("selfplay.visits", visits, 1, 1'000'000,
              "Visits for each move, in a run's first stage");
  options.add_enum("selfplay.root", root.method, {"gumbel", "puct"},
                   "The root search: Gumbel with sequential halving, or AlphaGo Zero's PUCT with "
                   "noise and visit-count targets");
  options.add("selfplay.gumbel_candidates", root.candidates, 2, 626,
              "Gumbel: the moves that the root compares");
  options.add("selfplay.gumbel_scale", root.value_scale, 0.001, 100,
              "Gumbel: a utility counts (50 + most visits) times this, in logits");
  options.add("selfplay.noise_weight", root.noise_weight, 0, 1,
              "PUCT: the share of Dirichlet noise in the root's prior");
  options.add("selfplay.noise_total", root.noise_total, 0.01, 1000,
              "PUCT: the noise's alpha, summed over the moves");
  options.add("selfplay.forced_playouts", root.forced_playouts, 0, 100,
              "PUCT: a move that has been tried gets at least sqrt(this x prior x visits) visits, "
              "which the target then leaves out");
  options.add("selfplay.temperature", root.temperature, 0, 10,
              "PUCT: opening moves are drawn by visits to the power 1 / this");
  options.add("selfplay.temperature_moves", temperature_moves, 0, 10'000,
              "The length of the opening. After it, PUCT plays the most visited move");
  options.add("selfplay.gumbel_late_noise", gumbel_late_noise, 0, 1,
              "Gumbel: after the opening, the share of the noise that counts when the move is "
              "chosen from the candidates");
  options.add("selfplay.store_ownership", stores_ownership,
              "Store each search's ownership with its move, to steady the ownership target");
  options.add("selfplay.full_share", full_share, 0.01, 1,
              "The share of the moves that get a full search and are trained on. The rest get a "
              "fast one, with no noise");
  options.add("selfplay.fast_effort", fast_effort, 0.001, 1,
              "The share of the visits that a fast search gets");
  options.add("selfplay.surprise_share", surprise_share, 0, 1,
              "The share of a move's training weight that depends on how far the search's policy "
              "is from the network's");
  options.add("selfplay.komi_spread", komi_spread, 0, 100,
              "The standard deviation of komi, which varies in half points");
  options.add("selfplay.wide_komi_share", wide_komi_share, 0, 1,
              "The share of the games in which that deviation is the board's size instead");
  options.add("selfplay.handicap_share", handicap_share, 0, 1,
              "The share of the games with handicap stones, on boards from 7x7");
  options.add("selfplay.opening_share", opening_share, 0, 1,
              "The share of the other games that start with a few random moves");
  add_size_schedule(options, "selfplay.size_schedule", size_schedule,
                    "The boards of a run's games, from each count of rows on. A side may have "
                    "a weight after a colon, and is cut to game.size");
  add_size_shares(options, "selfplay.other_sizes", other_sizes,
                  "Other board sizes, each with its share of the games");
  add_rule_shares(options, "selfplay.other_rules", other_rules,
                  "Other rule sets, each with its share of the games");
  options.add("selfplay.skip_pointless_moves", skip_pointless_moves,
              "Never fill one's own true eye, nor pass in the first third of a board's worth of "
              "moves");
  options.add("selfplay.decided_winrate", decided_winrate, 0.5, 1,
              "A game is decided while the last three searches gave one side more than this");
  options.add("selfplay.decided_effort", decided_effort, 0.01, 1,
              "The share of the decided positions that are trained on. Below 1, they get half of "
              "the visits, and the rest a tenth");
  options.add("selfplay.max_moves_per_point", max_moves_per_point, 0.5, 10,
              "A game is counted as it stands after this many moves for each point");
  options.add("selfplay.batch_size", batch_size, 0, 8192,
              "Games in one batch. Each thread plays two batches of games. 0 is 16, or fewer for "
              "self-play on a CPU above 9x9, or enough to fill a GPU's batches");
  options.add("selfplay.save_seconds", save_seconds, 0.01, 86'400,
              "Unfinished games are saved this often, and at a stop");
}

// A CPU gains nothing from large batches of large boards, and many long games at once would all
// finish late. So a batch gets as many points as on 9x9.
int SelfplaySettings::games_per_batch(int64_t run_rows) const {
  const int full = selfplay.full_batch_size();
  if (selfplay.batch_size > 0) return full;
  return std::clamp(static_cast<int>(full * 9 * 9 / scheduled_area(run_rows)), 1, full);
}

SelfplaySettings SelfplaySettings::on_device(bool is_gpu, int gpu_games, int64_t run_rows) const {
  SelfplaySettings fitted = *this;
  fitted.selfplay.batch_size = is_gpu && selfplay.batch_size == 0
                                   ? std::max(selfplay.full_batch_size(), gpu_games)
                                   : games_per_batch(run_rows);
  return fitted;
}

}  // namespace keima
