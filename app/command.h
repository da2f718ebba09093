#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/settings.h"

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

// Adds the flags that every command with a network shares.
std::vector<Flag> with_engine_flags(std::vector<Flag> flags);
Flag with_default(Flag flag, std::string value);
Flag with_alias(Flag flag, std::string word);
// Read its values with `CommandLine::all`.
Flag repeatable(Flag flag);
Flag net_flag();
Flag json_flag();
Flag force_flag();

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

  // Whether a flag or --set gives the key. A config file does not count, since it serves every
  // command.
  bool sets(const std::string& key) const;
  // Refuses a --set that is not among these keys and sections, which the command reads.
  void require_keys_in(const std::vector<std::string>& names) const;

  // Sets options from --config, then from --set, then from the flags.
  void apply(Settings& settings) const;
  // The two layers of `apply`.
  void apply_configs(Settings& settings) const;
  void apply_flags(Settings& settings) const;
  // For a number that is no option.
  double number(const std::string& flag, double fallback, double min, double max) const;
  std::optional<int64_t> count(const std::string& flag, int64_t max = 1'000'000'000'000) const;

 private:
  const Command& command_;
  std::multimap<std::string, std::string> values_;
  std::vector<std::string> operands_;
};

// Splits KEY=VALUE, and takes quotes off the value.
std::pair<std::string, std::string> split_setting(std::string_view text, std::string_view flag);

std::string help_text(const Command& command);

Command train_command();
Command learn_command();
Command selfplay_command();
Command games_command();
Command sgf_command();
Command gtp_command();
Command serve_command();
Command review_command();
Command endgame_command();
Command solve_command();
Command duplicate_command();
Command analysis_command();
Command match_command();
Command rate_command();
Command net_new_command();
Command net_info_command();
Command net_eval_command();
Command bench_command();
Command devices_command();
Command options_command();

}  // namespace keima
