#include "base/iconv_decoder.h"

#include <array>
#include <cerrno>
#include <cstdint>

// Conda's <iconv.h> hides the C library's, and renames these to those of another library.
extern "C" {
void* iconv_open(const char* to, const char* from);
size_t iconv(void* handle, char** in, size_t* in_left, char** out, size_t* out_left);
int iconv_close(void* handle);
}

namespace keima {

IconvDecoder::IconvDecoder(std::string_view encoding)
    : handle_(iconv_open("UTF-8", std::string(encoding).c_str())) {}

IconvDecoder::~IconvDecoder() {
  if (is_available()) iconv_close(handle_);
}

bool IconvDecoder::is_available() const { return reinterpret_cast<intptr_t>(handle_) != -1; }

Utf8Text IconvDecoder::decode(std::string_view bytes) {
  Utf8Text result;
  char* in = const_cast<char*>(bytes.data());
  size_t in_left = bytes.size();
  std::array<char, 1 << 15> buffer;
  for (bool is_last = false; !is_last;) {
    // A call with no input gives what is held back, and resets the state.
    is_last = in_left == 0;
    char* out = buffer.data();
    size_t out_left = buffer.size();
    const size_t status = iconv(handle_, is_last ? nullptr : &in, &in_left, &out, &out_left);
    const bool is_fault = status == SIZE_MAX && errno != E2BIG;
    result.text.append(buffer.data(), out);
    if (!is_fault) continue;
    result.text += "\ufffd";
    ++result.faults;
    // Some decoders have already passed the bytes that they refuse.
    if (in_left == 0) continue;
    ++in;
    --in_left;
  }
  return result;
}

}  // namespace keima
