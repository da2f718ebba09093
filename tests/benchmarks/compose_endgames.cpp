// Writes random sums of small regions whose temperatures are spread evenly from 0.5 to 6.
// Usage: compose_endgames FOLDER COUNT SEED

#include <fmt/format.h>

#include "base/os/files.h"
#include "endgame/analysis.h"
#include "records/sgf/writer.h"
#include "tests/support/endgames.h"

int main(int argc, char** argv) {
  using namespace keima;
  constexpr int kBands = 11;  // Of half a point each.
  if (argc != 4) return 2;
  make_folder(argv[1]);
  Random random(std::stoull(argv[3]));
  EndgameAnalyser analyser(4000);
  const int count = std::stoi(argv[2]);
  std::array<int, kBands> in_band = {};
  for (int made = 0; made < count;) {
    const SgfGame game = composed_endgame({.regions = 3, .largest_region = 9}, random);
    const Endgame endgame = analyser.analyse(replay(game, rules_of(game)), {});
    if (!endgame.is_solved() || endgame.regions.size() < 2) continue;
    const auto band = 2 * endgame.temperature() / kPoint - 1;
    if (band < 0 || band >= kBands || in_band[band] * kBands >= count) continue;
    ++in_band[band];
    write_file(Path(argv[1]) / fmt::format("{:04}.sgf", made++), sgf_text(game), Sync::later);
  }
}
