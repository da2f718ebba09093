#include "search/search.h"

#include <algorithm>

#include "core/scoring.h"
#include "search/puct.h"

namespace keima {

Search::Search(Position position, const SearchOptions& options)
    : position_(std::move(position)),
      options_(options),
      objective_(options),
      tree_(int64_t{options.tree_mb} << 20),
      root_{tree_, position_.to_move(), {}, options.visit_worth} {}

void Search::reset(const Position& position) {
  position_ = position;
  tree_.clear();
  root_policy_.reset();
}

void Search::play(Move move) {
  position_.play(move);
  root_policy_.reset();
  const std::span<const Edge> edges = tree_.edges(Tree::kRoot);
  const auto edge = std::ranges::find(edges, move, &Edge::move);
  if (edge != edges.end() && !plan_.bans.reach(1) && tree_.child(*edge).edge_count > 0) {
    tree_.keep_subtree(edge->child);
  } else {
    tree_.clear();
  }
}

void Search::start(SearchPlan plan) {
  // Such bans shape the tree, which then suits no other search. So does an advantage.
  const auto advantage = static_cast<float>(sign(position_.to_move()) * plan.playout_advantage);
  if (plan.bans.reach(1) || plan_.bans.reach(1) || advantage != advantage_) tree_.clear();
  advantage_ = advantage;
  plan_ = std::move(plan);
  ownership_.clear();
  random_ = Random(plan_.seed);
  root_policy_.reset();
  if (visits() > 0) prepare_root();
}

void Search::prepare_root() {
  const Shape shape = position_.shape();
  const std::vector<Move> forced = Objective::forced_moves(position_);
  const std::vector<Move>& wanted = forced.empty() ? plan_.moves : forced;
  std::vector<uint8_t> allowed(shape.area() + 1, wanted.empty() ? 1 : 0);
  for (const Move move : wanted) allowed[shape.index(move)] = 1;
  const std::span<const Edge> edges = tree_.edges(Tree::kRoot);
  const auto is_unbanned = [&](const Edge& edge) {
    return !plan_.bans.forbids(shape, {position_.to_move(), edge.move}, 0);
  };
  const auto is_wanted = [&](const Edge& edge) {
    return allowed[shape.index(edge.move)] != 0 && is_unbanned(edge);
  };
  const bool has_wanted = std::ranges::any_of(edges, is_wanted);
  const bool has_unbanned = has_wanted || std::ranges::any_of(edges, is_unbanned);
  // The pass has higher bits than any point, and so has a variant's move in its place.
  const auto last_resort = [&] {
    return std::ranges::max(edges, {}, [](const Edge& edge) { return edge.move.bits(); }).move;
  };
  const auto is_allowed = [&](const Edge& edge) {
    if (has_wanted) return is_wanted(edge);
    return has_unbanned ? is_unbanned(edge) : edge.move == last_resort();
  };

  root_.player = position_.to_move();
  root_.moves.clear();
  float total = 0;
  for (int index = 0; index < edges.size(); ++index) {
    if (!is_allowed(edges[index])) continue;
    root_.moves.push_back({index, edges[index].prior});
    total += edges[index].prior;
  }
  for (RootMove& move : root_.moves) move.prior /= total;
  root_policy_ = plan_.root.method == RootMethod::gumbel
                     ? make_gumbel_root(root_, plan_.visits, plan_.root, random_)
                     : make_puct_root(root_, plan_.visits, plan_.root, options_, random_);
}

Search::Gathered Search::gather(Leaf& leaf) {
  int move = RootPolicy::kNothingNow;
  leaf.path.clear();
  if (root_policy_) {
    if (plan_.prunes && tree_.is_full() && tree_[Tree::kRoot].in_flight == 0) tree_.prune();
    if (!tree_.is_full()) move = root_policy_->select();
    if (move == RootPolicy::kNothingNow) {
      return tree_[Tree::kRoot].in_flight > 0 ? Gathered::blocked : Gathered::done;
    }
  }
  leaf.position = position_;
  leaf.playout_advantage = advantage_;
  leaf.salt = plan_.salt;
  leaf.with_ownership = plan_.ownership != OwnershipDetail::none;
  leaf.path.push_back(Tree::kRoot);
  leaf.moves.clear();
  if (root_policy_) {
    descend(leaf, root_.moves[move].edge);
    if (visit_terminal(leaf)) return Gathered::visited;
  }
  leaf.sure_lead = root_policy_ ? objective_.sure_lead(leaf.position) : std::nullopt;
  leaf.is_horizon = leaf.sure_lead || (root_policy_ && Objective::is_horizon(leaf.position));
  objective_.prepare_for_network(leaf.position);
  if (tree_[leaf.path.back()].awaits_evaluation()) return Gathered::blocked;
  for (const NodeId node : leaf.path) ++tree_[node].in_flight;
  return Gathered::leaf;
}

bool Search::visit_terminal(const Leaf& leaf) {
  const Position& position = leaf.position;
  const std::optional<float> lead = objective_.terminal_lead(position);
  if (!lead) return false;
  back_up(leaf, Value::of_result(*lead));
  if (leaf.with_ownership)
    note_ownership(leaf, ownership_of(position.board(), provably_dead(position)), 1);
  return true;
}

void Search::note_ownership(const Leaf& leaf, std::span<const float> ownership, int sign) {
  const std::span<const Edge> edges = tree_.edges(Tree::kRoot);
  ownership_.resize(1 + edges.size());
  ownership_[0].add(ownership, sign);
  if (plan_.ownership != OwnershipDetail::each_move || leaf.path.size() < 2) return;
  ownership_[1 + std::ranges::find(edges, leaf.path[1], &Edge::child) - edges.begin()].add(
      ownership, sign);
}

const OwnershipMean& Search::ownership(int edge) const {
  static const OwnershipMean none;
  return ownership_.empty() ? none : ownership_[1 + edge];
}

void Search::descend(Leaf& leaf, int root_edge) {
  NodeId node = Tree::kRoot;
  for (int index = root_edge;;) {
    Edge& edge = tree_.edges(node)[index];
    if (edge.child == kNoNode) edge.child = tree_.add_node();
    node = edge.child;
    __builtin_prefetch(tree_.edges(node).data());  // They arrive while the move is played.
    leaf.position.play(edge.move);
    leaf.path.push_back(node);
    if (tree_[node].edge_count == 0) return;
    index = select_interior(tree_, node, leaf.position.to_move(), options_);
  }
}

void Search::absorb(Leaf& leaf) {
  cancel(leaf);
  if (!leaf.is_horizon) expand(leaf.path.back(), leaf);
  const Value& value = leaf.evaluation.value;
  back_up(leaf, leaf.sure_lead ? Value::of_result(std::max(*leaf.sure_lead, value.score)) : value);
  if (leaf.with_ownership)
    note_ownership(leaf, leaf.evaluation.ownership, sign(leaf.position.to_move()));
  if (!root_policy_) prepare_root();
}

void Search::cancel(const Leaf& leaf) {
  for (const NodeId node : leaf.path) --tree_[node].in_flight;
}

bool Search::count_collision(const Leaf& leaf) {
  if (leaf.path.size() < 2) return false;
  collisions_.insert(collisions_.end(), leaf.path.begin(), leaf.path.end());
  for (const NodeId node : leaf.path) ++tree_[node].in_flight;
  return true;
}

void Search::forget_collisions() {
  for (const NodeId node : collisions_) --tree_[node].in_flight;
  collisions_.clear();
}

void Search::find_priors(Leaf& leaf) const {
  leaf.position.legal_moves(leaf.moves);
  if (const int depth = static_cast<int>(leaf.path.size()) - 1;
      depth > 0 && plan_.bans.reach(depth)) {
    std::erase_if(leaf.moves, [&](Move move) {
      return plan_.bans.forbids(position_.shape(), {leaf.position.to_move(), move}, depth);
    });
    if (leaf.moves.empty()) leaf.moves.push_back(Move::pass());
  }
  Objective::find_priors(leaf.position, leaf.evaluation.policy, leaf.moves, leaf.priors);
}

void Search::expand(NodeId node, Leaf& leaf) {
  if (leaf.moves.empty()) find_priors(leaf);
  const std::span<Edge> edges = tree_.add_edges(node, static_cast<int>(leaf.moves.size()));
  for (int i = 0; i < edges.size(); ++i) edges[i] = {leaf.moves[i], leaf.priors[i]};
}

void Search::back_up(const Leaf& leaf, const Value& value) {
  const Value black = leaf.position.to_move() == Color::black ? value : value.for_opponent();
  if (visits() == 0) first_lead_ = black.score;
  const float worth = objective_.utility(position_, black, first_lead_);
  tree_[leaf.path.back()].first_utility = worth;
  for (const NodeId id : leaf.path) {
    TreeNode& node = tree_[id];
    ++node.visits;
    node.utility_sum += worth;
    node.win_sum += black.win;
    node.draw_sum += black.draw;
    node.score_sum += black.score;
    node.score_square_sum += black.score * black.score;
  }
}

// The value follows the improved policy, so the poor moves that the root tried do not drag it down.
SearchResult Search::result() {
  SearchResult result;
  result.move = root_.edge(root_policy_->choose_move(random_)).move;
  result.visits = visits();
  const std::vector<float> target = root_policy_->target();
  result.candidates.reserve(root_.size());
  Value sum;
  float total = 0;
  for (int move = 0; move < root_.size(); ++move) {
    const TreeNode& child = root_.child(move);
    result.candidates.push_back({root_.edge(move).move, child.visits, target[move]});
    if (child.visits == 0) continue;
    const Value value = child.value();
    sum = {sum.win + target[move] * value.win, sum.draw + target[move] * value.draw,
           sum.score + target[move] * value.score};
    total += target[move];
  }
  const Value black = total > 0 ? Value{sum.win / total, sum.draw / total, sum.score / total}
                                : tree_[Tree::kRoot].value();
  result.value = position_.to_move() == Color::black ? black : black.for_opponent();
  return result;
}

}  // namespace keima
