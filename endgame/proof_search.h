#pragma once

#include <functional>
#include <vector>

#include "endgame/local_board.h"
#include "endgame/proof_tables.h"

namespace keima {

// Whether one player, the seeker, can force the target's capture or make it pass-alive. Endless
// play is the seeker's failure.
struct Question {
  // A removal is a capture that lasts: the attacker must also keep the target's point.
  enum class Goal : uint8_t { capture, life, removal };

  Goal goal = Goal::capture;
  // The attacker may always retake a ko at once, or else the defender may so many times.
  bool attacker_wins_kos = false;
  int defenders_threats = 3;
  // As in Japanese hypothetical play, a ko is retaken only after a pass for that very ko.
  bool needs_pass_for_ko = false;
};

struct Problem {
  const LocalBoard& board;
  int target;
  Color defender;
  Color to_move;
  int ko = kNoPoint;
  // A number for each point, which is higher for a likelier move after that line. kNoPoint passes.
  std::function<std::vector<float>(const std::vector<int>& line)> move_order = nullptr;
};

// Depth-first proof-number search (Nagai, 2002) on a graph with cycles. A proof never rests on a
// repetition. A refutation may, so it is checked afterwards, until it is closed under every move
// of the seeker.
class ProofSearch {
 public:
  ProofSearch(const Problem& problem, Question question, std::function<bool()> should_stop);

  // Whether the seeker succeeds. Nothing if it was stopped, or its memory is full.
  std::optional<bool> solve();
  // The winner's moves against the longest resistance.
  std::vector<int> main_line() const;
  int64_t nodes() const { return std::ssize(nodes_); }

 private:
  enum class Fate : uint8_t { open, captured, alive };

  struct State {
    LocalState local;
    Color to_move;
    int ko;
    int threats;
    Fate fate;
    LocalBits banned = {};  // Where retaking needs a pass first, which a move there stands for.
  };

  struct Link {
    int node;
    int16_t point;
  };

  // The effort to show that the side to move wins, and that it loses. 0 means that it is shown.
  struct Numbers {
    uint32_t win;
    uint32_t loss;

    bool is_decided() const { return win == 0 || loss == 0; }
  };

  struct Node {
    Numbers numbers;
    int first_link = -1;
    uint32_t work = 0;
    int16_t link_count = 0;
    int16_t best = 0;
    bool is_on_path = false;
    bool is_seekers;
  };

  std::optional<State> after(const State& state, int point) const;
  bool is_removed(const LocalState& before, const LocalStep& step) const;
  void judge(State& state) const;
  int node_of(const State& state);
  void expand(int node, const State& state);
  void search(int node, const State& state, Numbers limits);
  void decide(int node, const State& state);
  bool is_proven(int node) const;
  bool confirm_refutation();

  const Problem& problem_;
  Question question_;
  std::function<bool()> should_stop_;
  Color seeker_;
  State root_;
  BlockList<Node> nodes_;
  BlockList<Link> links_;
  NodeIndex index_;
  std::vector<Link> new_links_;
  std::vector<int> line_;
  bool is_line_from_root_ = true;
  std::array<std::array<uint32_t, 128>, 2> successes_ = {};  // Of each player's move at each point.
  uint32_t steps_ = 0;
};

}  // namespace keima
