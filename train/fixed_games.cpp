#include "train/fixed_games.h"

#include <spdlog/spdlog.h>

#include <unordered_set>

#include "base/error.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "core/sgf_reader.h"
#include "selfplay/shard_reader.h"

namespace keima {
namespace {

constexpr int kMostWarnings = 10;

class SgfFiles {
 public:
  SgfFiles(const Encoder& encoder, bool with_reply, const FixedGameVisitor& visit)
      : encoder_(encoder), with_reply_(with_reply), visit_(visit) {}

  void read(const Path& file) {
    std::vector<SgfGame> games;
    try {
      read_sgf_trees(file, [&](const SgfTree& tree) {
        attempt(file, [&] { games.push_back(read_main_line(tree)); });
      });
    } catch (const Error& error) {
      skip(error.what());
    }
    for (const SgfGame& game : games) {
      if (!seen_.insert(symmetric_key(game)).second) continue;
      std::vector<TrainingRow> rows;
      attempt(file, [&] { rows = encode_sgf_game(game, encoder_, with_reply_); });
      if (!rows.empty()) visit_(std::move(rows), lot_of(game));
    }
  }

  int64_t skipped() const { return skipped_; }

 private:
  void attempt(const Path& file, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      skip(fmt::format("a game of {}: {}", file.string(), error.what()));
    }
  }

  void skip(std::string_view cause) {
    if (++skipped_ <= kMostWarnings) spdlog::warn("skipping {}", cause);
  }

  const Encoder& encoder_;
  bool with_reply_;
  const FixedGameVisitor& visit_;
  std::unordered_set<uint64_t> seen_;
  int64_t skipped_ = 0;
};

bool is_sgf(const Path& file) { return lower_case(file.extension().string()) == ".sgf"; }

}  // namespace

double lot_of(const GameRecord& game) { return Random(game.id).uniform(); }

double lot_of(const SgfGame& game) { return Random(symmetric_key(game)).uniform(); }

void read_fixed_games(const Path& root, const Encoder& encoder, const TargetOptions& targets,
                      const FixedGameVisitor& visit) {
  int64_t games = 0;
  Stopwatch since_message;
  const FixedGameVisitor counting = [&](std::vector<TrainingRow> rows, double lot) {
    visit(std::move(rows), lot);
    ++games;
    if (since_message.seconds() < 5) return;
    spdlog::info("Reading games: {} so far", games);
    since_message = {};
  };

  const bool is_folder = std::filesystem::is_directory(root);
  if (is_folder || !is_sgf(root)) {
    ShardReader(root).read_new([&](const GameRecord& game) {
      counting(encode_game(game, encoder, targets), lot_of(game));
    });
  }
  const std::vector<Path> files =
      is_folder || is_sgf(root) ? list_files(root, ".sgf") : std::vector<Path>();
  // A run's rating games are no training data, and an export would put one game on both sides.
  if (games > 0 && !files.empty()) {
    return spdlog::warn("{} holds self-play records, so its {} are left out", root.string(),
                        counted(std::ssize(files), "SGF file"));
  }
  SgfFiles reader(encoder, targets.with_reply, counting);
  for (const Path& file : files) reader.read(file);
  if (reader.skipped() > kMostWarnings)
    spdlog::warn("{} games or files were skipped in all", reader.skipped());
}

}  // namespace keima
