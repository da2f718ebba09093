#pragma once

#include <string>

#include "base/options.h"
#include "core/rules.h"

namespace keima {

struct GtpOptions {
  double visits = 1600;
  double seconds = kNoLimit;
  std::string rules = "chinese";
  int batch_size = 8;

  void declare(Options& options) {
    options.add_limit("gtp.visits", visits, 1,
                      "The most visits for a move, with those kept from the move before");
    options.add("gtp.seconds", seconds, 0, kNoLimit, "The most time for a move");
    options.add_choice("gtp.rules", rules, rule_set_names(), "The rules of play");
    options.add("gtp.batch_size", batch_size, 1, 4096,
                "The most leaves that a thread evaluates at once");
  }
};

}  // namespace keima
