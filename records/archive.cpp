#include "records/archive.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/zip_reader.h"

namespace keima {
namespace {

constexpr std::array<std::string_view, 7> kRecordExtensions = {".sgf", ".sgfs", ".gib", ".ngf",
                                                               ".ugf", ".ugi",  ".zip"};

// Archives made on macOS hold a hidden "._" twin of each file.
bool is_record_member(const Path& name) {
  return has_record_name(name) && !name.filename().string().starts_with('.');
}

}  // namespace

bool has_record_name(const Path& file) {
  return std::ranges::count(kRecordExtensions, lower_case(file.extension().string())) > 0;
}

bool may_hold_records(const Path& archive) {
  try {
    const ZipReader zip(archive);
    for (size_t i = 0; i < zip.size(); ++i) {
      if (i == kMaxArchiveMembers || is_record_member(zip.member(i).name)) return true;
    }
    return false;
  } catch (const Error&) {
    return true;
  }
}

void for_each_record_member(std::string_view archive, int64_t max_unpacked_bytes,
                            const MemberVisitor& visit) {
  const ZipReader zip(archive);
  if (zip.size() > kMaxArchiveMembers)
    throw Error("the limit is {} members in an archive", kMaxArchiveMembers);
  std::vector<std::pair<size_t, std::string>> records;
  int64_t total = 0;
  for (size_t i = 0; i < zip.size(); ++i) {
    auto [name, size] = zip.member(i);
    if (!is_record_member(name)) continue;
    if (size > kMaxRecordFileBytes) {
      throw Error("{} unpacks to more than the limit of {} MB", one_line(name),
                  kMaxRecordFileBytes >> 20);
    }
    total += static_cast<int64_t>(size);
    if (total > max_unpacked_bytes)
      throw Error("its records unpack to more than the limit of {} MB", max_unpacked_bytes >> 20);
    records.emplace_back(i, std::move(name));
  }
  for (const auto& record : records) {
    visit(record.second, [&] {
      std::string bytes = zip.read(record.first);
      if (is_zip(bytes)) throw Error("an archive within an archive is not unpacked");
      return bytes;
    });
  }
}

}  // namespace keima
