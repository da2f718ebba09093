#pragma once

#include <functional>

#include "app/parser.h"
#include "selfplay/recording_worker.h"
#include "train/run/train_options.h"

// What `learn` and `selfplay` share when they have a teacher.
namespace keima {

Flag teacher_flag();
// The settings' teacher, which must have been pinned.
Model load_teacher(const RunSettings& settings);

// Has the teacher of the settings label new games into a shard, until Ctrl-C or --games. `player`
// plays the other moves once `has_player`. `refresh` is called about once a second.
void label_games(const CommandLine& line, const RunSettings& settings, const GameFolders& folders,
                 const NetworkSource& player, const std::function<bool()>& has_player,
                 const std::function<void()>& refresh);

}  // namespace keima
