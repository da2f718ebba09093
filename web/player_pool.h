#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include "api/settings.h"
#include "engine/player.h"
#include "train/run/run_folder.h"
#include "web/json_routes.h"

namespace keima {

// Lends each request a Player of its own, on the network that it names. Networks and their caches
// are shared, so a position that was looked at before is quick.
class PlayerPool {
 public:
  enum class Purpose : uint8_t { play, study };

  // The settings must outlive it.
  PlayerPool(const Settings& settings, const Model& model, std::string name,
             std::optional<RunFolder> run);

  const Settings& settings() const { return settings_; }
  const EngineOptions& machine() const { return machine_; }
  const std::string& name() const { return name_; }
  const std::optional<RunFolder>& run() const { return run_; }
  int lent() const { return lent_; }
  // Gets a GPU ready to run the server's own network, and the run's latest, on that board.
  void warm_up(Shape shape);

  // `network` is absent for the server's own, "latest", or a generation's number as a string.
  // Throws a BusyError if too many are out.
  std::shared_ptr<Player> lend(const Fields& fields, Purpose purpose);

 private:
  struct Loaded {
    Path file;
    std::filesystem::file_time_type written;
    std::shared_ptr<Evaluator> evaluator;
  };

  std::shared_ptr<Evaluator> evaluator_named(const std::string& name);

  const Settings& settings_;
  EngineOptions machine_;
  std::shared_ptr<Evaluator> own_;
  std::string name_;
  std::optional<RunFolder> run_;
  std::atomic<int> lent_ = 0;
  std::atomic<uint64_t> moves_asked_ = 0;
  std::mutex mutex_;
  std::list<Loaded> loaded_;  // The last used first.
};

}  // namespace keima
