#include "train/latest_network.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "net/network_file.h"
#include "train/checkpoint.h"

namespace keima {
namespace {

std::filesystem::file_time_type change_time(const Path& path) {
  std::error_code absent;
  return std::filesystem::last_write_time(path, absent);
}

}  // namespace

LatestNetwork::LatestNetwork(const RunFolder& run, EngineOptions engine)
    : path_(run.latest()), engine_(std::move(engine)) {
  load();
}

NamedNetwork LatestNetwork::current() const {
  const std::scoped_lock lock(mutex_);
  return network_;
}

void LatestNetwork::refresh() {
  try {
    if (change_time(path_) != loaded_time_) load();
  } catch (const Error& error) {
    spdlog::warn("{}", error.what());
  }
}

void LatestNetwork::load() {
  loaded_time_ = change_time(path_);
  const Model model = load_network(path_);
  NamedNetwork network{network_name(model), make_evaluator(model, engine_)};
  const std::scoped_lock lock(mutex_);
  network_ = std::move(network);
}

}  // namespace keima
