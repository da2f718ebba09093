#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/os/files.h"

namespace keima {

// An archive with no member starts with its end record.
inline bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

// Unpacks a zip archive one member at a time. Damage gives an Error.
class ZipReader {
 public:
  struct Member {
    std::string name;   // In UTF-8, with '/' between folders. A folder's name ends in one.
    uint64_t size = 0;  // Unpacked. `read` never gives more.
  };

  // The bytes must outlive it.
  explicit ZipReader(std::string_view bytes);
  explicit ZipReader(const Path& file);
  ZipReader(const ZipReader&) = delete;
  ZipReader& operator=(const ZipReader&) = delete;
  ~ZipReader();

  size_t size() const;
  Member member(size_t index) const;
  std::string read(size_t index) const;

 private:
  struct Archive;

  std::unique_ptr<Archive> archive_;
};

}  // namespace keima
