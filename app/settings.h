#pragma once

#include "base/options.h"
#include "gtp/gtp_options.h"
#include "train/train_options.h"

namespace keima {

// Every setting of every command, so that one config file can serve them all.
struct Settings : RunSettings {
  Settings() {
    declare(options);
    gtp.declare(options);
  }
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  GtpOptions gtp;
  Options options;
};

}  // namespace keima
