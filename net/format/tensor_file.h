#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/files.h"
#include "net/graph/model.h"

namespace keima {

// What a safetensors file of 32-bit floats holds.
struct TensorFile {
  std::map<std::string, std::string> metadata;
  TensorMap tensors;
};

// 64-bit FNV-1a over 32-bit words, of the tensors in the order of their names. So it does not
// depend on how a tool lays the file out.
std::string checksum(const TensorMap& tensors);
// From the header alone, so it is quick and unverified.
std::optional<std::string> stated_checksum(const Path& path);

// Adds a checksum of the tensors to the metadata.
std::string serialise(const TensorFile& file);
// Verifies the checksum, if there is one. Allocates no more than the size of `bytes` allows.
TensorFile parse_tensor_file(std::string_view bytes);

}  // namespace keima
