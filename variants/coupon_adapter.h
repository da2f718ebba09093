#pragma once

#include <memory>

#include "net/eval/evaluator.h"

namespace keima {

// Lets any network play Coupon Go, and leaves other positions to it. It looks at the board with
// each player to move: the mean of the two leads is the position's, and their gap its temperature.
// The top coupon takes the pass's place in the policy.
std::unique_ptr<Evaluator> with_coupon_adapter(std::shared_ptr<Evaluator> inner);

}  // namespace keima
