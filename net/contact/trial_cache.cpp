#include "net/contact/trial_cache.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "net/contact/contact_json.h"

namespace keima {
namespace {

constexpr int64_t kMaxTrialFileBytes = 1 << 20;

std::optional<Path> trial_folder() {
  for (const auto& [variable, below] : {std::pair{"KEIMA_FIRST_CONTACT", ""},
                                        {"KEIMA_CACHE", "first-contact"},
                                        {"XDG_CACHE_HOME", "keima/first-contact"},
                                        {"HOME", ".cache/keima/first-contact"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return Path(folder) / below;
  }
  return std::nullopt;
}

}  // namespace

TrialCache::TrialCache(std::string key) : key_(std::move(key)), file_(trial_folder()) {
  if (file_) *file_ /= fmt::format("{:016x}.json", hash_text(key_));
}

std::vector<Trial> TrialCache::read() const {
  if (!file_) return {};
  try {
    const auto json = nlohmann::json::parse(read_file(*file_, kMaxTrialFileBytes));
    if (json.at("key") == key_) return json.at("trials");
  } catch (const std::exception& error) {
    spdlog::debug("no first contact is kept: {}", error.what());
  }
  return {};
}

void TrialCache::write(const std::vector<Trial>& trials) const {
  try {
    if (!file_) throw Error("HOME is not set");
    make_folder(file_->parent_path());
    write_file(*file_, json_line({{"key", key_}, {"trials", trials}}));
  } catch (const std::exception& error) {
    spdlog::warn("first contact cannot be kept, so the next start will repeat it: {}",
                 error.what());
  }
}

void TrialCache::lock(double seconds) {
  if (!file_) return;
  try {
    make_folder(file_->parent_path());
    lock_.emplace(Path(*file_).replace_extension("lock"));
  } catch (const std::exception&) {
    return;  // `write` will say why.
  }
  if (lock_->try_lock()) return;
  spdlog::info("Waiting for another process, which is making the same first contact");
  const Stopwatch clock;
  while (!lock_->try_lock() && clock.seconds() < seconds && !stop_requested())
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

}  // namespace keima
