#pragma once

#include "train/learner/learner.h"

namespace keima {

const TorchTraining& training_service();

}  // namespace keima
