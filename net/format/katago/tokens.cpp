#include "net/format/katago/tokens.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace keima::katago {
namespace {

constexpr size_t kBufferBytes = 1 << 16;
constexpr size_t kLongestWord = 256;
constexpr size_t kLongestShown = 60;
constexpr std::string_view kBinaryMark = "@BIN@";

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// As a double, since a weight may be too small for a float.
float to_float(std::string_view word) {
  const std::optional<double> number = parse_number<double>(word);
  if (!number) throw Error("'{}' is no number", shown(word));
  return static_cast<float>(*number);
}

}  // namespace

std::string shown(std::string_view word) {
  return one_line(to_utf8(word.substr(0, kLongestShown)));
}

Tokens::Tokens(std::string_view bytes, int64_t max_bytes)
    : source_(bytes), max_bytes_(max_bytes), buffer_(kBufferBytes) {}

void Tokens::check_room(int64_t bytes) const {
  if (bytes_read_ - std::ssize(pending_) + bytes > max_bytes_)
    throw Error("it unpacks to more than {} MB, the limit for a file of its size",
                max_bytes_ >> 20);
}

bool Tokens::refill() {
  if (!pending_.empty()) return true;
  check_room(0);
  pending_ = {buffer_.data(), source_.read(buffer_)};
  bytes_read_ += std::ssize(pending_);
  return !pending_.empty();
}

void Tokens::skip_space() {
  while (refill() && is_space(pending_.front())) pending_.remove_prefix(1);
  if (pending_.empty()) throw Error("it is cut short");
}

std::string_view Tokens::next_word() {
  skip_space();
  word_.clear();
  while (refill() && !is_space(pending_.front())) {
    if (word_.size() == kLongestWord) throw Error("it has a word of over {} bytes", kLongestWord);
    word_ += pending_.front();
    pending_.remove_prefix(1);
    if (word_ == kBinaryMark) return word_;
  }
  // A whole file ends its last line.
  if (pending_.empty()) throw Error("it is cut short");
  return word_;
}

std::string Tokens::word() { return std::string(next_word()); }

int Tokens::whole(std::string_view meaning, int min, int max) {
  const std::optional<int> number = parse_number<int>(next_word());
  if (number && *number >= min && *number <= max) return *number;
  if (min == max) throw Error("{} is '{}', not {}", meaning, shown(word_), min);
  throw Error("{} is '{}', not from {} to {}", meaning, shown(word_), min, max);
}

float Tokens::positive(std::string_view meaning) {
  const float number = to_float(next_word());
  if (number > 0 && std::isfinite(number)) return number;
  throw Error("{} is '{}', not a positive number", meaning, shown(word_));
}

std::vector<float> Tokens::floats(int64_t count) {
  static_assert(std::endian::native == std::endian::little);
  check_room(count * int64_t{sizeof(float)});
  std::vector<float> values(count);
  if (next_word() != kBinaryMark) {
    for (int64_t i = 0; i < count; ++i) values[i] = to_float(i == 0 ? word_ : next_word());
    return values;
  }
  auto* to = reinterpret_cast<char*>(values.data());
  for (size_t left = count * sizeof(float); left > 0;) {
    if (!refill()) throw Error("it is cut short");
    const size_t copied = pending_.copy(to, left);
    pending_.remove_prefix(copied);
    to += copied;
    left -= copied;
  }
  return values;
}

void Tokens::finish() {
  do {
    pending_ = {};
  } while (refill());
}

}  // namespace keima::katago
