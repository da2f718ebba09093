#include "variants/playing.h"

#include "core/game_spec.h"
#include "net/eval/komi_adapter.h"
#include "variants/coupon_adapter.h"
#include "variants/coupon_adviser.h"

namespace keima {

void VariantOptions::declare(Options& options) {
  options.add("play.exact_endgames", exact_endgames,
              "In Coupon Go and for temperatures, use the exact analysis wherever it solves the "
              "whole board");
}

std::unique_ptr<Evaluator> playing_evaluator(const Model& model, const EngineOptions& engine,
                                             const PlayOptions& play) {
  std::unique_ptr<Evaluator> evaluator = with_coupon_adapter(make_evaluator(model, engine));
  const std::optional<SelfplayOrigin>& origin = model.metadata.selfplay;
  if (!origin && model.metadata.teachers.empty()) return evaluator;
  if (origin) return with_komi_adapter(std::move(evaluator), {origin->komi, play.komi_reach});
  // A student's labels thin out only as the komi nears the board's area.
  constexpr double kStudentsReachPerPoint = 0.5;
  return with_komi_adapter(std::move(evaluator),
                           {GameSpec().komi, play.komi_reach, kStudentsReachPerPoint});
}

AdviserFactory adviser_factory(const VariantOptions& options) {
  return [options](Evaluator& evaluator, const SearchOptions& search) {
    return std::make_unique<CouponAdviser>(evaluator, search, options.exact_endgames);
  };
}

}  // namespace keima
