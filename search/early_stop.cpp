#include "search/early_stop.h"

#include <algorithm>

namespace keima {
namespace {

constexpr double kDecisiveVisits = 2;

}  // namespace

bool is_decided(const Search& search, double visits_to_come) {
  const Root* root = search.root();
  if (root == nullptr) return false;
  const int best = root->best();
  int rival = 0;
  for (int move = 0; move < root->size(); ++move) {
    if (move != best) rival = std::max(rival, root->child(move).visits);
  }
  const int visits = root->child(best).visits;
  const int in_flight = search.tree()[Tree::kRoot].in_flight;
  const double margin = root->visit_worth == kNoLimit ? 1 : kDecisiveVisits;
  return visits > 0 &&
         (root->size() == 1 || visits > margin * (rival + visits_to_come + in_flight));
}

}  // namespace keima
