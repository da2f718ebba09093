#pragma once

#include "api/given_settings.h"
#include "base/options.h"
#include "engine/analysis/analysis_options.h"
#include "engine/play_options.h"
#include "engine/player.h"
#include "engine/review/review_options.h"
#include "gtp/gtp_options.h"
#include "match/conditions.h"
#include "train/run/train_options.h"
#include "variants/playing.h"

namespace keima {

// Every setting of every command, so that one config file can serve them all.
struct Settings : RunSettings {
  Settings() {
    declare(options);
    variants.declare(options);
    play.declare(options);
    gtp.declare(options);
    analysis.declare(options);
    review.declare(options);
    match.declare(options);
  }
  explicit Settings(const GivenSettings& given) : Settings() { given.apply(options); }
  // Also refuses a key that the caller does not read.
  Settings(const GivenSettings& given, const KeyList& read) : Settings(given) {
    given.require_keys_in(read);
  }
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  // With the rule that seconds or a clock alone lift the limit on visits. Throws if nothing would
  // end a move.
  PlayOptions play_limits(bool has_clock = false) const;
  // For a Player on that resolved machine.
  PlayerSettings player_settings(const EngineOptions& machine, bool has_clock = false) const;

  VariantOptions variants;
  PlayOptions play;
  GtpOptions gtp;
  AnalysisOptions analysis;
  ReviewOptions review;
  MatchOptions match;
  Options options;
};

}  // namespace keima
