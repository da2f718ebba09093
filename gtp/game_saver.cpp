#include "gtp/game_saver.h"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <chrono>

#include "base/error.h"
#include "base/random.h"
#include "records/sgf/writer.h"

namespace keima {

GameSaver::GameSaver(std::optional<Path> folder) : folder_(std::move(folder)) {
  if (folder_) make_folder(*folder_);
}

void GameSaver::start_new_game() {
  file_.reset();
  names_ = {};
  last_text_.clear();
}

void GameSaver::save(SgfGame record) {
  if (!folder_) return;
  // Someone may have annotated the file, with the game still going on. It then goes on in another.
  if (file_ && was_changed()) file_.reset();
  if (!file_) {
    last_text_.clear();
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    date_ = fmt::format("{:%F}", now);
    // A bridge may run several engines on one folder.
    file_ = *folder_ / fmt::format("{:%Y%m%d-%H%M%S}-{:08x}.sgf", now, fresh_seed() >> 32);
  }
  if (!names_[0].empty()) record.black_name = names_[0];
  if (!names_[1].empty()) record.white_name = names_[1];
  record.date = date_;
  std::string text = sgf_text(record);
  if (text == last_text_) return;
  try {
    write_file(*file_, text, Sync::later);
    saved_text_ = text;
  } catch (const Error& error) {
    spdlog::warn("the game was not saved: {}", error.what());
    if (failure_.empty()) failure_ = error.what();
  }
  last_text_ = std::move(text);
}

void GameSaver::throw_if_failed() const {
  if (!failure_.empty()) throw Error("a game could not be saved: {}", failure_);
}

bool GameSaver::was_changed() const {
  try {
    return read_part(*file_, 0, std::ssize(saved_text_) + 1) != saved_text_;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace keima
