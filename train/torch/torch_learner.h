#pragma once

#include "train/learner.h"

namespace keima {

const TorchTraining& training_service();

}  // namespace keima
