#include "train/rating/games.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "train/rating/generations.h"

namespace keima {
namespace {

// A network that was deleted to save space keeps its rating, and so does a damaged one.
bool is_replaced(const RunFolder& run, int generation, const std::string& name) {
  const Path network = run.network(generation);
  try {
    return std::filesystem::exists(network) && player_name(generation, network) != name;
  } catch (const DamageError&) {
    return false;
  }
}

}  // namespace

const Rating* RatedRuns::find(const RatedRun& run, int generation) const {
  const Rating* rating = standings.find(run.players.at(generation));
  return rating != nullptr && rating->group == 0 ? rating : nullptr;
}

std::string RatedRuns::lead_text(const RatedRun& run) const {
  if (!run.lead) return "";
  return fmt::format("{} is {:+} Elo ({} to {}) against {}", run.players.rbegin()->second,
                     std::llround(run.lead->elo), std::llround(run.lead->low()),
                     std::llround(run.lead->high()), runs.front().players.rbegin()->second);
}

RatingGames::RatingGames(const std::vector<RunFolder>& runs, Conditions conditions, int visits)
    : conditions_(std::move(conditions)), visits_(visits) {
  std::map<std::string, Identity> references;
  for (const RunFolder& run : runs) {
    const Path& folder =
        runs_.emplace_back(run, conditions_folder(conditions_.game, visits), conditions_)
            .within.root();
    for (const auto& [name, identity] : MatchFolder::stored_players(folder)) {
      if (references.emplace(name, identity).first->second == identity) continue;
      throw Error("'{}' in {} is another player than in the runs before it", name, folder.string());
    }
  }
}

std::map<int, std::string> RatingGames::rated_generations(size_t index) const {
  std::set<std::string> names;
  for (const GameResult& game : runs_[index].within.results())
    names.insert({game.black, game.white});
  std::map<int, std::string> rated;
  for (const std::string& name : names) {
    const std::optional<int> generation = generation_of(name);
    if (!generation) continue;
    if (!is_replaced(run(index), *generation, name)) rated.emplace(*generation, name);
  }
  return rated;
}

// The folder's name, or its path where two runs share that.
std::string RatingGames::run_name(size_t index) const {
  const auto last_part = [](const Run& run) {
    return std::filesystem::canonical(run.folder.root()).filename().string();
  };
  std::string name = last_part(runs_[index]);
  if (std::ranges::count(runs_, name, last_part) == 1) return name;
  return (run(index).root() / "").lexically_normal().parent_path().string();
}

RatedRuns RatingGames::rate(std::vector<GameResult> other_results, Anchor anchor) const {
  RatedRuns rated{.game = conditions_.game, .visits = visits_};
  // Runs that were copied from one share their early generations, and those games.
  std::map<std::string, std::string> shown_names;
  std::vector<std::string> order;
  for (size_t index = 0; index < runs_.size(); ++index) {
    RatedRun& rated_run = rated.runs.emplace_back(RatedRun{run(index), run_name(index)});
    const std::string prefix = runs_.size() > 1 ? rated_run.name + "/" : "";
    for (const auto& [generation, name] : rated_generations(index)) {
      const auto shown =
          shown_names.emplace(name, fmt::format("{}gen{}", prefix, generation)).first;
      order.push_back(rated_run.players[generation] = shown->second);
    }
  }
  const auto show = [&](std::string& name) {
    if (!generation_of(name)) return true;
    const auto found = shown_names.find(name);
    if (found != shown_names.end()) name = found->second;
    return found != shown_names.end();
  };
  std::vector<GameResult> results = std::move(other_results);
  std::set<std::tuple<std::string, std::string, int>> seen;
  for (const Run& each : runs_) {
    for (const MatchFolder* folder : {&each.within, &each.across}) {
      for (GameResult& game : folder->results()) {
        if (seen.emplace(game.id()).second && show(game.black) && show(game.white))
          results.push_back(std::move(game));
      }
    }
  }
  if (anchor.name.empty() && !order.empty()) anchor.name = order.front();
  // So that a pair is seen from the side of the later generation.
  std::ranges::reverse(order);
  rated.standings = make_standings(results, order, anchor);
  const auto last_of = [&](const RatedRun& each) {
    return each.players.empty() ? nullptr : rated.standings.find(each.players.rbegin()->second);
  };
  const Rating* base = last_of(rated.runs.front());
  for (RatedRun& each : std::span(rated.runs).subspan(1)) {
    const Rating* last = last_of(each);
    if (base != nullptr && last != nullptr && last->group == base->group)
      each.lead = rated.standings.difference(*last, *base);
  }
  return rated;
}

}  // namespace keima
