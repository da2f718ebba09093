#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/random.h"
#include "core/position.h"
#include "net/evaluation.h"
#include "search/root_policy.h"

namespace keima {

// A position that a search wants evaluated. The caller keeps it, so its buffers are reused.
struct Leaf {
  explicit Leaf(Position any) : position(std::move(any)) {}

  Position position;
  Evaluation evaluation;  // For the caller to fill.
  std::vector<NodeId> path;
  uint64_t salt = 0;  // For Evaluator::add.
};

struct SearchPlan {
  int visits = 1;  // With the root's own evaluation, and visits kept from earlier searches.
  RootOptions root;
  std::vector<Move> moves;  // Those that the root may play. If none is legal, it may play any.
  uint64_t seed = 0;
  uint64_t salt = 0;  // Of its evaluations. Searches with one salt share the cache.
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

  // These three need every leaf to have come back. `play` keeps the tree below the move.
  void reset(const Position& position);
  void play(Move move);
  void start(SearchPlan plan);

  Gathered gather(Leaf& leaf);
  void absorb(const Leaf& leaf);
  void cancel(const Leaf& leaf);

  // Needs a started search with at least one visit.
  SearchResult result();

 private:
  void prepare_root();
  void descend(Leaf& leaf, int root_edge);
  void expand(NodeId node, const Leaf& leaf);
  void back_up(const Leaf& leaf, const Value& value);

  Position position_;
  SearchOptions options_;
  Tree tree_;
  SearchPlan plan_;
  Random random_{0};
  Root root_;
  std::unique_ptr<RootPolicy> root_policy_;  // Made once the root has been evaluated.
  std::vector<Move> legal_moves_;
  std::vector<float> priors_;
};

}  // namespace keima
