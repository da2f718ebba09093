#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <ranges>
#include <tuple>
#include <vector>

#include "base/random.h"
#include "search/search_options.h"
#include "search/tree.h"

namespace keima {

// One move that the root may play.
struct RootMove {
  int edge = 0;
  float prior = 0;  // Sums to 1 over the root's moves.
};

// What a root policy works with. It lasts for one search.
struct Root {
  const Tree& tree;
  Color player;
  std::vector<RootMove> moves;
  double visit_worth = kNoLimit;

  const Edge& edge(int move) const { return tree.edges(Tree::kRoot)[moves[move].edge]; }
  const TreeNode& child(int move) const { return tree.child(edge(move)); }
  // For the player. The move must have been visited.
  float utility(int move) const { return static_cast<float>(sign(player)) * child(move).utility(); }
  // Visits lag behind values, so a move that has just proved good may have few. With no visits at
  // all, this is the likeliest move.
  int best() const {
    return std::ranges::max(std::views::iota(0, size()), {}, [&](int move) {
      const int visits = child(move).visits;
      const double value = visits > 0 ? utility(move) : 0;
      const double merit = visits > 0 ? std::log(visits) + value / visit_worth : -kNoLimit;
      return std::tuple(merit, value, moves[move].prior);
    });
  }
  int size() const { return static_cast<int>(moves.size()); }
};

// Spends the root's visits and judges the result. Moves are indices into Root::moves. All that it
// knows of the search's progress is in the tree, so leaves may return in any order, or never.
class RootPolicy {
 public:
  static constexpr int kNothingNow = -1;

  virtual ~RootPolicy() = default;

  // The move to visit next. kNothingNow with no leaves in flight means that the search is done.
  virtual int select() = 0;
  virtual int choose_move(Random& random) const = 0;
  // The improved policy, which is the training target.
  virtual std::vector<float> target() const = 0;
};

// `visits` counts the root's own evaluation, and visits kept from earlier searches.
std::unique_ptr<RootPolicy> make_gumbel_root(const Root& root, int visits,
                                             const RootOptions& options, Random& random);
std::unique_ptr<RootPolicy> make_puct_root(const Root& root, int visits, const RootOptions& options,
                                           const SearchOptions& search, Random& random);

}  // namespace keima
