#include "endgame/local_game.h"

#include <algorithm>
#include <unordered_map>

namespace keima {
namespace {

constexpr std::array kSides = {Color::black, Color::white};
constexpr int kMostSweeps = 10;
constexpr int kMostKosInARow = 4;
constexpr int64_t kCanonicalWorkPerNode = 20;

struct Arc {
  int child;
  int16_t point;
  int16_t gain;
  int16_t ko;
  Color player;
};

// Node 0 is the start.
struct Graph {
  std::vector<std::vector<Arc>> arcs;
  std::vector<int> order = {};  // Children first, as far as loops allow.
  bool has_loop = false;
  Points bound = 0;  // No value is beyond this.
};

void find_order(Graph& graph) {
  enum class Seen : uint8_t { no, on_path, done };
  std::vector<Seen> seen(graph.arcs.size(), Seen::no);
  seen[0] = Seen::on_path;
  for (std::vector<std::pair<int, size_t>> path = {{0, 0}}; !path.empty();) {
    auto& [node, next] = path.back();
    if (next == graph.arcs[node].size()) {
      seen[node] = Seen::done;
      graph.order.push_back(node);
      path.pop_back();
      continue;
    }
    const int child = graph.arcs[node][next++].child;
    graph.has_loop |= seen[child] == Seen::on_path;
    if (seen[child] != Seen::no) continue;
    seen[child] = Seen::on_path;
    path.emplace_back(child, 0);
  }
}

std::optional<Graph> explore(const LocalBoard& board, int max_nodes) {
  const auto hash = [](const LocalState& state) { return state.hash(); };
  std::unordered_map<LocalState, int, decltype(hash)> numbers = {{board.start().state, 0}};
  std::vector<const LocalState*> states = {&numbers.begin()->first};
  Graph graph;
  for (size_t node = 0; node < states.size(); ++node) {
    if (std::ssize(states) > max_nodes) return std::nullopt;
    std::vector<Arc>& arcs = graph.arcs.emplace_back();
    states[node]->empty().for_each([&](int point) {
      for (const Color player : kSides) {
        const std::optional<LocalStep> step = board.play(*states[node], point, player);
        if (!step) continue;
        const auto [child, is_new] = numbers.try_emplace(step->state, states.size());
        if (is_new) states.push_back(&child->first);
        arcs.push_back({child->second, static_cast<int16_t>(point),
                        static_cast<int16_t>(step->gain), static_cast<int16_t>(step->ko), player});
      }
    });
  }
  graph.bound = 2 * states[0]->open.count() * kPoint;
  find_order(graph);
  return graph;
}

// Values where every loop goes one player's way. They start as that player's best, and each sweep
// brings them nearer to the truth without passing it.
template <typename Value>
class Bound {
 public:
  Bound(const Graph& graph, const Value& best)
      : graph_(graph),
        values_(graph.arcs.size(), best),
        changed_(graph.arcs.size(), 0),
        checked_(graph.arcs.size(), -1) {}

  const Value& operator[](int node) const { return values_[node]; }

  // False if nothing changed.
  template <typename Evaluate>
  bool sweep(Evaluate evaluate) {
    const int64_t before = clock_;
    for (const int node : graph_.order) {
      // A ko's value comes from beyond its child.
      const auto is_news = [&](const Arc& arc) {
        return arc.ko != kNoPoint || changed_[arc.child] > checked_[node];
      };
      if (checked_[node] >= 0 && std::ranges::none_of(graph_.arcs[node], is_news)) continue;
      checked_[node] = clock_;
      Value value = evaluate(node);
      if (value == values_[node]) continue;
      values_[node] = std::move(value);
      changed_[node] = ++clock_;
    }
    return clock_ > before;
  }

 private:
  const Graph& graph_;
  std::vector<Value> values_;
  std::vector<int64_t> changed_;
  std::vector<int64_t> checked_;
  int64_t clock_ = 0;
};

// Thermographs where loops go one player's way. That player may also be the master of every ko, and
// otherwise nobody has a ko threat.
class Mastered {
 public:
  Mastered(const Graph& graph, Color master, bool has_threats = true)
      : graph_(graph),
        master_(master),
        has_threats_(has_threats),
        walls_(graph, Thermograph::of_number(sign(master) * graph.bound)) {}

  const Thermograph& start() const { return walls_[0]; }

  bool sweep() {
    return walls_.sweep([&](int node) {
      return Thermograph::from_scaffolds(scaffold(node, Color::black),
                                         scaffold(node, Color::white));
    });
  }

  // Once a ko is taken, the opponent plays some other move here, or else the taker plays again.
  // The master may also take back, and then has the next move at the position before.
  Trajectory result_of(int node, const Arc& arc, int kos = 0) const {
    const Color other = opponent(arc.player);
    const Points gain = arc.gain * kPoint;
    if (arc.ko == kNoPoint) return walls_[arc.child].wall(other).after_move(arc.player, gain);
    if (kos == kMostKosInARow)
      return Trajectory(sign(master_) * graph_.bound).after_move(arc.player, gain);
    const Trajectory taken =
        scaffold(arc.child, other, arc.ko, kos + 1)
            .best_for(other, scaffold(arc.child, arc.player, kNoPoint, kos + 1))
            .after_move(arc.player, gain);
    return has_threats_ && other == master_
               ? taken.best_for(other, scaffold(node, other, kNoPoint, kos + 1))
               : taken;
  }

 private:
  Trajectory scaffold(int node, Color player, int banned = kNoPoint, int kos = 0) const {
    Trajectory best = Trajectory::hopeless(player);
    for (const Arc& arc : graph_.arcs[node]) {
      if (arc.player == player && arc.point != banned)
        best = best.best_for(player, result_of(node, arc, kos));
    }
    return best;
  }

  const Graph& graph_;
  Color master_;
  bool has_threats_;
  Bound<Thermograph> walls_;
};

// Sweeps until the two bounds meet or stand still. With no loop, the upper one is exact.
void narrow(const Graph& graph, Mastered& upper, Mastered& lower) {
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const bool upper_has_moved = upper.sweep();
    if (!graph.has_loop) return;
    const bool lower_has_moved = lower.sweep();
    if (!(upper_has_moved || lower_has_moved) || upper.start() == lower.start()) break;
  }
}

// A move gets the bound that is worse for its player.
void note_walls(const Graph& graph, const Mastered& upper, const Mastered& lower,
                LocalValue& value) {
  value.thermograph = upper.start();
  for (const Arc& arc : graph.arcs[0]) {
    const Mastered& bound = graph.has_loop && arc.player == Color::black ? lower : upper;
    value.moves.push_back({arc.point, arc.player, bound.result_of(0, arc)});
  }
}

// A ko is simple if the mean does not depend on its master. The walls below may, and are given for
// a board with no threats.
bool find_thermograph(const Graph& graph, HardKos hard_kos, LocalValue& value) {
  for (const bool has_threats : {true, false}) {
    if (has_threats && hard_kos == HardKos::assume_no_threats) continue;
    Mastered upper(graph, Color::black, has_threats);
    Mastered lower(graph, Color::white, has_threats);
    narrow(graph, upper, lower);
    const Thermograph& high = upper.start();
    const Thermograph& low = graph.has_loop ? lower.start() : high;
    if (high.mean() != low.mean() || !is_exact(high.mean())) return false;
    for (const Color player : kSides) {
      const Points stop = high.wall(player).at(0);
      if (has_threats && stop == low.wall(player).at(0) && is_exact(stop))
        value.stops[static_cast<int>(player)] = stop;
    }
    if (has_threats && high != low) continue;
    if (std::max<Points>(0, high.temperature()) != std::max<Points>(0, low.temperature()))
      return false;
    note_walls(graph, upper, lower, value);
    break;
  }
  return true;
}

// Where loops leave a move's value open, it gets the one that is worse for its player.
void find_canonical_form(const Graph& graph, GameTable& table, LocalValue& value) {
  using Id = GameTable::Id;
  std::array bounds = {Bound<Id>(graph, table.number(graph.bound)),
                       Bound<Id>(graph, table.number(-graph.bound))};
  const auto after = [&](const Bound<Id>& bound, const Arc& arc) {
    return table.shifted(bound[arc.child], arc.gain * kPoint);
  };
  const auto sweep = [&](Bound<Id>& bound) {
    return bound.sweep([&](int node) {
      std::array<GameTable::Options, 2> options;
      for (const Arc& arc : graph.arcs[node])
        options[static_cast<int>(arc.player)].push_back(after(bound, arc));
      return table.make(std::move(options[0]), std::move(options[1]));
    });
  };
  sweep(bounds[0]);
  for (int round = 0; graph.has_loop && bounds[0][0] != bounds[1][0]; ++round) {
    const bool lower_has_moved = sweep(bounds[1]);
    const bool upper_has_moved = round > 0 && sweep(bounds[0]);
    if (round == kMostSweeps || !(lower_has_moved || upper_has_moved)) return;
  }
  for (size_t i = 0; i < value.moves.size(); ++i) {
    const Arc& arc = graph.arcs[0][i];
    value.moves[i].game = after(bounds[graph.has_loop && arc.player == Color::black], arc);
  }
  value.game = bounds[0][0];
}

}  // namespace

LocalValue solve_locally(const LocalBoard& board, LocalLimits limits, GameTable& table) {
  const std::optional<Graph> graph = explore(board, limits.max_nodes);
  if (!graph) return {};
  LocalValue value{LocalValue::Status::hard_ko};
  if (!find_thermograph(*graph, limits.hard_kos, value)) return value;
  value.status = LocalValue::Status::solved;
  try {
    table.allow(kCanonicalWorkPerNode * limits.max_nodes);
    find_canonical_form(*graph, table, value);
  } catch (const TooHard&) {
    value.game.reset();
  }
  return value;
}

}  // namespace keima
