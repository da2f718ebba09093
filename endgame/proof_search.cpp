#include "endgame/proof_search.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "base/random.h"

namespace keima {
namespace {

constexpr uint32_t kInfinite = 1U << 30;
constexpr int kLargestSacrifice = 6;
constexpr size_t kMaxNodes = 12'000'000;
constexpr size_t kDeepest = 300;
constexpr size_t kDeepestAdvice = 2;
constexpr size_t kLongestLine = 40;
constexpr uint32_t kStepsBetweenLooks = 1024;

class Stopped : public std::exception {};

}  // namespace

ProofSearch::ProofSearch(const Problem& problem, Question question,
                         std::function<bool()> should_stop)
    : problem_(problem),
      question_(question),
      should_stop_(std::move(should_stop)),
      seeker_(question.goal == Question::Goal::life ? problem.defender
                                                    : opponent(problem.defender)),
      root_{problem.board.start().state, problem.to_move, problem.ko,
            question.attacker_wins_kos ? 0 : question.defenders_threats, Fate::open} {
  if (problem.board.start().secured[static_cast<int>(problem.defender)].has(problem.target))
    root_.fate = Fate::alive;
  judge(root_);
  node_of(root_);
}

// Also drops all that the target is cut off from.
void ProofSearch::judge(State& state) const {
  if (state.fate != Fate::open) return;
  LocalState& local = state.local;
  const int defender = static_cast<int>(problem_.defender);
  const LocalBits& at_stake =
      question_.goal == Question::Goal::removal ? local.open : local.stones[defender];
  if (!at_stake.has(problem_.target)) {
    state.fate = Fate::captured;
    return;
  }
  local.open = LocalBits::only(problem_.target).flooded(local.open, problem_.board.stride());
  for (int side = 0; side < 2; ++side) {
    local.stones[side] = local.stones[side] & local.open;
    local.walled[side] = local.walled[side] & local.open;
  }
  if (!local.walled[defender].any() &&
      !problem_.board.has_room_to_live(local, local.open, problem_.defender))
    state.fate = Fate::captured;
}

// Stones that are many, or lie against the attacker's wall, are no sacrifice.
bool ProofSearch::is_removed(const LocalState& before, const LocalStep& step) const {
  const LocalBits& walled = before.walled[static_cast<int>(opponent(problem_.defender))];
  const LocalBits lost = step.captured & before.stones[static_cast<int>(problem_.defender)];
  return lost.has(problem_.target) && step.ko == kNoPoint &&
         (lost.count() > kLargestSacrifice || (lost & walled).any());
}

std::optional<ProofSearch::State> ProofSearch::after(const State& state, int point) const {
  State next{state.local, opponent(state.to_move), kNoPoint, state.threats, Fate::open,
             state.banned};
  if (point == kNoPoint) return next;
  if (point == state.ko) {
    const bool is_attacker = state.to_move != problem_.defender;
    if (is_attacker ? !question_.attacker_wins_kos : --next.threats < 0) return std::nullopt;
  }
  const std::optional<LocalStep> step = problem_.board.play(state.local, point, state.to_move);
  if (!step) return std::nullopt;
  next.banned.remove(point);
  if (step->ko != kNoPoint && state.banned.has(point)) return next;
  next.local = step->state;
  if (!question_.needs_pass_for_ko) {
    next.ko = step->ko;
  } else if (step->ko != kNoPoint) {
    next.banned.add(step->ko);
  }
  if (step->secured[static_cast<int>(problem_.defender)].has(problem_.target) &&
      !step->captured.has(problem_.target))
    next.fate = Fate::alive;
  if (question_.goal == Question::Goal::removal && is_removed(state.local, *step))
    next.fate = Fate::captured;
  judge(next);
  return next;
}

int ProofSearch::node_of(const State& state) {
  const uint64_t detail = mix(state.banned.word(0), state.banned.word(1)) +
                          static_cast<uint64_t>(((state.ko + 1) * 8 + state.threats) * 2 +
                                                static_cast<int>(state.to_move));
  const uint64_t key = state.fate == Fate::open
                           ? mix(state.local.hash(), detail)
                           : 2 * static_cast<int>(state.fate) + static_cast<int>(state.to_move);
  const auto [found, is_new] = index_.try_emplace(key, static_cast<int>(nodes_.size()));
  if (!is_new) return found;
  Numbers numbers{1, 1};
  if (state.fate != Fate::open) {
    const bool wins = (state.fate == Fate::alive) == (state.to_move == problem_.defender);
    numbers = wins ? Numbers{0, kInfinite} : Numbers{kInfinite, 0};
  }
  nodes_.push_back({.numbers = numbers, .is_seekers = state.to_move == seeker_});
  return found;
}

// The network is far slower than the search, so it orders the first moves, and past successes the
// rest.
void ProofSearch::expand(int node, const State& state) {
  if (nodes_.size() > kMaxNodes) throw Stopped();
  std::vector<Link>& moves = new_links_;
  moves.clear();
  state.local.empty().for_each([&](int point) {
    if (const std::optional<State> next = after(state, point))
      moves.push_back({node_of(*next), static_cast<int16_t>(point)});
  });
  if (problem_.move_order && is_line_from_root_ && line_.size() <= kDeepestAdvice) {
    if (should_stop_()) throw Stopped();
    const std::vector<float> order = problem_.move_order(line_);
    std::ranges::stable_sort(moves, std::greater(), [&](Link link) { return order[link.point]; });
    for (size_t rank = 0; rank < moves.size(); ++rank) {
      Node& child = nodes_[moves[rank].node];
      if (child.first_link < 0 && !child.numbers.is_decided()) child.numbers.loss = 1 + rank;
    }
  } else {
    const auto& successes = successes_[static_cast<int>(state.to_move)];
    std::ranges::sort(moves, std::greater(), [&](Link link) { return successes[link.point]; });
  }
  moves.push_back({node_of(after(state, kNoPoint).value()), kNoPoint});
  nodes_[node].first_link = static_cast<int>(links_.size());
  nodes_[node].link_count = static_cast<int16_t>(moves.size());
  for (const Link link : moves) links_.push_back(link);
}

void ProofSearch::search(int node, const State& state, Numbers limits) {
  if (++steps_ % kStepsBetweenLooks == 0 && should_stop_()) throw Stopped();
  if (nodes_[node].first_link < 0) expand(node, state);
  const uint32_t steps_before = steps_;
  nodes_[node].is_on_path = true;
  while (true) {
    Node& self = nodes_[node];
    // A sum would count a transposition many times, so it is the hardest move plus one for each
    // other.
    uint32_t least = kInfinite;
    uint32_t second = kInfinite;
    uint32_t hardest = 0;
    uint32_t undecided = 0;
    for (int i = 0; i < self.link_count; ++i) {
      const Node& child = nodes_[links_[self.first_link + i].node];
      Numbers numbers = child.numbers;
      if (!numbers.is_decided() && (child.is_on_path || line_.size() >= kDeepest))
        numbers = child.is_seekers ? Numbers{kInfinite, 0} : Numbers{0, kInfinite};
      second = std::min(second, std::max(least, numbers.loss));
      if (numbers.loss < least) self.best = static_cast<int16_t>(i);
      least = std::min(least, numbers.loss);
      hardest = std::max(hardest, numbers.win);
      undecided += numbers.win > 0 ? 1 : 0;
    }
    self.numbers = {least, least == 0       ? kInfinite
                           : undecided == 0 ? 0
                                            : std::min(hardest + undecided - 1, kInfinite - 1)};
    const Link link = links_[self.first_link + self.best];
    if (least == 0 && link.point != kNoPoint)
      ++successes_[static_cast<int>(state.to_move)][link.point];
    if (self.numbers.win >= limits.win || self.numbers.loss >= limits.loss) break;

    // Staying a little longer than the second best would allow saves going back and forth.
    const Numbers child_limits{limits.loss - (undecided - 1),
                               std::min(limits.win, second + second / 4 + 1)};
    line_.push_back(link.point);
    search(link.node, after(state, link.point).value(), child_limits);
    line_.pop_back();
  }
  nodes_[node].is_on_path = false;
  nodes_[node].work += 1 + steps_ - steps_before;
}

void ProofSearch::decide(int node, const State& state) {
  while (!nodes_[node].numbers.is_decided()) search(node, state, {kInfinite, kInfinite});
}

bool ProofSearch::is_proven(int node) const {
  const Node& self = nodes_[node];
  return (self.is_seekers ? self.numbers.win : self.numbers.loss) == 0;
}

// False if some part of the refutation has turned out to be a proof, so that it needs another look.
bool ProofSearch::confirm_refutation() {
  bool holds = true;
  std::vector<bool> seen;
  for (std::deque<std::pair<int, State>> pending = {{0, root_}}; !pending.empty();
       pending.pop_front()) {
    const auto& [node, state] = pending.front();
    if (++steps_ % kStepsBetweenLooks == 0 && should_stop_()) throw Stopped();
    if (state.fate != Fate::open) continue;
    for (int i = 0; !is_proven(node) && i < nodes_[node].link_count; ++i) {
      if (!nodes_[node].is_seekers && i != nodes_[node].best) continue;
      const Link link = links_[nodes_[node].first_link + i];
      const State next = after(state, link.point).value();
      decide(link.node, next);
      seen.resize(nodes_.size());
      if (is_proven(link.node)) {
        nodes_[node].numbers = {1, 1};
        decide(node, state);
        i = -1;
      } else if (!seen[link.node]) {
        seen[link.node] = true;
        pending.emplace_back(link.node, next);
      }
    }
    holds &= !is_proven(node);
  }
  return holds;
}

std::optional<bool> ProofSearch::solve() {
  try {
    decide(0, root_);
    is_line_from_root_ = false;
    while (!is_proven(0) && !confirm_refutation()) continue;
    return is_proven(0);
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

std::vector<int> ProofSearch::main_line() const {
  std::vector<int> line;
  std::vector<int> passed;
  for (int node = 0; nodes_[node].first_link >= 0 && line.size() < kLongestLine &&
                     std::ranges::count(passed, node) == 0;) {
    passed.push_back(node);
    const Node& self = nodes_[node];
    const auto links = std::views::iota(self.first_link, self.first_link + self.link_count) |
                       std::views::transform([&](int index) { return links_[index]; });
    // The loser passes only if it must.
    const auto resistance = [&](Link link) {
      return std::pair(link.point != kNoPoint, nodes_[link.node].work);
    };
    const Link link =
        self.numbers.win == 0 ? links[self.best] : std::ranges::max(links, {}, resistance);
    line.push_back(link.point);
    node = link.node;
  }
  return line;
}

}  // namespace keima
