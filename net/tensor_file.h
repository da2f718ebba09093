#pragma once

#include <map>
#include <string>
#include <string_view>

#include "net/model.h"

namespace keima {

// What a safetensors file of 32-bit floats holds.
struct TensorFile {
  std::map<std::string, std::string> metadata;
  TensorMap tensors;
};

// Adds a checksum of the tensors to the metadata.
std::string serialise(const TensorFile& file);
// Verifies the checksum, if there is one. Allocates no more than the size of `bytes` allows.
TensorFile parse_tensor_file(std::string_view bytes);

}  // namespace keima
