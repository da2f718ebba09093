#include "search/early_stop.h"

#include <algorithm>

namespace keima {
namespace {

constexpr double kDecisiveVisits = 2;

}  // namespace

bool is_decided(const Root& root, double visits_to_come) {
  if (root.size() == 1) return root.child(0).visits > 0;
  const TreeNode& node = root.tree[Tree::kRoot];
  const double margin = root.visit_worth == kNoLimit ? 1 : kDecisiveVisits;
  const double unknown = visits_to_come + node.in_flight;
  // For most of a search, this spares the look at every move.
  if (node.visits <= margin * unknown) return false;
  const int best = root.best();
  int rival = 0;
  for (int move = 0; move < root.size(); ++move) {
    if (move != best) rival = std::max(rival, root.child(move).visits);
  }
  return root.child(best).visits > margin * (rival + unknown);
}

}  // namespace keima
