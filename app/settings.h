#pragma once

#include "base/options.h"
#include "search/play_options.h"
#include "train/train_options.h"

namespace keima {

// Every setting of every command, so that one config file can serve them all.
struct Settings : RunSettings {
  Settings() {
    declare(options);
    play.declare(options);
  }
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  // With the rule that seconds alone lift the limit on visits. Throws if nothing would end a move.
  PlayOptions play_limits() const;

  PlayOptions play;
  Options options;
};

}  // namespace keima
