#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/gzip_reader.h"

namespace keima::katago {

// A KataGo file is words, and arrays of floats that are either words too or follow "@BIN@" as raw
// bytes. Every fault is an Error.
class Tokens {
 public:
  // It refuses to unpack more than `max_bytes`.
  Tokens(std::string_view bytes, int64_t max_bytes);

  std::string word();
  int whole(std::string_view meaning, int min, int max);
  float positive(std::string_view meaning);
  std::vector<float> floats(int64_t count);
  // Reads to the end, where gzip keeps its checksum.
  void finish();

 private:
  void check_room(int64_t bytes) const;
  bool refill();
  void skip_space();
  std::string_view next_word();

  GzipReader source_;
  int64_t max_bytes_;
  int64_t bytes_read_ = 0;
  std::vector<char> buffer_;
  std::string_view pending_;
  std::string word_;
};

// Fit to stand in a message.
std::string shown(std::string_view word);

}  // namespace keima::katago
