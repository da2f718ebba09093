#include "net/eval/komi_adapter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace keima {
namespace {

// The lead that makes the odds of winning e to 1. It shrinks as the board fills.
float telling_lead(const Board& board) {
  const auto area = static_cast<float>(board.shape().area());
  const float empty =
      1 -
      static_cast<float>(board.stone_count(Color::black) + board.stone_count(Color::white)) / area;
  return 1 + std::sqrt(area) * empty * empty;
}

class KomiAdapter final : public Evaluator {
 public:
  KomiAdapter(std::unique_ptr<Evaluator> inner, KnownKomi known)
      : inner_(std::move(inner)), known_(known) {}

  uint64_t key(const Position& position) const override { return inner_->key(position); }
  Capabilities capabilities(Shape shape) const override { return inner_->capabilities(shape); }

  void submit(Batch& batch) override {
    batch.stand_ins.clear();
    for (Request& request : batch.requests) {
      const float excess = excess_komi(*request.position);
      if (excess == 0) continue;
      batch.corrected.push_back(request);
      Position& shown = batch.stand_ins.emplace_back(*request.position);
      shown.set_rules(request.position->rules(), request.position->komi() - excess);
      request.position = &shown;
    }
    inner_->submit(batch);
  }

  void wait(Batch& batch) override {
    const std::vector<Request> corrected = std::exchange(batch.corrected, {});
    inner_->wait(batch);
    for (const Request& request : corrected) {
      const Position& position = *request.position;
      const float lead = request.result->value.score -
                         static_cast<float>(sign(position.to_move())) * excess_komi(position);
      request.result->value = {1 / (1 + std::exp(-lead / telling_lead(position.board()))), 0, lead};
    }
  }

 private:
  float excess_komi(const Position& position) const {
    // The lead is all that matters then, and the variant has its own adapter to find it.
    if (position.plays_for_points()) return 0;
    const double komi = position.area_komi();
    const double reach = known_.reach + known_.reach_per_point * position.shape().area();
    return static_cast<float>(komi - std::clamp(komi, known_.usual - reach, known_.usual + reach));
  }

  std::unique_ptr<Evaluator> inner_;
  KnownKomi known_;
};

}  // namespace

std::unique_ptr<Evaluator> with_komi_adapter(std::unique_ptr<Evaluator> inner, KnownKomi known) {
  return std::make_unique<KomiAdapter>(std::move(inner), known);
}

}  // namespace keima
