#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "base/stopwatch.h"
#include "records/sgf/game.h"
#include "records/sgf/tree.h"

namespace keima {

// The games of one file, as clean trees and as their main lines.
struct ReviewSources {
  std::vector<SgfTree> trees;
  std::vector<SgfGame> games;
};

// What `review` prints of a game.
struct ReviewFindings {
  nlohmann::json mistakes = nlohmann::json::array();
  std::vector<std::string> worst = {};
};

// The annotated copy of one file. It holds every game, reviewed or not, and each review keeps its
// findings in the root's KR, so the copy is all that a later command needs in order to go on.
class ReviewCopy {
 public:
  static constexpr const char* kPurpose = "review";

  // Takes over the reviews in the file that are of the same records on the same `terms`. Throws if
  // the file may not be replaced.
  ReviewCopy(Path path, const ReviewSources& sources, uint64_t terms, bool force);

  const Path& path() const { return path_; }
  // Nothing until the game has been reviewed.
  const std::optional<ReviewFindings>& findings(size_t game) const { return games_[game].findings; }
  void add(size_t game, SgfTree annotated, ReviewFindings findings);

  // Each save writes the whole file, so a large one is not saved after every game.
  bool is_save_due() const;
  // Does nothing if there is nothing new. Throws if someone has changed the file meanwhile.
  void save();

 private:
  struct Entry {
    uint64_t source = 0;
    std::string text;
    std::optional<ReviewFindings> findings = {};
  };

  Path path_;
  uint64_t terms_;
  bool force_;
  std::vector<Entry> games_;
  uint64_t saved_hash_ = 0;
  bool has_review_ = false;
  Stopwatch since_save_;
  double save_seconds_ = 0;
};

}  // namespace keima
