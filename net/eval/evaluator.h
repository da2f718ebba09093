#pragma once

#include <bit>
#include <cstdint>
#include <list>
#include <vector>

#include "base/random.h"
#include "core/position.h"
#include "net/backend/backend.h"
#include "net/features/evaluation.h"

namespace keima {

struct Request {
  const Position* position = nullptr;
  Evaluation* result = nullptr;
  bool with_ownership = false;
  uint64_t key = 0;  // Evaluator::key of the position, salted.
  // Black is taken to have 2 to this power times White's playouts, by a network with such an input.
  float playout_advantage = 0;
};

// Positions of one board size. After `submit`, `requests` holds only those that really had to be
// evaluated. The caller keeps the batch, so its buffers are reused.
struct Batch {
  std::vector<Request> requests;
  Inference inference;
  // For an Evaluator that has other positions evaluated in place of some, and corrects the results.
  std::list<Position> stand_ins = {};
  std::vector<Request> corrected = {};
};

// What a search may expect of an Evaluator on one size of board.
struct Capabilities {
  bool suits_board = true;     // False if the network is known to have been trained on others only.
  bool is_usual_board = true;  // It suits, and is no larger than in most of the network's games.
  // It has learnt games that end with dead stones on the board, and under territory rules.
  bool knows_endings = false;
  bool takes_playout_advantage = false;
  int useful_batch = kAnyBatch;  // A larger one is no faster.
  bool is_gpu = false;
};

// Many threads may use one Evaluator at once, each with its own Batch. The batch, its positions and
// its results must be left alone from `submit` until `wait` returns.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // Positions with equal keys get equal evaluations.
  virtual uint64_t key(const Position& position) const = 0;
  virtual Capabilities capabilities(Shape /*shape*/) const { return {}; }
  // Encodes the positions on the calling thread, and starts the work.
  virtual void submit(Batch& batch) = 0;
  virtual void wait(Batch& batch) = 0;

  // Another salt is another draw of all that is random in an evaluation, such as the symmetry.
  void add(Batch& batch, const Position& position, Evaluation& result, bool with_ownership,
           uint64_t salt = 0, float playout_advantage = 0) const {
    if (playout_advantage != 0 && capabilities(position.shape()).takes_playout_advantage)
      salt = mix(salt, std::bit_cast<uint32_t>(playout_advantage));
    batch.requests.push_back(
        {&position, &result, with_ownership, key(position) ^ salt, playout_advantage});
  }

  // One position, at once.
  Evaluation evaluate(const Position& position, uint64_t salt = 0, float playout_advantage = 0) {
    Evaluation result;
    Batch batch;
    add(batch, position, result, true, salt, playout_advantage);
    submit(batch);
    wait(batch);
    return result;
  }
};

}  // namespace keima
