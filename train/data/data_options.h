#pragma once

namespace keima {

struct TargetOptions {
  double outcome_share = 0.3;
  double td_lambda = 0.9;
  bool with_reply = false;  // The network decides this.
};

struct WindowOptions {
  int min_rows = 4000;
  int max_rows = 1'000'000;
};

}  // namespace keima
