#include "web/player_pool.h"

#include <algorithm>

#include "api/networks.h"
#include "base/text.h"
#include "engine/review/game_review.h"
#include "net/eval/gpu_engine.h"
#include "net/format/network_file.h"

namespace keima {
namespace {

constexpr int kMostLent = 8;
constexpr size_t kGenerationsKept = 3;

}  // namespace

PlayerPool::PlayerPool(const Settings& settings, const Model& model, std::string name,
                       std::optional<RunFolder> run)
    : settings_(settings),
      machine_(settings.engine.resolved()),
      own_(playing_evaluator(model, machine_, settings.play)),
      name_(std::move(name)),
      run_(std::move(run)) {}

void PlayerPool::warm_up(Shape shape) {
  WarmUp(machine_).finish(*own_, shape);
  if (machine_.on_gpu() && run_ && std::filesystem::exists(run_->latest()))
    WarmUp(machine_).finish(*evaluator_named("latest"), shape);
}

std::shared_ptr<Evaluator> PlayerPool::evaluator_named(const std::string& name) {
  if (name.empty()) return own_;
  if (!run_) throw Error("there are no generations, as the server was started without --run");
  const std::optional<int> generation = parse_number<int>(name);
  const Path file = generation ? run_->network(*generation) : run_->latest();
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(file, missing);
  if (missing || (!generation && name != "latest"))
    throw Error("the run has no generation '{:.20}'", name);

  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      loaded_, [&](const Loaded& each) { return each.file == file && each.written == written; });
  if (found != loaded_.end()) {
    loaded_.splice(loaded_.begin(), loaded_, found);
  } else {
    loaded_.push_front(
        {file, written, playing_evaluator(load_network(file), machine_, settings_.play)});
    if (loaded_.size() > kGenerationsKept) loaded_.pop_back();
  }
  return loaded_.front().evaluator;
}

std::shared_ptr<Player> PlayerPool::lend(const Fields& fields, Purpose purpose) {
  PlayerSettings settings = settings_.player_settings(machine_);
  // Someone is waiting, so a clock only ever shortens a move.
  settings.clock_lifts_visits = false;
  // Games must differ, but studies with one seed share the cache.
  if (purpose == Purpose::play) settings.seed = mix(settings.seed, ++moves_asked_);
  if (purpose == Purpose::study) settings = for_study(settings);
  auto player = std::make_unique<Player>(evaluator_named(fields.text("network", "")), settings);
  const bool is_one_too_many = ++lent_ > kMostLent;
  std::shared_ptr<Player> loan(player.release(), [this](Player* returned) {
    delete returned;
    --lent_;
  });
  if (is_one_too_many) throw BusyError("the engine is busy with {} other searches", kMostLent);
  return loan;
}

}  // namespace keima
