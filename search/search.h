#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/random.h"
#include "core/position.h"
#include "net/features/evaluation.h"
#include "search/move_bans.h"
#include "search/objective.h"
#include "search/ownership_mean.h"
#include "search/root_policy.h"

namespace keima {

// A position that a search wants evaluated. The caller keeps it, so its buffers are reused.
struct Leaf {
  explicit Leaf(Position any) : position(std::move(any)) {}

  Position position;
  Evaluation evaluation;  // For the caller to fill.
  std::vector<NodeId> path;
  // These three are for Evaluator::add.
  uint64_t salt = 0;
  float playout_advantage = 0;
  bool with_ownership = false;
  bool is_horizon = false;              // It is evaluated, but never expanded.
  std::optional<float> sure_lead = {};  // As Objective::sure_lead gives it.
  // Empty until Search::find_priors.
  std::vector<Move> moves;
  std::vector<float> priors;
};

enum class OwnershipDetail : uint8_t { none, root, each_move };

struct SearchPlan {
  int visits = 1;  // With the root's own evaluation, and visits kept from earlier searches.
  RootOptions root;
  std::vector<Move> moves;  // Those that the root may play. If none is legal, it may play any.
  uint64_t seed = 0;
  uint64_t salt = 0;  // Of its evaluations. Searches with one salt share the cache.
  MoveBans bans = {};
  OwnershipDetail ownership = OwnershipDetail::none;
  bool prunes = false;           // Whether a full tree is pruned, or ends the search.
  double playout_advantage = 0;  // For the side to move. See Request.
};

// For the side to move.
struct SearchResult {
  struct Candidate {
    Move move;
    int visits = 0;
    float target = 0;  // Its share of the improved policy.
  };

  Move move;
  Value value;
  int visits = 0;
  std::vector<Candidate> candidates;
};

// A tree search that owns no thread, clock or Evaluator: `gather` hands out leaves, and each comes
// back through `absorb` or `cancel`, in any order. One thread at a time may call it.
class Search {
 public:
  enum class Gathered : uint8_t {
    leaf,     // The leaf needs an evaluation.
    visited,  // A visit reached the end of the game, and needed none.
    blocked,  // Nothing more can be done until a leaf comes back.
    done,
  };

  Search(Position position, const SearchOptions& options);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  const Position& position() const { return position_; }
  int visits() const { return tree_[Tree::kRoot].visits; }
  int planned_visits() const { return plan_.visits; }

  const Tree& tree() const { return tree_; }
  // The root's moves, once it has been evaluated.
  const Root* root() const { return root_policy_ ? &root_ : nullptr; }
  // Over the visits since `start`: those through a root edge, or all.
  const OwnershipMean& ownership(int edge = -1) const;
  void set_memory(int64_t bytes) { tree_.set_cap(bytes); }
  void reserve_memory() { tree_.reserve(); }

  // These three need every leaf to have come back. `play` keeps the tree below the move.
  void reset(const Position& position);
  void play(Move move);
  void start(SearchPlan plan);

  Gathered gather(Leaf& leaf);
  // The part of `absorb` that leaves the tree alone. It may be done first, while another thread
  // gathers or absorbs.
  void find_priors(Leaf& leaf) const;
  void absorb(Leaf& leaf);
  void cancel(const Leaf& leaf);

  // For a leaf whose `gather` was blocked. If it ran into a leaf in flight, this puts a virtual
  // loss on its path, which steers the next ones elsewhere, and gives true.
  bool count_collision(const Leaf& leaf);
  // Takes those losses back. It must come before the next `absorb` or `cancel`.
  void forget_collisions();

  // Needs a started search with at least one visit.
  SearchResult result();

 private:
  bool visit_terminal(const Leaf& leaf);
  void prepare_root();
  void descend(Leaf& leaf, int root_edge);
  void expand(NodeId node, Leaf& leaf);
  void note_ownership(const Leaf& leaf, std::span<const float> ownership, int sign);
  void back_up(const Leaf& leaf, const Value& value);

  Position position_;
  SearchOptions options_;
  Objective objective_;
  Tree tree_;
  SearchPlan plan_;
  Random random_{0};
  float advantage_ = 0;   // Black's, in the evaluations that the tree holds.
  float first_lead_ = 0;  // Black's, in the tree's first evaluation.
  Root root_;
  std::unique_ptr<RootPolicy> root_policy_;  // Made once the root has been evaluated.
  std::vector<OwnershipMean> ownership_;     // The root's, and then each edge's.
  std::vector<NodeId> collisions_;           // Their paths, one after another.
};

}  // namespace keima
