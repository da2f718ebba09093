#pragma once

#include <functional>
#include <optional>

#include "net/eval/evaluator.h"
#include "search/search.h"

namespace keima {

struct DeadStoneEstimate;

// The choice of one move. Keima's networks know only games that are played until every dead stone
// is captured, so near the end its first choice may be doubted, and a second search made among the
// moves that suit the rules. The caller runs the searches.
class PassCheck {
 public:
  // With `cleans_up`, it does not pass while the opponent has a dead stone.
  PassCheck(Search& search, Evaluator& evaluator, SearchPlan plan, bool cleans_up = false);

  // Takes the result of the search. Gives nothing if it has started another instead.
  std::optional<SearchResult> conclude(const std::function<bool()>& is_hurried = [] {
    return false;
  });

 private:
  std::vector<Move> better_moves(Move choice, const std::function<bool()>& is_hurried);
  std::vector<Move> last_moves(Move choice, const DeadStoneEstimate& estimate);
  std::vector<Move> captures_before_passing() const;

  Search& search_;
  Evaluator& evaluator_;
  SearchPlan plan_;
  bool cleans_up_;
  std::optional<SearchResult> doubted_;
  bool may_keep_doubted_ = false;
};

}  // namespace keima
