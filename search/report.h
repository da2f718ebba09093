#pragma once

#include <vector>

#include "search/search.h"

namespace keima {

// What a search thinks of one move, or of the position.
struct MoveInfo {
  Move move;
  int visits = 0;
  Value value;
  float utility = 0;
  float score_spread = 0;  // The standard deviation of the leads that its visits found.
  float prior = 0;
  std::vector<Move> line = {};  // Begins with the move.
  std::vector<int> line_visits = {};
  std::vector<float> ownership = {};

  // Two standard errors of the win rate, were its visits as many games.
  float margin() const;
};

struct SearchReport {
  MoveInfo position;
  std::vector<MoveInfo> moves;  // The best first.
  std::vector<float> policy;    // By Shape::index, with -1 for an illegal move.
};

struct ReportShape {
  Color view = Color::black;  // Whom the figures are for.
  int min_moves = 0;          // Moves with no visit are listed only to make up this number.
  int max_moves = kMaxSize * kMaxSize + 1;
  int line_length = 15;
};

// The root must have been evaluated. Leaves may be in flight.
SearchReport make_report(const Search& search, const ReportShape& shape);

}  // namespace keima
