#include "selfplay/distil/labeller.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/parallel.h"
#include "net/eval/gpu_engine.h"

namespace keima {
namespace {

// A CPU gains little from a batch, and games that are still in progress cannot be trained on.
constexpr int kGamesOnCpu = 4;

}  // namespace

Labeller::Labeller(GameFolders folders, std::shared_ptr<const Teacher> teacher,
                   std::unique_ptr<GameSupply> supply, NetworkSource player,
                   const EngineOptions& engine, int batch_size)
    : folders_(std::move(folders)),
      teacher_(std::move(teacher)),
      supply_(std::move(supply)),
      player_(std::move(player)),
      engine_(engine),
      batch_size_(batch_size),
      writer_(folders_.shards) {
  for (int thread = 0; thread < engine.threads; ++thread)
    tables_.push_back({{}, Random(mix(engine.seed, thread))});
}

bool Labeller::run(const std::function<bool()>& should_pause) {
  std::atomic<bool> is_pausing = false;
  std::atomic<int> working = engine_.threads;
  run_parallel(engine_.threads, [&](int thread, const std::atomic<bool>& failed) {
    const auto goes_on = [&] {
      if (thread == 0) writer_.sync_when_due();
      if (thread == 0 && should_pause()) is_pausing = true;
      return !is_pausing && !failed;
    };
    Table& table = tables_[thread];
    while (goes_on() && fill(table)) step(table);
    --working;
    while (thread == 0 && working > 0 && goes_on())
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
  writer_.sync();
  return std::ranges::none_of(tables_, [&](Table& table) { return fill(table); });
}

void Labeller::stop() {
  for (Table& table : tables_) {
    for (const auto& game : std::exchange(table.games, {})) store(game->record());
  }
  writer_.sync();
}

// False if it stays empty.
bool Labeller::fill(Table& table) {
  if (!table.games.empty()) return true;
  const std::scoped_lock lock(mutex_);
  const std::optional<Shape> shape = supply_->next_shape();
  if (!shape) return false;
  int games = batch_size_ > 0 ? batch_size_ : kGamesOnCpu;
  // A thread waits for its batches, and so has half as many in hand as one of self-play.
  if (const int rows = teacher_->useful_batch(*shape);
      batch_size_ == 0 && engine_.on_gpu() && rows != kAnyBatch) {
    games = std::max(games, 2 * games_to_fill(engine_, rows));
  }
  table.games = supply_->take(*shape, games, teacher_->new_record());
  return true;
}

void Labeller::step(Table& table) {
  std::vector<LabelledGame*> taught;
  std::vector<LabelledGame*> played;
  for (const auto& game : table.games)
    (game->asks_teacher() ? taught : played).push_back(game.get());

  if (!played.empty()) {
    const std::shared_ptr<Evaluator> player = player_().evaluator;
    std::vector<Evaluation> evaluations(played.size());
    table.for_player.requests.clear();
    for (size_t i = 0; i < played.size(); ++i) {
      player->add(table.for_player, played[i]->question(), evaluations[i],
                  /*with_ownership=*/false, table.random.next());
    }
    player->submit(table.for_player);
    player->wait(table.for_player);
    for (size_t i = 0; i < played.size(); ++i) played[i]->take_evaluation(evaluations[i]);
  }

  std::vector<Teacher::Question> questions;
  for (const LabelledGame* game : taught) {
    const int symmetries = symmetry_count(game->question().shape());
    questions.push_back({&game->question(), static_cast<int>(table.random.below(symmetries))});
  }
  std::vector<Label> labels = teacher_->label(questions, table.for_teacher);
  evaluations_ += std::ssize(labels);
  for (size_t i = 0; i < taught.size(); ++i) taught[i]->take_label(std::move(labels[i]));

  std::erase_if(table.games, [&](const auto& game) {
    if (game->is_over()) store(game->record());
    return game->is_over();
  });
}

void Labeller::store(GameRecord game) {
  if (game.labels.empty()) return;
  const std::scoped_lock lock(mutex_);
  folders_.before_writing();
  const int64_t labels = std::ssize(game.labels);
  writer_.write(std::move(game));
  ++games_;
  labels_ += labels;
}

}  // namespace keima
