#include "records/record_files.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/zip_reader.h"
#include "records/archive.h"

namespace keima {

std::string RecordFile::name() const {
  return member.empty() ? path.string() : fmt::format("{}: {}", path.string(), one_line(member));
}

void for_each_record_file(const Path& path, const std::function<void(const RecordFile&)>& visit) {
  const std::string bytes = read_file(path, kMaxRecordFileBytes);
  if (!is_zip(bytes)) return visit({path, "", [&] { return std::string(bytes); }});
  bool has_visited = false;
  try {
    for_each_record_member(bytes, kMaxUnpackedBytes,
                           [&](const std::string& member, const auto& unpack) {
                             has_visited = true;
                             visit({path, member, unpack});
                           });
    if (!has_visited) throw Error("the archive holds no SGF game, and no other game record");
  } catch (const Error& error) {
    if (has_visited) throw;
    throw Error("{}: {}", path.string(), error.what());
  }
}

void read_sgf_trees(const RecordFile& file, const SgfTreeVisitor& visit) {
  try {
    bool found = false;
    parse_sgf_trees(file.bytes(), [&](SgfTree tree) {
      found = true;
      tree.origin = file.member;
      visit(std::move(tree));
    });
    if (!found) throw Error("it holds no SGF game, and no GIB, NGF or UGF record");
  } catch (const Error& error) {
    throw Error("{}: {}", file.name(), error.what());
  }
}

}  // namespace keima
