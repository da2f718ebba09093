#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/os/files.h"

namespace keima {

constexpr int64_t kMaxRecordFileBytes = 64 << 20;
constexpr size_t kMaxArchiveMembers = 100'000;

// Whether the extension is that of a format of game records, or of a zip archive.
bool has_record_name(const Path& file);
// False only for a sound archive in which no member has such a name.
bool may_hold_records(const Path& archive);

// `unpack` gives the member's bytes, or throws.
using MemberVisitor =
    std::function<void(const std::string& name, const std::function<std::string()>& unpack)>;

// Visits the members of a zip archive that have the names of records, in the archive's order.
// The limits are checked against its directory, before anything is unpacked.
void for_each_record_member(std::string_view archive, int64_t max_unpacked_bytes,
                            const MemberVisitor& visit);

}  // namespace keima
