#pragma once

#include <span>

#include "selfplay/label.h"
#include "train/data/heads.h"

namespace keima {

// Makes a head's target, as Head::target would, from the outputs of the teacher's head of the same
// name, which are label.others[index]. False if they have another shape.
bool target_from_outputs(const Head& head, Shape shape, const Label& label, size_t index,
                         std::span<float> target);

}  // namespace keima
