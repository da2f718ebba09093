#include "net/eval/komi_adapter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/game_spec.h"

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

float excess_komi(const KnownKomi& known, const Position& position) {
  // The lead is all that matters then, and the variant has its own adapter to find it.
  if (position.plays_for_points()) return 0;
  const double komi = position.area_komi();
  const double reach = known.reach + known.reach_per_point * position.shape().area();
  return static_cast<float>(komi - std::clamp(komi, known.usual - reach, known.usual + reach));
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
      std::optional<Position> shown = known_.stand_in(*request.position);
      if (!shown) continue;
      batch.corrected.push_back(request);
      request.position = &batch.stand_ins.emplace_back(std::move(*shown));
    }
    inner_->submit(batch);
  }

  void wait(Batch& batch) override {
    const std::vector<Request> corrected = std::exchange(batch.corrected, {});
    inner_->wait(batch);
    for (const Request& request : corrected)
      request.result->value = known_.corrected(*request.position, request.result->value);
  }

 private:
  std::unique_ptr<Evaluator> inner_;
  KnownKomi known_;
};

}  // namespace

std::optional<Position> KnownKomi::stand_in(const Position& position) const {
  const float excess = excess_komi(*this, position);
  if (excess == 0) return std::nullopt;
  Position shown = position;
  shown.set_rules(position.rules(), position.komi() - excess);
  return shown;
}

Value KnownKomi::corrected(const Position& position, const Value& of_stand_in) const {
  const float excess = excess_komi(*this, position);
  if (excess == 0) return of_stand_in;
  const float lead = of_stand_in.score - static_cast<float>(sign(position.to_move())) * excess;
  return {1 / (1 + std::exp(-lead / telling_lead(position.board()))), 0, lead};
}

std::optional<KnownKomi> known_komi(const Metadata& metadata, double reach) {
  if (metadata.selfplay) return KnownKomi{metadata.selfplay->komi, reach};
  if (metadata.teachers.empty()) return std::nullopt;
  // A student's labels thin out only as the komi nears the board's area.
  constexpr double kStudentsReachPerPoint = 0.5;
  return KnownKomi{GameSpec().komi, reach, kStudentsReachPerPoint};
}

std::unique_ptr<Evaluator> with_komi_adapter(std::unique_ptr<Evaluator> inner, KnownKomi known) {
  return std::make_unique<KomiAdapter>(std::move(inner), known);
}

}  // namespace keima
