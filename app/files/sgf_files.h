#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "records/record_files.h"
#include "records/seal.h"
#include "records/sgf/game.h"

// What the commands that go through many game records share.
namespace keima {

struct SgfInput {
  Path path;
  Path name;  // Within the folder that was given.
};

// Reports the files that failed, so that the command can go on to the rest.
class SgfFailures {
 public:
  explicit SgfFailures(bool as_json) : as_json_(as_json) {}

  int count() const { return count_; }
  void add(const Path& file, const std::string& message);
  void throw_if_any() const;

 private:
  bool as_json_;
  int count_ = 0;
};

struct CopyFolder {
  Path path;
  std::string purpose;  // For the copies' seals.
};

// A folder stands for the game records under it, but for the command's own copies.
std::vector<SgfInput> find_sgf_inputs(const std::vector<std::string>& operands,
                                      const std::optional<CopyFolder>& out, SgfFailures& failures);

// Visits each input, or each member of one that is an archive. An Error ends only that visit.
void for_each_record(const SgfInput& input, SgfFailures& failures,
                     const std::function<void(const RecordFile&)>& visit);

class SgfCopies {
 public:
  SgfCopies(Path folder, const std::vector<SgfInput>& inputs);

  // Where the copy goes: under the input's name, with .sgf in place of another format's extension,
  // and in a folder for an archive. Throws if that would overwrite an input, or another's copy.
  Path reserve(const SgfInput& input, const RecordFile& file);

 private:
  struct Source {
    Path path;
    std::string member;

    bool operator==(const Source&) const = default;
  };

  Path folder_;
  std::set<Path> inputs_;
  std::map<Path, Source> sources_;
};

// Whether the file is untouched, and each of its games is among these. One may have grown since, or
// have other comments.
bool is_earlier_copy(const SealedFile& file, const std::vector<SgfGame>& games);

}  // namespace keima
