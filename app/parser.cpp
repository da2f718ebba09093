#include "app/parser.h"

// Values may hold commas, and the parser's regular expressions overflow the stack on long ones.
#define CXXOPTS_VECTOR_DELIMITER '\0'
#define CXXOPTS_NO_REGEX
#include <algorithm>
#include <cxxopts.hpp>

#include "api/settings.h"
#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

cxxopts::Options make_parser(const Command& command) {
  const Settings defaults;
  cxxopts::Options parser("keima " + command.name, command.summary + ".\n\n" + command.details);
  parser.custom_help(command.operand.empty() ? "[FLAG...]" : command.operand + " [FLAG...]");
  parser.set_width(100);
  for (const Flag& flag : command.flags) {
    std::string help = flag.help;
    if (help.empty()) {
      const Option& option = defaults.options.find(flag.key);
      help = fmt::format("{} ({}; default {})", option.help, option.allowed,
                         flag.own_default.empty() ? option.get() : flag.own_default);
    }
    if (flag.value_name.empty()) {
      parser.add_options()(flag.name, help);
    } else {
      parser.add_options()(flag.name, help, cxxopts::value<std::string>(), flag.value_name);
    }
  }
  parser.add_options()("h,help", "Show this help");
  return parser;
}

void refuse_unknown_flag(const Command& command, const std::string& word) {
  if (word.size() < 2 || word[0] != '-') return;
  std::vector<std::string> names;
  names.reserve(command.flags.size());
  for (const Flag& flag : command.flags) names.push_back("--" + flag.name);
  const std::string name = word.substr(0, word.find('='));
  throw UsageError("{} has no flag '{}'{}", command.name, name, suggestion(name, names));
}

void refuse_unused_values(const Flag& flag, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    // The parser gives a switch this value, and would let `--force=false` turn it on.
    if (flag.value_name.empty() && value != "true")
      throw UsageError("--{} takes no value, but was given '{}'", flag.name, value);
    if (!flag.is_repeatable && value != values.front()) {
      throw UsageError("--{} takes one value, but was given both '{}' and '{}'", flag.name,
                       values.front(), value);
    }
  }
}

template <typename Number>
Number parse_flag(const std::string& flag, const std::string& text, Number min, Number max) {
  Number number{};
  Options options;
  options.add("--" + flag, number, min, max, "");
  options.set("--" + flag, text);
  return number;
}

}  // namespace

Flag with_default(Flag flag, std::string value) {
  flag.own_default = std::move(value);
  return flag;
}

Flag with_alias(Flag flag, std::string word) {
  flag.alias = std::move(word);
  return flag;
}

Flag repeatable(Flag flag) {
  flag.is_repeatable = true;
  return flag;
}

Assignment split_setting(std::string_view text, std::string_view flag) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError("{} needs KEY=VALUE, not '{}'", flag, text);
  std::string_view value = trim(text.substr(equals + 1));
  if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"')) {
    value = value.substr(1, value.size() - 2);
  }
  return {std::string(trim(text.substr(0, equals))), std::string(value)};
}

std::string help_text(const Command& command) { return make_parser(command).help(); }

CommandLine::CommandLine(const Command& command, const std::vector<std::string>& arguments)
    : command_(command) {
  std::vector<std::string> words = arguments;
  for (const Flag& flag : command.flags) {
    if (!flag.alias.empty()) std::ranges::replace(words, flag.alias, "--" + flag.name);
  }
  std::vector<const char*> argv = {"keima"};
  for (const std::string& argument : words) argv.push_back(argument.c_str());
  cxxopts::Options parser = make_parser(command);
  parser.allow_unrecognised_options();
  try {
    const cxxopts::ParseResult parsed = parser.parse(static_cast<int>(argv.size()), argv.data());
    for (const cxxopts::KeyValue& flag : parsed.arguments())
      values_.emplace(flag.key(), flag.value());
    operands_ = parsed.unmatched();
  } catch (const cxxopts::exceptions::missing_argument&) {
    throw UsageError("{} needs a value", arguments.back());
  } catch (const cxxopts::exceptions::exception& error) {
    throw UsageError("{}", error.what());
  }
  if (has("help")) return;

  for (const auto& [flag, value] : values_) {
    if (value.empty() || value.starts_with("--")) throw UsageError("--{} needs a value", flag);
  }
  for (const Flag& flag : command.flags) refuse_unused_values(flag, all(flag.name));
  for (const std::string& word : operands_) refuse_unknown_flag(command, word);
  const size_t wanted = command.operand.empty() ? 0 : 1;
  if (operands_.size() < wanted) throw UsageError("{} needs {}", command.name, command.operand);
  if (operands_.size() > wanted && !command.operand.ends_with("...")) {
    throw UsageError("unexpected argument '{}'", operands_[wanted]);
  }
  gather_settings();
}

std::vector<std::string> CommandLine::all(const std::string& flag) const {
  std::vector<std::string> values;
  for (auto [at, end] = values_.equal_range(flag); at != end; ++at) values.push_back(at->second);
  return values;
}

std::optional<std::string> CommandLine::text(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  return std::prev(values_.upper_bound(flag))->second;
}

std::string CommandLine::required(const std::string& flag) const {
  const std::optional<std::string> value = text(flag);
  if (!value) throw UsageError("{} needs --{}", command_.name, flag);
  return *value;
}

double CommandLine::number(const std::string& flag, double fallback, double min, double max) const {
  return has(flag) ? parse_flag(flag, required(flag), min, max) : fallback;
}

std::optional<int64_t> CommandLine::count(const std::string& flag, int64_t max) const {
  if (!has(flag)) return std::nullopt;
  return parse_flag<int64_t>(flag, required(flag), 1, max);
}

std::map<std::string, std::string> CommandLine::argument_names() const {
  std::map<std::string, std::string> names;
  for (const Flag& flag : command_.flags) {
    std::string word = flag.key.empty() ? flag.name : flag.key;
    std::ranges::replace(word, '-', '_');
    names[word] = "--" + flag.name;
  }
  return names;
}

void CommandLine::gather_settings() {
  settings_.configs = all("config");
  for (const std::string& text : all("set"))
    settings_.values.push_back(split_setting(text, "--set"));
  for (const Flag& flag : command_.flags) {
    if (!flag.own_default.empty()) settings_.defaults.push_back({flag.key, flag.own_default});
    if (!flag.key.empty() && has(flag.name))
      settings_.values.push_back({flag.key, required(flag.name), "--" + flag.name});
  }
}

}  // namespace keima
