#pragma once

#include "base/options.h"
#include "engine/adviser.h"
#include "engine/play_options.h"
#include "net/eval/engine_options.h"

// The evaluator and the Adviser with which a Player can play every variant.
namespace keima {

struct VariantOptions {
  bool exact_endgames = true;

  void declare(Options& options);
};

// A network that is ready for games at any komi, and with coupons. The engine must be resolved.
std::unique_ptr<Evaluator> playing_evaluator(const Model& model, const EngineOptions& engine,
                                             const PlayOptions& play);
AdviserFactory adviser_factory(const VariantOptions& options);

}  // namespace keima
