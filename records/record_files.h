#pragma once

#include <functional>
#include <string>

#include "base/os/files.h"
#include "records/sgf/parser.h"

// For callers that go on after a bad member of an archive. Others use records/sgf/reader.h.
namespace keima {

// A file of games, or one member of an archive.
struct RecordFile {
  Path path;
  std::string member;  // Empty outside an archive.
  std::function<std::string()> bytes;

  // For messages: "game.sgf" or "games.zip: game.sgf".
  std::string name() const;
};

// A RecordFile lasts only for its visit. Throws if the path cannot be read, or is an archive that
// is past a limit or holds no record.
void for_each_record_file(const Path& path, const std::function<void(const RecordFile&)>& visit);
// Finds at least one game, or throws. Puts the file's name in every Error, the visitor's too.
void read_sgf_trees(const RecordFile& file, const SgfTreeVisitor& visit);

}  // namespace keima
