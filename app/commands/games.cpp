#include <spdlog/spdlog.h>

#include "app/commands/commands.h"
#include "app/files/sgf_files.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/replacing.h"
#include "records/seal.h"
#include "records/sgf/writer.h"
#include "selfplay/shard_reader.h"

namespace keima {
namespace {

void export_game(const GameRecord& game, const Path& folder, bool force, SgfFailures& failures) {
  make_folder(folder);
  const Path path = folder / fmt::format("{:016x}.sgf", game.id);
  const std::string text = sgf_text(to_sgf(game));
  try {
    require_replaceable(path, force, "that game as it was exported",
                        [&] { return holds_nothing_but(path, text); });
  } catch (const Error& error) {
    return failures.add(path, error.what());
  }
  write_file(path, text);
}

void run_games(const CommandLine& line) {
  const std::optional<std::string> sgf_folder = line.text("sgf");
  ShardReader reader(line.operand());
  int64_t positions = 0;
  SgfFailures failures(/*as_json=*/false);
  ProgressLine progress;
  reader.read_new([&](const GameRecord& game) {
    positions += std::ssize(game.moves);
    if (sgf_folder) export_game(game, *sgf_folder, line.has("force"), failures);
    progress.update([&] { return fmt::format("{} games", reader.games()); });
  });

  if (reader.games() == 0) spdlog::warn("there are no game records in {}", line.operand());
  if (line.has("json")) {
    print_json({{"games", reader.games()},
                {"positions", positions},
                {"damaged", reader.damaged()},
                {"duplicates", reader.duplicates()}});
  } else {
    print_line(fmt::format("{} games, {} positions, {} damaged, {} duplicates", reader.games(),
                           positions, reader.damaged(), reader.duplicates()));
  }
  if (reader.damaged() > 0) throw Error("some records in {} are damaged", line.operand());
  failures.throw_if_any();
}

}  // namespace

Command games_command() {
  return {"games",
          "DIR",
          "Check and count game records, and export them as SGF",
          "It replays every game under DIR, and exits with 1 if any record is damaged.\n\n"
          "  keima games runs/9x9 --sgf sgf\n",
          {{"sgf", "OUT", "", "Write each game to this folder, named by its id"},
           force_flag(),
           json_flag()},
          run_games};
}

}  // namespace keima
