#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/public/catalogue.h"
#include "base/os/files.h"
#include "net/eval/engine_options.h"
#include "net/graph/model.h"

namespace keima {

constexpr std::string_view kDefaultNetwork = "default";
// It stands for the network that `net get best` last picked.
constexpr std::string_view kBestNetwork = "best";

struct BuiltInNetwork {
  std::string_view name;
  std::string_view summary;
  std::string_view (*bytes)();
};

std::span<const BuiltInNetwork> built_in_networks();
bool is_built_in_network(std::string_view name);
// The one named "default".
Model built_in_network();
// Takes a network's name as its run gave it, which is RUN_ID-GENERATION.
bool was_default_network(std::string_view name);

// Those of the built-in networks and of the public ones, fetched or not, and "best".
std::vector<std::string> network_names();
bool is_network_name(std::string_view name);
// The name itself, or the one that "best" stands for.
std::string own_network_name(const std::string& name);
// What `net use` chose, or "default".
std::string network_in_use();
// These two throw an Error that says how to fetch a network that is absent or damaged.
Model network_by_name(const std::string& name);
void require_intact(const PublicNetwork& network);

// The path itself, or a run folder's latest network.
Path network_file(const Path& path);
// For a path that is about to be used in place of the network of that name.
void warn_if_network_name(const std::string& path);
// A file, a run folder, or a network's name where neither of those has that name.
Model named_network(const std::string& name);
// What to call that network: its own name, or the name of its file.
std::string network_label(const std::string& name);

// Such as "native int16 (AVX2) on cpu, 2 threads", for resolved options. What is left to first
// contact is not named.
std::string describe(const EngineOptions& engine);
// The same, with what each GPU runs for this network and board.
std::string describe(const EngineOptions& engine, const Model& model, Shape shape);

}  // namespace keima
