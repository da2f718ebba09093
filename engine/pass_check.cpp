#include "engine/pass_check.h"

#include <algorithm>

#include "core/scoring.h"
#include "engine/adviser.h"
#include "engine/ending/sensible_moves.h"

namespace keima {
namespace {

// A smaller gain is within the network's noise, or the worth of who fills the last neutral point.
constexpr float kClearPoints = 2;
constexpr int kLineLength = 2;
// A network that knows endings is believed for much less.
constexpr float kSurePoints = 0.5F;
constexpr float kSureWinrate = 0.02F;

// Only at the end of a game can a move be so, and not while a ko is being fought.
bool may_be_needless(const Position& position, Evaluator& evaluator) {
  if (!position.rules().removes_dead_stones) return false;
  if (position.recent_move(0) == Move::pass()) return true;
  const Board& board = position.board();
  if (4 * (board.stone_count(Color::black) + board.stone_count(Color::white)) <
      board.shape().area())
    return false;
  bool has_ko = false;
  board.for_each_point([&](Move move, Cell) { has_ko |= position.legality(move) == Legality::ko; });
  return !has_ko &&
         is_nearly_over(position, quick_dead_stones(position, evaluator, [] { return true; }));
}

const Edge& root_edge(const Search& search, Move move) {
  const std::span<const Edge> edges = search.tree().edges(Tree::kRoot);
  return *std::ranges::find(edges, move, &Edge::move);
}

// The mover's lead in area once the search's line after that move is played, and dead stones are
// off.
float lead_after(const Search& search, Move move, Evaluator& evaluator,
                 const std::function<bool()>& is_hurried) {
  const Tree& tree = search.tree();
  Position position = search.position();
  position.set_variant(nullptr);
  position.set_rules({position.rules().ko, position.rules().suicide}, 0);
  const Edge* edge = &root_edge(search, move);
  for (int ply = 0; ply < kLineLength && edge != nullptr; ++ply) {
    position.play(edge->move);
    edge = tree.most_visited(*edge);
  }
  return lead_of(search.position().to_move(), position,
                 quick_dead_stones(position, evaluator, is_hurried).dead);
}

Value searched_value(const Search& search, Move move) {
  const TreeNode& child = search.tree().child(root_edge(search, move));
  const TreeNode& node = child.visits > 0 ? child : search.tree()[Tree::kRoot];
  return search.position().to_move() == Color::black ? node.value() : node.value().for_opponent();
}

// A small network sees dangers that are not there, and rollouts miss those that take skill. So the
// search must find the danger, and rollouts must bear it out.
bool is_clearly_better(const Search& search, Move move, Move other, Evaluator& evaluator,
                       const std::function<bool()>& is_hurried) {
  const Value ours = searched_value(search, move);
  const Value others = searched_value(search, other);
  if (evaluator.capabilities(search.position().shape()).knows_endings)
    return ours.score - others.score > kSurePoints ||
           ours.winrate() - others.winrate() > kSureWinrate;
  return ours.score - others.score > kClearPoints &&
         lead_after(search, move, evaluator, is_hurried) -
                 lead_after(search, other, evaluator, is_hurried) >
             kClearPoints;
}

}  // namespace

PassCheck::PassCheck(Search& search, Evaluator& evaluator, SearchPlan plan, bool cleans_up)
    : search_(search), evaluator_(evaluator), plan_(std::move(plan)), cleans_up_(cleans_up) {
  search_.start(plan_);
}

std::optional<SearchResult> PassCheck::conclude(const std::function<bool()>& is_hurried) {
  SearchResult result = search_.result();
  if (doubted_) {
    const bool keeps = may_keep_doubted_ && is_clearly_better(search_, doubted_->move, result.move,
                                                              evaluator_, is_hurried);
    return keeps ? doubted_ : result;
  }
  plan_.moves = better_moves(result.move.is_point() ? result.move : Move::pass(), is_hurried);
  std::ranges::replace(plan_.moves, Move::pass(), pass_move(search_.position()));
  if (plan_.moves.empty() || std::ranges::count(plan_.moves, result.move) > 0) return result;
  doubted_ = std::move(result);
  search_.start(plan_);
  return std::nullopt;
}

std::vector<Move> PassCheck::better_moves(Move choice, const std::function<bool()>& is_hurried) {
  const Position& position = search_.position();
  const Rules& rules = position.rules();
  if (!rules.removes_dead_stones && !cleans_up_)
    return choice.is_pass() ? captures_before_passing() : std::vector<Move>();
  if (!choice.is_pass() && !cleans_up_ && !may_be_needless(position, evaluator_)) return {};
  // The search of a count is worth its time only where a count may follow.
  const bool may_end = choice.is_pass() || position.pass_ends_game();
  const DeadStoneEstimate estimate =
      (may_end ? estimate_dead_stones : quick_dead_stones)(position, evaluator_, is_hurried);

  const auto is_theirs = [&](Move stone) {
    return position.board().at(stone) != position.to_move();
  };
  const bool captures = cleans_up_
                            ? std::ranges::any_of(estimate.dead, is_theirs)
                            : !rules.counts_territory() && must_capture(position, estimate.dead);
  may_keep_doubted_ = !choice.is_pass() || !(captures || has_open_borders(position, estimate));
  if (!captures && !rules.removes_dead_stones && choice.is_pass()) return {};
  if (!captures) return last_moves(choice, estimate);
  if (!choice.is_pass() && !cleans_up_) return {};
  const std::vector<Move> moves = capturing_moves(position, estimate.dead);
  return moves.empty() ? std::vector{Move::pass()} : moves;
}

std::vector<Move> PassCheck::last_moves(Move choice, const DeadStoneEstimate& estimate) {
  const Position& position = search_.position();
  const bool is_behind = lead_of(position.to_move(), position, estimate.dead) < 0;
  const std::vector<Move> fights = fighting_moves(position, estimate);
  if (is_behind && !fights.empty()) {
    may_keep_doubted_ = false;
    return choice.is_pass() ? fights : std::vector<Move>();
  }
  return open_moves(position, estimate);
}

// Under rules that count every stone alive. A young network passes on most moves, so this must cost
// less than its search did.
std::vector<Move> PassCheck::captures_before_passing() const {
  const Position& position = search_.position();
  if (standing_lead(position) > 0) return {};
  const std::vector<Move> dead = quick_dead_stones(position, evaluator_, [] { return true; }).dead;
  return must_capture(position, dead) ? capturing_moves(position, dead) : std::vector<Move>();
}

}  // namespace keima
