#include "train/run/fixed_games.h"

#include <spdlog/spdlog.h>

#include <optional>
#include <unordered_set>

#include "base/error.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "records/record_files.h"
#include "records/sgf/reader.h"
#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "train/run/run_folder.h"

namespace keima {
namespace {

constexpr int kMostWarnings = 10;

bool is_shard(const Path& file) {
  return file.extension() == kShardExtension ||
         (std::filesystem::is_regular_file(file) &&
          read_part(file, 0, std::ssize(kFrameMagic)) == kFrameMagic);
}

// These games were played to measure networks. They count where their own folder is the root.
bool is_test_game_of_run(const Path& file, const Path& root) {
  Path folder = root;
  bool is_in_run = false;
  for (const Path& name : file.parent_path().lexically_relative(root)) {
    const RunFolder run(folder);
    is_in_run = is_in_run || run.exists();
    folder /= name;
    if (is_in_run && (folder == run.ratings() || folder == run.gating())) return true;
  }
  return false;
}

class FixedSet {
 public:
  // `after_game` follows each visit. Its own failures are not skipped.
  FixedSet(GameVisitors visit, std::function<void()> after_game)
      : visit_(std::move(visit)), after_game_(std::move(after_game)) {}

  // Gives how many games each root holds, repeats included.
  std::vector<int64_t> read(const std::vector<Path>& roots) {
    std::vector<int64_t> found(roots.size());
    std::vector<std::vector<Path>> files;
    for (const Path& root : roots) {
      files.push_back(is_shard(root) ? std::vector<Path>() : record_files_under(root));
      has_records_ = has_records_ || !files.back().empty();
    }
    // Shards come first, since they say more of a game than its export does.
    for (size_t i = 0; i < roots.size(); ++i) {
      if (std::filesystem::is_directory(roots[i]) || is_shard(roots[i]))
        found[i] += read_shards(roots[i]);
    }
    for (size_t i = 0; i < roots.size(); ++i) {
      for (const Path& file : files[i]) found[i] += read_records(file);
    }
    if (skipped_ > kMostWarnings) spdlog::warn("{} games or files were skipped in all", skipped_);
    return found;
  }

 private:
  static std::vector<Path> record_files_under(const Path& root) {
    std::vector<Path> files = list_record_files(root);
    const auto tests = static_cast<int64_t>(
        std::erase_if(files, [&](const Path& file) { return is_test_game_of_run(file, root); }));
    if (tests > 0)
      spdlog::info("Leaving out {} in {}", counted(tests, "rating or gating game"), root.string());
    return files;
  }

  int64_t read_shards(const Path& root) {
    ShardReader reader(root);
    reader.read_new([&](const GameRecord& game) {
      if (!seen_ids_.insert(game.id).second) return;
      if (has_records_) seen_keys_.insert(symmetric_key(to_sgf(game)));
      visit_.of_shard(game);
      count_game();
    });
    return reader.games();
  }

  int64_t read_records(const Path& path) {
    std::optional<int64_t> found;
    try {
      for_each_record_file(path, [&](const RecordFile& file) {
        found = found.value_or(0);
        *found += read_games(file);
      });
    } catch (const Error& error) {
      // Once the file is open, only the visitor's own failures come this far.
      if (found) throw;
      skip(error.what());
    }
    return found.value_or(0);
  }

  int64_t read_games(const RecordFile& file) {
    const std::string place = fmt::format("a game of {}: ", file.name());
    std::vector<SgfGame> games;
    attempt("", [&] {
      read_sgf_trees(file, [&](const SgfTree& tree) {
        attempt(place, [&] { games.push_back(read_main_line(tree)); });
      });
    });
    for (const SgfGame& game : games) {
      if (!seen_keys_.insert(symmetric_key(game)).second) continue;
      attempt(place, [&] { visit_.of_record(game); });
      count_game();
    }
    return std::ssize(games);
  }

  void count_game() {
    after_game_();
    ++games_;
    if (since_message_.seconds() < 5) return;
    spdlog::info("Reading games: {} so far", games_);
    since_message_ = {};
  }

  void attempt(const std::string& place, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      skip(place + error.what());
    }
  }

  void skip(std::string_view cause) {
    if (++skipped_ <= kMostWarnings) spdlog::warn("skipping {}", cause);
  }

  GameVisitors visit_;
  std::function<void()> after_game_;
  bool has_records_ = false;
  std::unordered_set<uint64_t> seen_ids_;
  std::unordered_set<uint64_t> seen_keys_;
  int64_t games_ = 0;
  int64_t skipped_ = 0;
  Stopwatch since_message_;
};

void require_games(const std::vector<Path>& roots, const std::vector<int64_t>& found) {
  for (size_t i = 0; i < roots.size(); ++i) {
    if (found[i] == 0)
      throw Error("there are no game records or SGF games in {}", roots[i].string());
  }
}

std::vector<int64_t> read_rows(const std::vector<Path>& roots, const Encoder& encoder,
                               const TargetOptions& targets, int threads,
                               const FixedGameVisitor& visit, Teaching& teaching) {
  std::optional<std::vector<TrainingRow>> rows;
  double lot = 0;
  std::vector<GameRecord> waiting;
  const auto pass_on_waiting = [&] {
    std::vector<std::vector<TrainingRow>> all = encode_games(waiting, encoder, targets, threads);
    for (size_t i = 0; i < waiting.size(); ++i) visit(std::move(all[i]), lot_of(waiting[i]));
    waiting.clear();
  };
  const auto of_shard = [&](const GameRecord& game) {
    teaching.note(game);
    waiting.push_back(game);
  };
  const auto of_record = [&](const SgfGame& game) {
    teaching.has_other_games = true;
    rows = encode_sgf_game(game, encoder, targets);
    if (rows->empty()) rows.reset();
    lot = lot_of(game);
  };
  const auto pass_on = [&] {
    if (rows || waiting.size() >= kGamesAtOnce) pass_on_waiting();
    if (rows) visit(std::move(*rows), lot);
    rows.reset();
  };
  std::vector<int64_t> found = FixedSet({of_shard, of_record}, pass_on).read(roots);
  pass_on_waiting();
  return found;
}

}  // namespace

double lot_of(const GameRecord& game) { return Random(game.id).uniform(); }

double lot_of(const SgfGame& game) { return Random(symmetric_key(game)).uniform(); }

void read_fixed_games(const Path& root, const Encoder& encoder, const TargetOptions& targets,
                      const FixedGameVisitor& visit) {
  Teaching teaching;
  read_rows({root}, encoder, targets, /*threads=*/1, visit, teaching);
}

Teaching read_fixed_games(const std::vector<Path>& roots, const Encoder& encoder,
                          const TargetOptions& targets, int threads,
                          const FixedGameVisitor& visit) {
  Teaching teaching;
  require_games(roots, read_rows(roots, encoder, targets, threads, visit, teaching));
  return teaching;
}

void visit_fixed_games(const std::vector<Path>& roots, const GameVisitors& visit) {
  require_games(roots, FixedSet(visit, [] {}).read(roots));
}

}  // namespace keima
