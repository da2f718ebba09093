#pragma once

#include <string_view>

// Defines `std::string_view function()`, which gives the contents of a file at build time. The
// assembler copies it in, which takes no time, unlike compiling it as an array.
#define KEIMA_EMBED_FILE(function, path)                                            \
  asm(".pushsection .rodata\n" #function "_begin: .incbin \"" path "\"\n" #function \
      "_end:\n.popsection");                                                        \
  extern "C" const char function##_begin[];                                         \
  extern "C" const char function##_end[];                                           \
  static std::string_view function() { return {function##_begin, function##_end}; }
