#pragma once

#include <memory>

#include "net/eval/evaluator.h"

namespace keima {

// A network misreads a komi far from those it was trained with. This shows it the nearest one from
// `lowest` to `highest`, corrects the lead by the difference, and takes the win rate from the lead.
std::unique_ptr<Evaluator> with_komi_adapter(std::unique_ptr<Evaluator> inner, double lowest,
                                             double highest);

}  // namespace keima
