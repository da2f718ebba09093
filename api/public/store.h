#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "api/public/catalogue.h"
#include "base/os/files.h"

// The user's folder of fetched networks. Reading from it never makes or changes it.
namespace keima {

// KEIMA_NETWORKS, or a folder in the user's data folder. Throws if there is neither.
Path networks_folder();
// Where the network is, or would be.
Path installed_path(const PublicNetwork& network);
// Its file is there, and has the right size.
bool is_installed(const PublicNetwork& network);
// Its file also has the right SHA-256, which takes a moment to find.
bool is_intact(const PublicNetwork& network);

// The folder remembers what `net use` chose, and what `net get best` picked.
enum class Remembered : uint8_t { chosen, best };

std::optional<std::string> recall(Remembered what);
void remember(Remembered what, const std::string& name);
void forget(Remembered what);

}  // namespace keima
