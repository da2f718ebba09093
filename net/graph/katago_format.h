#pragma once

#include <string_view>

// What KataGo's networks take and give. docs/formats.md has the details.
namespace keima::katago {

constexpr std::string_view kFeatures = "katago-7";
// The same, but areas are pass-alive only if they would be so with suicide allowed.
constexpr std::string_view kSuicideProofFeatures = "katago-7-suicide-proof";
// As Keima's own, but a draw is a game with no result, and the score is in points, given a result.
constexpr std::string_view kOutputs = "katago-1";

constexpr int kPlanes = 22;
constexpr int kGlobals = 19;
constexpr int kRecentMoves = 5;

// Those left out are for KataGo's own clean-up phases, and stay zero.
struct Plane {
  static constexpr int kOnBoard = 0;
  static constexpr int kOurStone = 1;
  static constexpr int kTheirStone = 2;
  static constexpr int kOneLiberty = 3;  // Then two and three.
  static constexpr int kKoBan = 6;
  static constexpr int kLastMove = 9;  // Then the four before it.
  static constexpr int kLadder = 14;   // Then those of one and two moves ago.
  static constexpr int kLadderAtari = 17;
  static constexpr int kOurArea = 18;
  static constexpr int kTheirArea = 19;
};

struct Global {
  static constexpr int kLastMovePassed = 0;  // Then the four before it.
  static constexpr int kKomi = 5;
  static constexpr int kSuperko = 6;
  static constexpr int kSuperkoKind = 7;
  static constexpr int kSuicide = 8;
  static constexpr int kTerritory = 9;
  static constexpr int kSekiTax = 10;
  static constexpr int kGroupTax = 11;
  static constexpr int kPassEnds = 14;
  static constexpr int kHasAdvantage = 15;
  static constexpr int kAdvantage = 16;
  static constexpr int kButton = 17;
  static constexpr int kKomiParity = 18;
};

}  // namespace keima::katago
