#include "variants/playing.h"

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
  const std::optional<KnownKomi> known = known_komi(model.metadata, play.komi_reach);
  return known ? with_komi_adapter(std::move(evaluator), *known) : std::move(evaluator);
}

AdviserFactory adviser_factory(const VariantOptions& options) {
  return [options](Evaluator& evaluator, const SearchOptions& search) {
    return std::make_unique<CouponAdviser>(evaluator, search, options.exact_endgames);
  };
}

}  // namespace keima
