#pragma once

#include <memory>

#include "net/eval/evaluator.h"

namespace keima {

struct KnownKomi {
  double usual = 0;
  double reach = 0;
  double reach_per_point = 0;  // Of the board, in addition.
};

// A network misreads a komi far from those it was trained with. This shows it the nearest one that
// it knows, corrects the lead by the difference, and takes the win rate from the lead.
std::unique_ptr<Evaluator> with_komi_adapter(std::unique_ptr<Evaluator> inner, KnownKomi known);

}  // namespace keima
