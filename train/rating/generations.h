#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "match/competitor.h"
#include "train/run/lineage.h"
#include "train/run/train_options.h"

// A run's networks as the players of matches.
namespace keima {

// Whether the file is there and whole. Damage gives a warning.
bool is_playable(const Path& network);

// Takes a resolved engine.
CompetitorHandle generation_player(int generation, const Path& network, EngineOptions engine,
                                   int visits, const SearchOptions& search = {});

// The multiples of `every`, with the first and the last.
std::vector<int> every_nth(const std::vector<int>& generations, int every);
// The same for the least power of two that leaves at most `most`, 3 or more. So as a run grows, it
// goes on choosing generations that it chose before.
std::vector<int> evenly_spaced(const std::vector<int>& generations, int most);

// Where games under these conditions go, such as "9x9-cgos-komi7-visits16".
std::string conditions_folder(const GameSpec& game, int visits);

}  // namespace keima
