#include <spdlog/spdlog.h>

#include <array>

#include "net/format/network_file.h"
#include "net/format/tensor_file.h"
#include "tests/fuzz/file_targets.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

using namespace std::string_view_literals;

using Mutator = void (*)(std::string& bytes, Random& random);

std::string fixture(const char* folder, std::string_view extension) {
  const Path root = Path(KEIMA_SOURCE_DIR) / "tests/fixtures" / folder;
  return read_file(list_files(root, extension).at(0), 1 << 20);
}

template <typename List>
std::string_view one_of(const List& list, Random& random) {
  return list[random.below(std::ssize(list))];
}

// Binary fields are overwritten with the integers and floats that are likeliest to do harm.
void mutate_binary(std::string& bytes, Random& random) {
  constexpr std::array kValues = {"\0"sv,
                                  "\1"sv,
                                  "\2"sv,
                                  "\3"sv,
                                  "\x19"sv,
                                  "\x7f"sv,
                                  "\xff"sv,
                                  "\xff\x7f"sv,
                                  "\0\0\xc0\x7f"sv,
                                  "\xff\xff\x7f\x7f"sv,
                                  "\xff\xff\xff\xff"sv};
  size_t at = random.below(std::ssize(bytes) + 1);
  // The fields that describe a whole game are few, and stand at the start of its record.
  if (const size_t record = bytes.rfind("KGAM", at); record < at && random.chance(0.5))
    at = std::min<size_t>(record + random.below(100), bytes.size());
  const std::string_view value = one_of(kValues, random);
  switch (random.below(8)) {
    case 0:
      bytes.erase(at, 1 + random.below(40));
      break;
    case 1:
      bytes.insert(at, bytes.substr(random.below(std::ssize(bytes) + 1), random.below(40)));
      break;
    case 2:
      bytes.replace(at, 1, 1, static_cast<char>(random.next()));
      break;
    default:
      bytes.replace(at, value.size(), value);
  }
}

// A word of a network's description gives way to a number or to another of its words.
void mutate_words(std::string& bytes, Random& random) {
  constexpr std::array kNumbers = {"0"sv,    "1"sv,    "2"sv,     "3"sv,          "5"sv,  "-1"sv,
                                   "8192"sv, "1e30"sv, "1e-44"sv, "2147483647"sv, "[]"sv, "null"sv};
  if (random.chance(0.25)) return mutate_binary(bytes, random);
  const auto pick_word = [&](const char* starts_at) -> std::pair<size_t, size_t> {
    constexpr const char* kSeparators = "\n:,[]{}\"\\";
    const size_t mark = bytes.find_first_of(starts_at, random.below(std::ssize(bytes) + 1));
    const size_t start = std::min(bytes.find_first_not_of(kSeparators, mark), bytes.size());
    return {start, std::min<size_t>(bytes.find_first_of(kSeparators, start) - start, 40)};
  };
  const auto [start, length] = pick_word("\n:,");
  const auto [other, other_length] = pick_word("\n:");
  bytes.replace(start, length,
                random.chance(0.6) ? std::string(one_of(kNumbers, random))
                                   : bytes.substr(other, other_length));
}

// Gives how many changed copies of the file could still be read.
int count_read(const FileTarget& target, const std::string& file, Mutator mutate, int trials) {
  spdlog::set_level(spdlog::level::off);
  const std::string unpacked = target.unpack(file);
  EXPECT_TRUE(target.exercise(file));
  EXPECT_TRUE(target.exercise(target.pack(unpacked)));
  Random random(1);
  int read = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const bool stays_packed = trial % 8 == 0;
    std::string bytes = stays_packed ? file : unpacked;
    for (int64_t changes = random.below(2); changes >= 0; --changes) mutate(bytes, random);
    EXPECT_NO_THROW(read += target.exercise(stays_packed ? bytes : target.pack(bytes)))
        << "trial " << trial;
  }
  return read;
}

// If none were read, a checksum would be keeping the changes from the parser.
void expect_both_outcomes(const FileTarget& target, const std::string& file, Mutator mutate,
                          int trials) {
  const int read = count_read(target, file, mutate, trials);
  EXPECT_GT(read, 0);
  EXPECT_LT(read, trials);
}

// The first game alone, so that damage to it cannot hide behind the others.
std::string first_game(const FileTarget& target, const std::string& file) {
  const std::string unpacked = target.unpack(file);
  const size_t record = unpacked.find("KGAM") + 1;
  return target.pack(
      unpacked.substr(0, std::min(unpacked.find("KGAM", record), unpacked.find("KUNF", record))));
}

TEST(Mutation, ASafetensorsNetworkIsRefusedOrRuns) {
  // This small network has every kind of layer that a transformer needs.
  const std::string transformer =
      serialise_network(parse_network(fixture("katago/17.bin.gz", ""), "seed"));
  expect_both_outcomes(kSafetensorsTarget, transformer, mutate_words, 300);
  expect_both_outcomes(kSafetensorsTarget, fixture("run-1/latest.safetensors", ""), mutate_words,
                       200);
}

TEST(Mutation, AKataGoNetworkIsRefusedOrRuns) {
  for (const char* name : {"katago/8.txt.gz", "katago/15.bin.gz", "katago/17.bin.gz"})
    expect_both_outcomes(kKataGoTarget, fixture(name, ""), mutate_words, 150);
}

TEST(Mutation, AShardGivesOnlySoundGames) {
  const std::string shard = fixture("run-1/games", ".games");
  expect_both_outcomes(kShardTarget, first_game(kShardTarget, shard), mutate_binary, 1000);
  EXPECT_GT(count_read(kShardTarget, shard, mutate_binary, 50), 25);
}

TEST(Mutation, AFileOfUnfinishedGamesGivesOnlySoundGames) {
  const std::string file = fixture("unfinished-1", ".unfinished");
  expect_both_outcomes(kUnfinishedTarget, first_game(kUnfinishedTarget, file), mutate_binary, 1000);
  EXPECT_GT(count_read(kUnfinishedTarget, file, mutate_binary, 50), 25);
}

// Code that copies JSON recurses, so deep nesting could overflow the stack.
TEST(Mutation, DeepNestingInANetworkIsRefused) {
  const std::string deep = R"({"a":)" + std::string(100'000, '[') + std::string(100'000, ']') +
                           R"(,"b":0,"c":0,"nodes":[],"outputs":{}})";
  EXPECT_FALSE(kSafetensorsTarget.exercise(kSafetensorsTarget.pack(deep)));
  TensorFile file = parse_tensor_file(fixture("run-1/latest.safetensors", ""));
  file.metadata["graph"] = deep;
  EXPECT_FALSE(kSafetensorsTarget.exercise(serialise(file)));
}

}  // namespace
}  // namespace keima
