#include "endgame/canonical.h"

#include <algorithm>
#include <utility>

namespace keima {
namespace {

constexpr std::array kPlayers = {Color::black, Color::white};
constexpr size_t kLongestText = 400;

uint64_t pair_key(int a, int b) {
  return static_cast<uint64_t>(a) << 32 | static_cast<uint32_t>(b);
}

void sort_out(GameTable::Options& options) {
  std::ranges::sort(options);
  options.erase(std::unique(options.begin(), options.end()), options.end());
}

// Among those from `low` to `high`, an integer nearest to 0, or else the fewest halvings.
std::optional<Points> simplest_within(Points low, Points high) {
  if (low > high) return std::nullopt;
  if (low <= 0 && high >= 0) return 0;
  if (high < 0) {
    const std::optional<Points> mirrored = simplest_within(-high, -low);
    return mirrored ? std::optional(-*mirrored) : std::nullopt;
  }
  for (Points step = kPoint; step % 2 == 0; step /= 2) {
    const Points candidate = (low + step - 1) / step * step;
    if (candidate <= high) return candidate;
  }
  throw TooHard();
}

}  // namespace

void GameTable::spend() {
  if (--work_left_ < 0) throw TooHard();
}

GameTable::Id GameTable::number(Points value) {
  const auto [found, is_new] = numbers_.try_emplace(value, static_cast<Id>(games_.size()));
  if (is_new) games_.push_back({{}, Thermograph::of_number(value), {value, value}});
  return found->second;
}

// It must be no number, but need not be canonical.
GameTable::Id GameTable::add(std::array<Options, 2> options) {
  for (Options& side : options) sort_out(side);
  if (const auto found = forms_.find(options); found != forms_.end()) return found->second;
  spend();
  std::array scaffolds = {Trajectory::hopeless(Color::black), Trajectory::hopeless(Color::white)};
  std::array<Points, 2> stops = {INT64_MIN, INT64_MAX};
  for (const Color player : kPlayers) {
    const int side = static_cast<int>(player);
    for (const Id option : options[side]) {
      scaffolds[side] = scaffolds[side].best_for(
          player, thermograph(option).wall(opponent(player)).after_move(player, 0));
      const Points stop = games_[option].stops[1 - side];
      stops[side] = side == 0 ? std::max(stops[0], stop) : std::min(stops[1], stop);
    }
  }
  games_.push_back({options, Thermograph::from_scaffolds(scaffolds[0], scaffolds[1]), stops});
  return forms_[std::move(options)] = static_cast<Id>(games_.size()) - 1;
}

// Moving in a number is never needed, so only the other game's options are tried.
bool GameTable::is_at_most(Id a, Id b) {
  if (a == b || games_[a].stops[0] < games_[b].stops[1]) return true;
  if (games_[a].stops[0] > games_[b].stops[0] || games_[a].stops[1] > games_[b].stops[1])
    return false;
  if (const auto found = comparisons_.find(pair_key(a, b)); found != comparisons_.end())
    return found->second;
  spend();
  const bool holds =
      std::ranges::none_of(options(a, Color::black), [&](Id up) { return is_at_most(b, up); }) &&
      std::ranges::none_of(options(b, Color::white), [&](Id down) { return is_at_most(down, a); });
  return comparisons_[pair_key(a, b)] = holds;
}

// A game is the simplest number that no option of Black's reaches, and none of White's.
std::optional<GameTable::Id> GameTable::as_number(const std::array<Options, 2>& options) {
  std::array<Points, 2> limits = {INT64_MIN / 2, INT64_MAX / 2};
  for (const Color player : kPlayers) {
    const int side = static_cast<int>(player);
    for (const Id option : options[side]) {
      const Points stop = games_[option].stops[1 - side];
      const Points limit = stop + (is_as_good(player, option, number(stop)) ? sign(player) : 0);
      limits[side] = side == 0 ? std::max(limits[0], limit) : std::min(limits[1], limit);
    }
  }
  const std::optional<Points> value = simplest_within(limits[0], limits[1]);
  return value ? std::optional(number(*value)) : std::nullopt;
}

void GameTable::drop_dominated(Color player, Options& options) {
  sort_out(options);
  const Options all = options;
  std::erase_if(options, [&](Id option) {
    return std::ranges::any_of(
        all, [&](Id other) { return other != option && is_as_good(player, other, option); });
  });
}

// A move whose answer leaves the player no better off stands for the moves that then follow.
bool GameTable::bypass_reversible(Color player, Id game, Options& list) {
  for (auto option = list.begin(); option != list.end(); ++option) {
    for (const Id answer : Options(options(*option, opponent(player)))) {
      if (!is_as_good(player, game, answer)) continue;
      list.erase(option);
      list.insert(list.end(), options(answer, player).begin(), options(answer, player).end());
      return true;
    }
  }
  return false;
}

GameTable::Id GameTable::make(Options black, Options white) {
  spend();
  std::array<Options, 2> options = {std::move(black), std::move(white)};
  for (const Color player : kPlayers) drop_dominated(player, options[static_cast<int>(player)]);
  if (const auto found = canonical_.find(options); found != canonical_.end()) return found->second;
  if (const std::optional<Id> value = as_number(options)) return canonical_[options] = *value;
  const Id rough = add(options);
  std::array<Options, 2> simple = options;
  for (const Color player : kPlayers) {
    Options& side = simple[static_cast<int>(player)];
    while (bypass_reversible(player, rough, side)) drop_dominated(player, side);
  }
  return canonical_[options] = add(std::move(simple));
}

template <typename Change>
std::array<GameTable::Options, 2> GameTable::changed_options(Id game, Change change) {
  std::array<Options, 2> changed = games_[game].options;
  for (const Color player : kPlayers) {
    for (Id& option : changed[static_cast<int>(player)]) option = change(option, player);
  }
  return changed;
}

GameTable::Id GameTable::shifted(Id game, Points by) {
  if (by == 0) return game;
  if (is_number(game)) return number(games_[game].stops[0] + by);
  if (const auto found = shifts_.find({game, by}); found != shifts_.end()) return found->second;
  const Id result =
      add(changed_options(game, [&](Id option, Color) { return shifted(option, by); }));
  return shifts_[{game, by}] = result;
}

GameTable::Id GameTable::negative(Id game) {
  if (is_number(game)) return number(-games_[game].stops[0]);
  if (negatives_.contains(game)) return negatives_[game];
  auto [black, white] = changed_options(game, [&](Id option, Color) { return negative(option); });
  const Id result = add({std::move(white), std::move(black)});
  return negatives_[game] = result;
}

GameTable::Id GameTable::sum(Id a, Id b) {
  if (is_number(a)) return shifted(b, games_[a].stops[0]);
  if (is_number(b)) return shifted(a, games_[b].stops[0]);
  const uint64_t key = pair_key(std::min(a, b), std::max(a, b));
  if (sums_.contains(key)) return sums_[key];
  auto all = changed_options(a, [&](Id option, Color) { return sum(option, b); });
  const auto more = changed_options(b, [&](Id option, Color) { return sum(a, option); });
  for (int side = 0; side < 2; ++side)
    all[side].insert(all[side].end(), more[side].begin(), more[side].end());
  const Id result = make(std::move(all[0]), std::move(all[1]));
  return sums_[key] = result;
}

GameTable::Id GameTable::chilled(Id game) {
  if (thermograph(game).temperature() < kPoint) return number(thermograph(game).mean());
  if (chills_.contains(game)) return chills_[game];
  auto [black, white] = changed_options(game, [&](Id option, Color player) {
    return shifted(chilled(option), -sign(player) * kPoint);
  });
  const Id result = make(std::move(black), std::move(white));
  return chills_[game] = result;
}

std::optional<std::string> GameTable::text(Id game) {
  const Points stop = games_[game].stops[0];
  if (is_number(game)) return fraction_text(stop);
  const Id zero = number(0);
  const Id star = make({zero}, {zero});
  const Id up = make({zero}, {star});
  for (const auto& [small, name] : {std::pair(star, "*"),
                                    {up, "↑"},
                                    {negative(up), "↓"},
                                    {sum(up, star), "↑*"},
                                    {sum(negative(up), star), "↓*"}}) {
    if (game == shifted(small, stop)) return (stop == 0 ? "" : fraction_text(stop)) + name;
  }
  std::string words;
  for (const Color player : kPlayers) {
    char separator = player == Color::black ? '{' : '|';
    for (const Id option : Options(options(game, player))) {
      const std::optional<std::string> part = text(option);
      if (!part || words.size() + part->size() > kLongestText) return std::nullopt;
      words += std::exchange(separator, ',') + *part;
    }
  }
  return words + '}';
}

}  // namespace keima
