// libFuzzer's way in. KEIMA_FUZZ names the parser: sgf, gtp or json.

#include <spdlog/spdlog.h>

#include <cstdlib>

#include "tests/fuzz/protocol_targets.h"
#include "tests/fuzz/sgf_target.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::string parser = [] {
    spdlog::set_level(spdlog::level::off);
    const char* name = std::getenv("KEIMA_FUZZ");
    return name == nullptr ? "sgf" : name;
  }();
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (parser == "sgf") keima::exercise_sgf(bytes);
  if (parser == "gtp") keima::exercise_gtp(bytes);
  if (parser == "json") keima::exercise_analysis(bytes);
  return 0;
}
