#include <spdlog/spdlog.h>

#include <map>

#include "api/duplicate_event.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "app/output/results.h"
#include "base/error.h"

namespace keima {
namespace {

constexpr int64_t kMaxTableBytes = 4 << 20;

void run_duplicate(const CommandLine& line) {
  const std::string bytes = read_file(line.operand(), kMaxTableBytes);
  std::vector<DuplicateGame> games;
  try {
    games = parse_duplicate_table(bytes);
  } catch (const Error& error) {
    throw Error("{}: {}", line.operand(), error.what());
  }
  std::map<std::string, int> results;
  for (const DuplicateGame& game : games) ++results[game.board];
  for (const auto& [board, count] : results) {
    if (count == 1) spdlog::warn("board '{}' has one result, which earns no matchpoints", board);
  }
  if (!line.has("json")) return print_duplicate(games);
  nlohmann::ordered_json json = duplicate_json(games);
  json["games"] = games.size();
  print_json(json);
}

}  // namespace

Command duplicate_command() {
  return {"duplicate",
          "FILE",
          "Score a duplicate event by matchpoints",
          "The file is a CSV with the columns black, white and net, which is Black's lead. With a\n"
          "column named board, a result is compared only with others on its board.\n\n"
          "  keima duplicate results.csv\n",
          {json_flag()},
          run_duplicate};
}

}  // namespace keima
