#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace keima {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// Unpacks gzip a piece at a time. Bytes that are not gzip come out as they are.
class GzipReader {
 public:
  // The bytes must outlive it.
  explicit GzipReader(std::string_view bytes);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  // Gives how much it filled, which is 0 only at the end. Throws if the data is damaged or cut
  // short.
  size_t read(std::span<char> buffer);

 private:
  struct Stream;

  std::string_view rest_;
  std::unique_ptr<Stream> stream_;  // Null for bytes that are not packed.
  bool has_ended_ = false;
};

}  // namespace keima
