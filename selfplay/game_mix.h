#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "core/move.h"

// The settings that mix boards and rules into self-play.
namespace keima {

template <typename Kind>
struct Share {
  Kind kind;
  double share = 0;
};

// Declares a setting such as "13:0.1,7x9:0.02", and reads its value.
void add_size_shares(Options& options, std::string key, std::string& field, std::string help);
std::vector<Share<Shape>> size_shares(std::string_view list);

// The same for "japanese:0.2,aga:0.1". It gives each rule set's own name.
void add_rule_shares(Options& options, std::string key, std::string& field, std::string help);
std::vector<Share<std::string>> rule_shares(std::string_view list);

// The rows of games that belong to no run, and so follow no schedule.
constexpr int64_t kNoRun = std::numeric_limits<int64_t>::max();

// Declares a setting such as "0 7, 30000 7 9:3, 90000 25".
void add_size_schedule(Options& options, std::string key, std::string& field, std::string help);
// The boards that stand in for `goal` once a run has had so many rows. Each is as likely as any
// other, and none is wider or higher than `goal`.
std::vector<Shape> scheduled_boards(std::string_view schedule, Shape goal, int64_t rows);

}  // namespace keima
