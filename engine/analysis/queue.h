#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>

#include "engine/analysis/query.h"

namespace keima {

// Which turns a `terminate` means. What is absent matches all.
struct TurnFilter {
  std::optional<std::string> id = {};
  std::optional<std::set<int>> turns = {};

  bool matches(const Query& query, int turn) const {
    return (!id || *id == query.id) && (!turns || turns->contains(turn));
  }
};

struct QueryTurn {
  std::shared_ptr<const Query> query;
  int turn = 0;
};

// The turns that wait for a search, by priority and then by age. No call takes time for turns that
// it leaves alone.
class TurnQueue {
 public:
  // About the memory that a query takes while all its turns wait.
  static int64_t bytes_of(const Query& query);

  bool empty() const { return waiting_.empty(); }
  int64_t bytes() const { return bytes_; }

  void add(Query query);
  // The first turn, with its position.
  std::pair<QueryTurn, Position> pop();
  // In their order.
  std::vector<QueryTurn> remove(const TurnFilter& filter);

 private:
  using Place = std::pair<int64_t, int64_t>;  // The priority, negated, and a serial number.

  // A query, with positions from which its turns are reached in a few moves.
  struct Replay {
    Position position_at(int turn);

    std::shared_ptr<const Query> query;
    size_t turns_left = 0;
    std::vector<Position> milestones = {};
    std::unique_ptr<Position> latest = nullptr;
  };
  struct Entry {
    std::shared_ptr<Replay> replay;
    int turn = 0;
  };

  QueryTurn take(Place place);

  std::map<Place, Entry> waiting_;
  std::set<std::tuple<std::string_view, int, Place>> by_id_;  // The ids are those of the queries.
  std::set<std::pair<int, Place>> by_turn_;
  int64_t added_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace keima
