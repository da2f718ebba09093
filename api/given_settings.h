#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"

namespace keima {

// A value for one setting, in the form that Options::set takes.
struct Assignment {
  std::string key;
  std::string value;
  // The caller's own argument that gave it, such as "--visits" in the program or "visits" in
  // Python. It is empty if the user wrote the key.
  std::string argument = {};

  // What an error calls it.
  const std::string& name() const { return argument.empty() ? key : argument; }
};

// Keys such as "play.visits", and whole sections such as "search".
using KeyList = std::vector<std::string>;

// The settings that a user gave to one command or call. Each of the three layers overrides those
// above it, and so does each entry of a layer. A fault in them is a UsageError.
struct GivenSettings {
  // The caller's defaults, where they differ from the options'. They do not count as set.
  std::vector<Assignment> defaults = {};
  // TOML files or presets. A file serves every command, so it may hold any key.
  std::vector<std::string> configs = {};
  std::vector<Assignment> values = {};
  // What an error calls the command or call.
  std::string caller = "this command";

  void apply(Options& options) const;
  // The two steps of `apply`. The first includes the defaults.
  void apply_configs(Options& options) const;
  void apply_values(Options& options) const;

  // The last of `values` for the key, or null.
  const Assignment* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  // Refuses a key that the user wrote, unless the caller reads it.
  void require_keys_in(const KeyList& read) const;
  // Throws the error for a key that the caller does not read.
  [[noreturn]] void refuse(std::string_view key) const;
};

}  // namespace keima
