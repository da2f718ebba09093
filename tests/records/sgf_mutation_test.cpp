#include <gtest/gtest.h>

#include <array>

#include "base/random.h"
#include "tests/fuzz/sgf_target.h"
#include "tests/records/record_samples.h"

namespace keima {
namespace {

using namespace std::string_view_literals;

constexpr std::array kSeeds = {
    "(;FF[4]CA[UTF-8]SZ[5]KM[6,5]RU[NZ]HA[2]PB[李昌镐]AB[aa:ba]PL[W];W[ab]C[a\\]b\\\nc]WL[3.5]\n"
    "(;B[cc];W[bb];AE[cc]AW[ca]PL[B];B[]XX[1][2];W[aa])(;B[dd]LB[aa:x](;W[tt])(;W[ee])))"sv,
    "From: a (b)\r\n(SiZe[4:3]KO[375]AP[foxwq]AddBlack[ba][ab][bc]AW[ca][db][cc][bb]B[cb];W[bb])"sv,
    "(;CA[SJIS]PB[\x83\x5c]PW[\x83\x5d];B[pd])(;CA[gb2312]C[\xba\xda\xcf\xc8];W[dd]C[a [3k]: b])"sv,
    "(;PB[\xc0\xcc\xbc\xbc\xb5\xb9]RU[koSIMPLEscoreAREAsui1]SZ[2];B[aa];W[ab];B[bb];W[ba])"sv,
    "(;CA[KOI8-R]KM[0]AP[foxwq]RU[{\"ko\":\"SIMPLE\"}]C[\xe7\xcf];B[ss]PW[\xe6\x88\x91\xe4])"sv,
    "\xff\xfe(\0;\0B\0[\0a\0a\0]\0C\0[\0\x3d\xd8\x00\xde]\0)\0"sv};

constexpr std::array kPieces = {
    "("sv,      ")"sv,       ";"sv,      "["sv,     "]"sv,         "\\"sv,        ":"sv,
    "\r"sv,     "\0"sv,      ";B[aa]"sv, "W[ba]"sv, "AW[aa:bb]"sv, "AE[ab]"sv,    "PL[2]"sv,
    "SZ[25]"sv, "KM[nan]"sv, "KM[50]"sv, "HA[3]"sv, "CA[Big5]"sv,  "CA[UTF-7]"sv, "\xed\xa0\x80"sv};

void mutate(std::string& bytes, Random& random) {
  const size_t at = random.below(std::ssize(bytes) + 1);
  const size_t length = 1 + random.below(12);
  const std::string_view other = kSeeds[random.below(kSeeds.size())];
  switch (random.below(5)) {
    case 0:
      bytes.replace(at, 1, 1, static_cast<char>(random.next()));
      break;
    case 1:
      bytes.erase(at, length);
      break;
    case 2:
      bytes.insert(at, other.substr(random.below(std::ssize(other)), length));
      break;
    case 3:
      bytes.insert(at, kPieces[random.below(kPieces.size())]);
      break;
    default:
      bytes.insert(bytes.rfind(']', at) + 1, kPieces[random.below(kPieces.size())]);
  }
}

TEST(Mutation, SgfIsRefusedOrSurvivesARoundTrip) {
  Random random(1);
  for (const std::string_view seed : kSeeds) {
    ASSERT_FALSE(parse_sgf(seed).empty());
    for (int i = 0; i < 1000; ++i) {
      std::string bytes(seed);
      for (int64_t changes = random.below(5); changes >= 0; --changes) mutate(bytes, random);
      ASSERT_NO_THROW(exercise_sgf(bytes)) << testing::PrintToString(bytes);
    }
  }
}

constexpr std::array kLinePieces = {
    "\n"sv,         "\r"sv,          ","sv,         " "sv,           "-1"sv,     "25"sv,
    "2147483647"sv, "nan"sv,         "1e99"sv,      "\xff"sv,        "\\HS\n"sv, "\\GS\n"sv,
    "SKI\n"sv,      "INI 0 1 9\n"sv, "LINE:5,"sv,   "PMABBZZ\n"sv,   "IDB[9]"sv, "[Header]\n"sv,
    "[Data]\n"sv,   "ZZ,MK,1\n"sv,   "AA,W1,0\n"sv, "VARIATION\n"sv, ".Fig\n"sv};

void mutate_lines(std::string& bytes, Random& random) {
  const auto line_start = [&] {
    return bytes.rfind('\n', random.below(std::ssize(bytes) + 1)) + 1;
  };
  const size_t at = line_start();
  const size_t length = bytes.find('\n', at) - at;
  const std::string_view piece = kLinePieces[random.below(kLinePieces.size())];
  switch (random.below(6)) {
    case 0:
      bytes.erase(at, length);
      break;
    case 1:
      bytes.insert(line_start(), bytes.substr(at, length) + "\n");
      break;
    case 2:
      bytes.insert(at, piece);
      break;
    case 3:
      bytes.replace(random.below(std::ssize(bytes) + 1), random.below(3), piece);
      break;
    case 4:
      bytes.resize(bytes.size() - random.below(std::ssize(bytes) / 4 + 1));
      break;
    default:
      mutate(bytes, random);
  }
}

TEST(Mutation, ServerRecordsAreRefusedOrSurviveARoundTrip) {
  Random random(2);
  for (const std::string& seed :
       {std::string(kGibSample), std::string(kNgfSample), std::string(kOldNgfSample),
        std::string(kUgfSample), record_fixture("tygem.gib"), record_fixture("A1B2.sgfs")}) {
    ASSERT_FALSE(parse_sgf(seed).empty());
    for (int i = 0; i < 700; ++i) {
      std::string bytes = seed;
      for (int64_t changes = random.below(4); changes >= 0; --changes) mutate_lines(bytes, random);
      ASSERT_NO_THROW(exercise_sgf(bytes)) << testing::PrintToString(bytes);
    }
  }
}

// Most changes keep the length, since an archive is found by its offsets.
TEST(Mutation, AnArchiveIsRefusedOrSurvivesARoundTrip) {
  Random random(3);
  const std::string seed = record_fixture("two-games.zip");
  ASSERT_EQ(parse_sgf(seed).size(), 2);
  for (int i = 0; i < 2000; ++i) {
    std::string bytes = seed;
    for (int64_t changes = random.below(3); changes >= 0; --changes) {
      const uint64_t byte = std::array<uint64_t, 3>{0, 0xff, random.next()}[random.below(3)];
      bytes[random.below(std::ssize(bytes))] = static_cast<char>(byte);
    }
    if (i % 8 == 0) mutate(bytes, random);
    ASSERT_NO_THROW(exercise_sgf(bytes)) << testing::PrintToString(bytes);
  }
}

}  // namespace
}  // namespace keima
