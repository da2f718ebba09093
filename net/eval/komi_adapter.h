#pragma once

#include <memory>
#include <optional>

#include "net/eval/evaluator.h"
#include "net/graph/metadata.h"

namespace keima {

constexpr double kUsualKomiReach = 8;

// A network misreads a komi far from those it was trained with.
struct KnownKomi {
  double usual = 0;
  double reach = 0;
  double reach_per_point = 0;  // Of the board, in addition.

  // The position at the nearest komi that the network knows, or nothing if it knows this one.
  std::optional<Position> stand_in(const Position& position) const;
  // If there is a stand-in, corrects its lead by the difference, and takes the win rate from that.
  Value corrected(const Position& position, const Value& of_stand_in) const;
};

// Nothing for a network that is taken to know every komi.
std::optional<KnownKomi> known_komi(const Metadata& metadata, double reach = kUsualKomiReach);

std::unique_ptr<Evaluator> with_komi_adapter(std::unique_ptr<Evaluator> inner, KnownKomi known);

}  // namespace keima
