#pragma once

#include <string>
#include <string_view>

#include "net/graph/model.h"

// A network's Metadata as its file holds it. docs/formats.md lists the keys.
namespace keima {

std::string metadata_json(const Metadata& metadata);
// Throws an Error that names the key at fault. A missing key claims nothing.
Metadata parse_metadata(std::string_view text);

// The note "trained_on" of a trained network, which is for people to read.
std::string training_summary(const Metadata& metadata, bool is_taught = false);
// For a file from 0.15.0 or earlier, which has only that note and the name of its decoder.
Metadata convert_old_metadata(const Model& model);

}  // namespace keima
