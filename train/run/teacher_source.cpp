#include "train/run/teacher_source.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "net/format/tensor_file.h"
#include "selfplay/distil/labeller.h"
#include "selfplay/distil/made_games.h"
#include "train/run/checkpoint.h"
#include "train/run/fixed_games.h"
#include "train/run/worker_source.h"

namespace keima {
namespace {

constexpr size_t kTeacherDigits = 8;
constexpr double kSecondsBetweenReads = 2;
// A value head needs far more than this, since one game's positions are much alike.
constexpr int kFewGames = 200;

class TeacherSource final : public WorkerSource {
 public:
  TeacherSource(const RunFolder& run, const RunSettings& settings, const Model& network,
                const Model& teacher, std::optional<std::vector<GivenGame>> games)
      : WorkerSource(run, settings, network),
        engine_(settings.engine),
        parent_rows_(read_totals(network).parent_rows),
        labeller_(
            game_folders(run), std::make_shared<Teacher>(teacher, teacher_name(teacher), engine_),
            games ? relabel(unlabelled(std::move(*games), teacher)) : new_games(settings),
            [this] { return student_; }, engine_, settings.distil.batch_size) {}

  // The labeller does not run meanwhile.
  void use_network(const Model& network) override {
    if (read_totals(network).samples > 0)
      student_ = {network_name(network), make_evaluator(network, engine_)};
  }

  GameSums gather(const Enough& enough) override {
    GameSums sums;
    // It reads as it goes, since other workers' labels count towards a generation too.
    for (bool has_enough = false; !has_enough && !is_done_;) {
      const DataCounts before = counts();
      const Stopwatch clock;
      const SelfplayCounts read = labeller_.counts();
      is_done_ = labeller_.run([&] {
        const SelfplayCounts now = labeller_.counts();
        has_enough = enough({before.games + now.games - read.games,
                             before.rows + now.positions - read.positions, now.evaluations});
        return has_enough || clock.seconds() > kSecondsBetweenReads;
      });
      sums += read_new_games();
    }
    const bool was_fixed = std::exchange(is_fixed_, is_done_ && sums.games == 0);
    if (is_fixed_ && !was_fixed && labelled_rows() > window().size()) {
      spdlog::warn("only the last {} of {} labels fit train.window_max_rows", window().size(),
                   labelled_rows());
    }
    return sums;
  }

  DataCounts counts() const override {
    DataCounts counts = WorkerSource::counts();
    counts.evaluations = labeller_.counts().evaluations;
    return counts;
  }

  bool sample_fresh(int count, int64_t new_rows, Random& random,
                    TrainingBatch& batch) const override {
    return !is_fixed_ && WorkerSource::sample_fresh(count, new_rows, random, batch);
  }

  bool is_fixed() const override { return is_fixed_; }
  void finish() override { labeller_.stop(); }

 private:
  std::unique_ptr<GameSupply> new_games(const RunSettings& settings) {
    // A resumed run must not play its first games again.
    return make_new_games(settings.game.shape, settings.distil,
                          mix(engine_.seed, WorkerSource::counts().games),
                          [this] { return student_.evaluator != nullptr; });
  }

  // Another teacher's labels of a game have another id.
  std::vector<GivenGame> unlabelled(std::vector<GivenGame> games, const Model& teacher) const {
    const uint64_t salt = hash_text(teacher_name(teacher));
    for (GivenGame& game : games) game.id = mix(game.id, salt);
    const int64_t all = std::ssize(games);
    std::erase_if(games, [&](const GivenGame& game) { return has_game(game.id); });
    spdlog::info("The teacher has {} of {} left to label.", games.size(), counted(all, "game"));
    return games;
  }

  int64_t labelled_rows() const { return window().rows_added() - parent_rows_; }

  EngineOptions engine_;
  int64_t parent_rows_;
  NamedNetwork student_;  // It has no evaluator until it has been trained.
  bool is_done_ = false;
  bool is_fixed_ = false;
  Labeller labeller_;
};

}  // namespace

std::string teacher_name(const Model& teacher) {
  if (const auto name = teacher.notes.find("name"); name != teacher.notes.end())
    return name->second;
  return fmt::format("{}-{}", network_name(teacher),
                     checksum(teacher.tensors).substr(0, kTeacherDigits));
}

std::vector<GivenGame> games_to_relabel(const std::vector<Path>& roots) {
  std::vector<GivenGame> games;
  int64_t variants = 0;
  const auto add = [&](const auto& game) {
    std::optional<GivenGame> given = given_game(game);
    if (given) games.push_back(std::move(*given));
    if (!given && !game.moves.empty()) ++variants;
  };
  visit_fixed_games(roots, {add, add});
  if (variants > 0)
    spdlog::warn("leaving out {} that a teacher cannot label", counted(variants, "game"));
  if (games.empty()) throw Error("the games in {} have no move to label", roots.front().string());
  if (std::ssize(games) < kFewGames) {
    spdlog::warn(
        "a student will learn {} by heart, and play worse elsewhere; give thousands, or leave out "
        "--games",
        counted(std::ssize(games), "game"));
  }
  return games;
}

std::unique_ptr<DataSource> make_teacher_source(const RunFolder& run, const RunSettings& settings,
                                                const Model& network, const Model& teacher,
                                                std::optional<std::vector<GivenGame>> games) {
  return std::make_unique<TeacherSource>(run, settings, network, teacher, std::move(games));
}

}  // namespace keima
