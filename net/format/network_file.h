#pragma once

#include <string>
#include <string_view>

#include "base/os/files.h"
#include "net/graph/model.h"

namespace keima {

// A Model as a safetensors file, with its graph, Metadata and notes in the header. Tensors that the
// graph does not use travel along, which is how a checkpoint carries the optimiser.
std::string serialise_network(const Model& model);
void save_network(const Path& path, const Model& model);
// The JSON that the file holds as `graph`.
std::string graph_text(const Model& model);

// Both read KataGo's files too. They give a valid Model, or throw an Error that names the file and
// the cause.
Model parse_network(std::string_view bytes, const std::string& file_name);
Model load_network(const Path& path);

}  // namespace keima
