#include "search/report.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace keima {
namespace {

MoveInfo move_info_of(const TreeNode& node, Color view) {
  const Value black = node.value();
  const double variance = node.score_square_sum / node.visits - black.score * black.score;
  return {Move::pass(), node.visits, view == Color::black ? black : black.for_opponent(),
          static_cast<float>(sign(view)) * node.utility(),
          static_cast<float>(std::sqrt(std::max(variance, 0.0)))};
}

void follow_line(const Tree& tree, const Edge* edge, int length, MoveInfo& move_info) {
  for (; edge != nullptr && std::ssize(move_info.line) < length; edge = tree.most_visited(*edge)) {
    move_info.line.push_back(edge->move);
    move_info.line_visits.push_back(tree.child(*edge).visits);
  }
}

// An earlier search of this tree may have visited moves that this one leaves out.
TreeNode sum_of_moves(const Root& root) {
  TreeNode sum;
  for (int move = 0; move < root.size(); ++move) {
    const TreeNode& child = root.child(move);
    sum.visits += child.visits;
    sum.utility_sum += child.utility_sum;
    sum.win_sum += child.win_sum;
    sum.draw_sum += child.draw_sum;
    sum.score_sum += child.score_sum;
    sum.score_square_sum += child.score_square_sum;
  }
  return sum;
}

std::vector<int> ranked_moves(const Root& root) {
  std::vector<int> order(root.size());
  for (int move = 0; move < root.size(); ++move) order[move] = move;
  std::ranges::sort(order, std::greater(), [&](int move) {
    const int visits = root.child(move).visits;
    return std::tuple(visits, visits > 0 ? root.utility(move) : 0, root.moves[move].prior, move);
  });
  const auto best = std::ranges::find(order, root.best());
  std::rotate(order.begin(), best, best + 1);
  return order;
}

}  // namespace

float MoveInfo::margin() const {
  // Two imaginary games, one won and one lost, keep a few visits from looking certain.
  const auto games = static_cast<float>(visits + 2);
  const float rate = (value.winrate() * static_cast<float>(visits) + 1) / games;
  return 2 * std::sqrt(rate * (1 - rate) / games);
}

SearchReport make_report(const Search& search, const ReportShape& shape) {
  const Tree& tree = search.tree();
  const Root& root = *search.root();
  const Shape board = search.position().shape();
  const TreeNode sum = sum_of_moves(root);
  SearchReport report{move_info_of(sum.visits > 0 ? sum : tree[Tree::kRoot], shape.view),
                      {},
                      std::vector<float>(board.area() + 1, -1)};
  report.position.visits = sum.visits + 1;
  report.position.ownership = search.ownership().mean(sign(shape.view));
  for (const Edge& edge : tree.edges(Tree::kRoot))
    report.policy[board.index(edge.move)] = edge.prior;

  for (const int move : ranked_moves(root)) {
    const TreeNode& child = root.child(move);
    const auto listed = std::ssize(report.moves);
    if (listed >= shape.max_moves || (child.visits == 0 && listed >= shape.min_moves)) break;
    MoveInfo move_info = move_info_of(child.visits > 0 ? child : tree[Tree::kRoot], shape.view);
    move_info.move = root.edge(move).move;
    move_info.visits = child.visits;
    move_info.prior = root.edge(move).prior;
    move_info.ownership = search.ownership(root.moves[move].edge).mean(sign(shape.view));
    follow_line(tree, &root.edge(move), shape.line_length, move_info);
    report.moves.push_back(std::move(move_info));
  }
  return report;
}

}  // namespace keima
