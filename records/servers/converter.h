#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records/sgf/parser.h"
#include "records/sgf/values.h"

// What the readers of the servers' formats share. Each turns lines of text into an SGF tree.
namespace keima {

struct RecordLine {
  std::string_view text;  // Trimmed.
  int number = 0;
};
using RecordLines = std::span<const RecordLine>;

// Trimmed, and with the empty ones kept.
std::vector<std::string_view> split_fields(std::string_view text, char separator);
// Empty if there are too few.
std::string_view field_at(std::string_view text, char separator, size_t index);
// From "2015- 8-29-22-56", "2012年11月22日" or "20170316 [09:37]". Empty if there is none.
std::string iso_date(std::string_view text);
// SGF's "5k", "3d" or "9p", from "5K", "3D*", "9DP", "1급" or "初段". Other text stays as it is.
std::string sgf_rank(std::string_view text);
// Throws "line N: 'TEXT' WHY".
[[noreturn]] void refuse_line(const RecordLine& line, std::string_view why);

class RecordBuilder {
 public:
  Shape shape() const { return shape_; }
  int move_count() const { return moves_; }
  SgfTree& tree() { return tree_; }

  // Leaves out an empty value.
  void set_fact(std::string_view name, std::string_view value, int line = 0);
  void set_size(std::string_view value, const RecordLine& line);
  void set_player(Color player, std::string_view name, std::string_view rank);
  void set_komi(double points, int line);
  // Tygem and WBaduk state no rules. They count territory, but relay Chinese games too.
  void set_rules_by_komi(double points);
  void place_fixed_handicap(std::string_view stones, const RecordLine& line);

  // From 0 at the top left. Throws if it is off the board.
  Move point(int x, int y, const RecordLine& line) const;
  // Continues the main line, which must be whole before a variation is added.
  void play(Turn turn, int line);
  int add_variation(int parent, Turn turn, int line);
  Color next_player() const;
  void add_comment(int node, const RecordLine& line);
  // Once a game for each text.
  void warn(int line, const std::string& what);

 private:
  SgfTree tree_;
  Shape shape_ = {19, 19};
  int moves_ = 0;  // Also the index of the main line's last node.
  std::set<std::string> warned_;
};

}  // namespace keima
