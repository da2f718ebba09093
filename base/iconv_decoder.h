#pragma once

#include <string>
#include <string_view>

namespace keima {

struct Utf8Text {
  std::string text;
  int faults = 0;  // Each has become U+FFFD.
};

// Turns one encoding into UTF-8 through the C library.
class IconvDecoder {
 public:
  explicit IconvDecoder(std::string_view encoding);
  IconvDecoder(const IconvDecoder&) = delete;
  IconvDecoder& operator=(const IconvDecoder&) = delete;
  ~IconvDecoder();

  // Whether this system has the encoding. If not, nothing may be decoded.
  bool is_available() const;
  Utf8Text decode(std::string_view bytes);

 private:
  void* handle_;
};

}  // namespace keima
