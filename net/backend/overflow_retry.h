#pragma once

#include <functional>
#include <memory>

#include "net/backend/backend.h"
#include "net/graph/model.h"

namespace keima {

using BackendMaker = std::function<std::unique_ptr<Backend>(const Model&)>;

// Gives `fast`'s results, except that a row with an output that is not finite is evaluated again by
// a second back end. That one is made when it is first needed.
std::unique_ptr<Backend> with_overflow_retry(std::unique_ptr<Backend> fast, Model model,
                                             BackendMaker make_safe);

}  // namespace keima
