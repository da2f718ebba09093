#include "train/rating/gate.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "match/tournament.h"
#include "net/format/network_file.h"
#include "train/rating/generations.h"
#include "train/run/repair.h"

namespace keima {

std::optional<Model> gate_holder(const RunFolder& run, const RunSettings& settings) {
  if (settings.train.gate_games == 0 || !std::filesystem::exists(run.latest())) return std::nullopt;
  try {
    return load_network(run.latest());
  } catch (const DamageError& error) {
    spdlog::warn("{}", error.what());
    set_aside(run, run.latest());
    return std::nullopt;
  }
}

bool passes_gate(const RunFolder& run, const RunSettings& settings, int candidate, int holder,
                 int visits, const std::function<bool()>& should_stop) {
  const int games = settings.train.gate_games;
  const Pairing pairing{
      generation_player(candidate, run.network(candidate), settings.engine, visits,
                        settings.search),
      generation_player(holder, run.latest(), settings.engine, visits, settings.search), games};
  const Conditions conditions{settings.game, {.batch_size = settings.selfplay.full_batch_size()}};
  MatchFolder folder(run.gating() / conditions_folder(settings.game, visits) / pairing.a->name,
                     conditions);
  folder.enrol({});
  if (!Tournament(conditions, {pairing}, folder, settings.engine.threads).run(should_stop))
    return false;

  double points = 0;
  for (int game = 0; game < games; ++game) {
    const int round = game / 2 + 1;
    points += game % 2 == 0
                  ? folder.find(pairing.a->name, pairing.b->name, round).value().black_points
                  : 1 - folder.find(pairing.b->name, pairing.a->name, round).value().black_points;
  }
  const bool passes = points / games >= settings.train.gate_score;
  spdlog::info("Generation {} took {} of {} points from generation {}, and {}.", candidate, points,
               games, holder, passes ? "replaces it" : "is not used");
  return passes;
}

}  // namespace keima
