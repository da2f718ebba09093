#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "api/public/catalogue.h"

namespace keima {

// The network's own address, or that of its file at `source`. A source that ends in a slash, or has
// no path, is a folder that holds the file under its published name.
std::string download_url(const PublicNetwork& network, const std::optional<std::string>& source);

// Fetches the network into the user's folder, unless it is there intact, and says whether it did.
// Its file appears only once it has the pinned size and SHA-256. What has arrived is kept after a
// broken connection or a stop signal, and the next call goes on from there. `on_progress` gets the
// number of the file's bytes that are here.
bool install_network(const PublicNetwork& network, const std::string& url,
                     const std::function<void(int64_t)>& on_progress);

}  // namespace keima
