#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "net/eval/evaluator.h"

namespace keima {

// Exact analysis of a position by the Japanese count, for one game and one thread.
class EndgameOracle {
 public:
  struct Verdict {
    double temperature = 0;  // -1 if not even a neutral point is left.
    Move move;
    bool is_proven = false;  // Otherwise it rests on what the evaluator holds to be safe.
  };

  virtual ~EndgameOracle() = default;
  // Nothing if some part of the board is beyond it.
  virtual std::optional<Verdict> analyse(const Position& position, Evaluator& evaluator) = 0;
};

using OracleMaker = std::function<std::unique_ptr<EndgameOracle>()>;

}  // namespace keima
