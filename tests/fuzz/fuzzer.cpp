// libFuzzer's entry points. KEIMA_FUZZ names the reader: see docs/building.md.

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <map>

#include "tests/fuzz/file_targets.h"
#include "tests/fuzz/protocol_targets.h"
#include "tests/fuzz/sgf_target.h"

namespace keima {
namespace {

struct Target {
  std::function<void(std::string_view)> exercise;
  const FileTarget* packing = nullptr;  // Null for plain text.
};

Target choose_target() {
  spdlog::set_level(spdlog::level::off);
  const auto packed = [](const FileTarget& file) { return Target{file.exercise, &file}; };
  const std::map<std::string, Target> targets = {{"sgf", {exercise_sgf}},
                                                 {"gtp", {exercise_gtp}},
                                                 {"json", {exercise_analysis}},
                                                 {"safetensors", packed(kSafetensorsTarget)},
                                                 {"katago", packed(kKataGoTarget)},
                                                 {"shard", packed(kShardTarget)},
                                                 {"unfinished", packed(kUnfinishedTarget)}};
  const char* name = std::getenv("KEIMA_FUZZ");
  const auto found = targets.find(name == nullptr ? "sgf" : name);
  if (found != targets.end()) return found->second;
  fmt::print(stderr, "KEIMA_FUZZ is '{}', but must be one of:", name);
  for (const auto& [known, target] : targets) fmt::print(stderr, " {}", known);
  fmt::print(stderr, "\n");
  std::_Exit(2);
}

const Target& chosen_target() {
  static const Target target = choose_target();
  return target;
}

}  // namespace
}  // namespace keima

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keima::chosen_target().exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}

// Changes the unpacked form, so that the examples and the findings are still real files. One change
// in eight goes to the packed bytes, since the code that unpacks them must be tried too.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  constexpr size_t kRoomToGrow = 256;
  const keima::FileTarget* packing = keima::chosen_target().packing;
  if (packing == nullptr || seed % 8 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::string unpacked = packing->unpack({reinterpret_cast<const char*>(data), size});
  const size_t used = unpacked.size();
  unpacked.resize(used + kRoomToGrow);
  unpacked.resize(
      LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(unpacked.data()), used, unpacked.size()));
  return packing->pack(unpacked).copy(reinterpret_cast<char*>(data), max_size);
}
// NOLINTEND(readability-identifier-naming)
