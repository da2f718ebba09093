#pragma once

#include "net/backend/torch_library.h"

namespace keima {

const TorchInference& inference_service();

}  // namespace keima
