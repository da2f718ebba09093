#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/move.h"
#include "core/rules.h"

namespace keima {

// Go as its rules are written, with whole boards kept and nothing incremental.
class SlowRules {
 public:
  SlowRules(Shape shape, Rules rules)
      : shape_(shape), rules_(rules), boards_{std::string(shape.area(), '.')} {}

  const std::string& board() const { return boards_.back(); }
  char player() const { return boards_.size() % 2 == 1 ? 'X' : 'O'; }

  // The board after a stone of `player`, whether or not that is legal.
  std::string after(int point, char player) const {
    std::string next = board();
    next[point] = player;
    return without_breathless(without_breathless(next, player == 'X' ? 'O' : 'X'), player);
  }

  bool is_legal(int point) const {
    if (board()[point] != '.') return false;
    const std::string next = after(point, player());
    if (next[point] == '.' && (!rules_.suicide || next == board())) return false;
    for (int age = 1; age <= boards_.size(); ++age) {
      const bool counts = rules_.ko == KoRule::positional ||
                          (rules_.ko == KoRule::situational ? age % 2 == 0 : age == 2);
      // Simple ko is about retaking one stone, which a suicide never does.
      if (rules_.ko == KoRule::simple && next[point] == '.') continue;
      if (counts && boards_[boards_.size() - age] == next) return false;
    }
    return true;
  }

  void play(Move move) {
    boards_.push_back(move.is_pass() ? board() : after(shape_.index(move), player()));
  }

  // The points next to the connected points of one colour.
  std::set<int> border(const std::string& board, int start) const {
    std::set<int> inside = {start};
    std::set<int> around;
    for (std::vector<int> open = {start}; !open.empty();) {
      const Move at = shape_.move(open.back());
      open.pop_back();
      for (const auto& [x, y] : {std::pair(at.x() - 1, at.y()),
                                 {at.x() + 1, at.y()},
                                 {at.x(), at.y() - 1},
                                 {at.x(), at.y() + 1}}) {
        if (x < 0 || y < 0 || x >= shape_.width || y >= shape_.height) continue;
        const int next = y * shape_.width + x;
        if (board[next] != board[start])
          around.insert(next);
        else if (inside.insert(next).second)
          open.push_back(next);
      }
    }
    return around;
  }

  int reaches(const std::string& board, int start, char color) const {
    return static_cast<int>(
        std::ranges::count_if(border(board, start), [&](int at) { return board[at] == color; }));
  }

  int area_lead() const {
    int lead = 0;
    for (int point = 0; point < shape_.area(); ++point) {
      const auto belongs = [&](char color) {
        return board()[point] == '.' ? reaches(board(), point, color) > 0 : board()[point] == color;
      };
      lead += static_cast<int>(belongs('X')) - static_cast<int>(belongs('O'));
    }
    return lead;
  }

 private:
  std::string without_breathless(const std::string& board, char color) const {
    std::string next = board;
    for (int point = 0; point < shape_.area(); ++point) {
      if (board[point] == color && reaches(board, point, '.') == 0) next[point] = '.';
    }
    return next;
  }

  Shape shape_;
  Rules rules_;
  std::vector<std::string> boards_;
};

}  // namespace keima
