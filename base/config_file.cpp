#include "base/config_file.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <map>
#include <ranges>

#include "base/build_info.h"
#include "base/encoding.h"
#include "base/error.h"

namespace keima {
namespace {

constexpr int kConfigFormat = 1;
constexpr int64_t kMaxConfigBytes = 1 << 20;

// Text that is copied from a web page has no-break spaces, which TOML refuses.
std::string plain_text(std::string_view bytes) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string text = with_plain_line_ends(decode_text(bytes).text);
  for (size_t at = 0; (at = text.find(kNoBreakSpace, at)) != std::string::npos;) {
    text.replace(at, kNoBreakSpace.size(), kNoBreakSpace.size(), ' ');
  }
  return text;
}

std::string value_text(const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  throw UsageError("{} takes one number, word or truth value", key);
}

void load_value(const Path& path, const std::string& key, const toml::node& node,
                Options& options) {
  try {
    if (key == "keima.format" && node.value_or(0) != kConfigFormat) {
      throw UsageError("this format needs a newer Keima");
    }
    if (key.starts_with("keima.")) return;
    options.set(key, value_text(options.find(key).key, node));
  } catch (const UsageError& error) {
    throw UsageError("{}:{}: {}", path.string(), node.source().begin.line, error.what());
  }
}

void load_text(const Path& path, std::string_view text, Options& options) {
  toml::table file;
  try {
    file = toml::parse(plain_text(text));
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: {}", path.string(), error.source().begin.line, error.description());
  }
  for (const auto& [section, node] : file) {
    if (const toml::table* table = node.as_table()) {
      for (const auto& [name, value] : *table) {
        load_value(path, fmt::format("{}.{}", section.str(), name.str()), value, options);
      }
    } else {
      load_value(path, std::string(section.str()), node, options);
    }
  }
}

}  // namespace

void load_config(const Path& path, Options& options) {
  load_text(path, read_file(path, kMaxConfigBytes), options);
}

void load_config_or_preset(const std::string& name, Options& options) {
  static const std::map<std::string_view, std::string_view> presets = {
#include "presets.inc"
  };
  std::error_code unreadable;
  const std::filesystem::file_type type = std::filesystem::status(name, unreadable).type();
  const bool is_absent = type == std::filesystem::file_type::not_found;
  // A run's folder may well be named after its preset.
  if (presets.contains(name) && (is_absent || type == std::filesystem::file_type::directory)) {
    return load_text(name, presets.at(name), options);
  }
  if (is_absent) {
    throw Error("cannot read {}: No such file or preset; the presets are {}", name,
                fmt::join(std::views::keys(presets), ", "));
  }
  load_config(name, options);
}

bool is_written_by_keima(const Path& config) {
  return read_file(config, kMaxConfigBytes).starts_with("[keima]\n");
}

std::string config_text(const Options& options, std::string_view notes) {
  std::string text = fmt::format("[keima]\nformat = {}\nversion = \"{}\"\ncommit = \"{}\"\n{}",
                                 kConfigFormat, version(), commit(), notes);
  std::string section;
  for (const Option& option : options.all()) {
    const size_t dot = option.key.find('.');
    if (option.key.substr(0, dot) != section) {
      section = option.key.substr(0, dot);
      text += fmt::format("\n[{}]\n", section);
    }
    const char* quote = option.is_text ? "\"" : "";
    text += fmt::format("{} = {}{}{}\n", option.key.substr(dot + 1), quote, option.get(), quote);
  }
  return text;
}

}  // namespace keima
