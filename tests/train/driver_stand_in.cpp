// A program that preloads this finds the NVIDIA driver's device file, though it can use no GPU.

#include <fcntl.h>
#include <unistd.h>

#include <string_view>

extern "C" [[gnu::visibility("default")]] int pretended_access(const char* path,
                                                               int mode) asm("access");

int pretended_access(const char* path, int mode) {
  return std::string_view(path) == "/dev/nvidiactl" ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}
