#pragma once

#include "net/torch_library.h"

namespace keima {

const TorchInference& inference_service();

}  // namespace keima
