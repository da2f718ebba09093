#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/given_settings.h"

namespace keima {

// A flag with a `key` sets that option, and takes its help from it unless it has its own.
struct Flag {
  std::string name;
  std::string value_name = {};  // Empty for a switch.
  std::string key = {};
  std::string help = {};
  std::string own_default = {};  // Where the command's default is not the option's.
  std::string alias = {};        // Another program's word for it.
  bool is_repeatable = false;    // Otherwise a second, different value is refused.
};

class CommandLine;

struct Command {
  std::string name;     // May be two words.
  std::string operand;  // Its positional argument, if any. "NAME..." is one or more.
  std::string summary;
  std::string details;
  std::vector<Flag> flags;
  void (*run)(const CommandLine&);
};

Flag with_default(Flag flag, std::string value);
Flag with_alias(Flag flag, std::string word);
// Read its values with `CommandLine::all`.
Flag repeatable(Flag flag);

// A command's arguments. A fault in them is a UsageError.
class CommandLine {
 public:
  CommandLine(const Command& command, const std::vector<std::string>& arguments);

  bool has(const std::string& flag) const { return values_.contains(flag); }
  std::optional<std::string> text(const std::string& flag) const;
  std::string required(const std::string& flag) const;
  // Every value of a flag that may be repeated, in order.
  std::vector<std::string> all(const std::string& flag) const;
  const std::vector<std::string>& operands() const { return operands_; }
  const std::string& operand() const { return operands_.front(); }

  // The settings of --config, then those of --set, and then those of the flags that have a key.
  const GivenSettings& settings() const { return settings_; }
  // Maps each key that has a flag, and the name of each other flag with underscores for hyphens, to
  // the flag as the user types it.
  std::map<std::string, std::string> argument_names() const;

  // For a number that is no option.
  double number(const std::string& flag, double fallback, double min, double max) const;
  std::optional<int64_t> count(const std::string& flag, int64_t max = 1'000'000'000'000) const;

 private:
  void gather_settings();

  const Command& command_;
  std::multimap<std::string, std::string> values_;
  std::vector<std::string> operands_;
  GivenSettings settings_;
};

// Splits KEY=VALUE, and takes quotes off the value.
Assignment split_setting(std::string_view text, std::string_view flag);

std::string help_text(const Command& command);

}  // namespace keima
