#include "base/config_file.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <map>
#include <optional>
#include <ranges>

#include "base/build_info.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

bool is_plain_number(const std::string& text) {
  return text == std::to_string(parse_number<int>(text).value_or(0));
}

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

// Nothing for text that is not TOML.
std::optional<toml::table> table_of(const std::string& text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

struct ConfigComment {
  std::string above;  // Whole lines.
  std::string beside;
};

std::string_view comment_in(std::string_view line) {
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (quote == 0 && line[at] == '#') return line.substr(at);
    if (quote == line[at]) {
      quote = 0;
    } else if (quote == 0 && (line[at] == '"' || line[at] == '\'')) {
      quote = line[at];
    }
  }
  return {};
}

// By the key or section that each is above or beside. Those after the last have an empty name.
std::map<std::string, ConfigComment> comments_of(const std::string& text) {
  std::map<size_t, std::string> names;
  const std::optional<toml::table> file = table_of(text);
  if (!file) return {};
  for (const auto& [section, node] : *file) {
    const std::string name(section.str());
    names[section.source().begin.line] = name;
    if (!node.is_table()) continue;
    for (const auto& [key, value] : *node.as_table())
      names[key.source().begin.line] = name == "keima" ? name : name + "." + std::string(key.str());
  }
  std::map<std::string, ConfigComment> comments;
  size_t number = 0;
  for (const auto line : std::views::split(text, '\n')) {
    const auto next = names.lower_bound(++number);
    const std::string comment(comment_in(std::string_view(line.begin(), line.end())));
    if (comment.empty()) continue;
    const std::string name = next == names.end() ? "" : next->second;
    if (next != names.end() && next->first == number && name != "keima") {
      comments[name].beside = "  " + comment;
    } else {
      comments[name].above += comment + "\n";
    }
  }
  return comments;
}

const std::map<std::string_view, std::string_view>& presets() {
  static const std::map<std::string_view, std::string_view> texts = {
#include "presets.inc"
  };
  return texts;
}

}  // namespace

void load_config(const Path& path, Options& options) {
  load_text(path, read_file(path, kMaxConfigBytes), options);
}

void load_preset(const std::string& name, Options& options) {
  load_text(name, presets().at(name), options);
}

void load_config_or_preset(const std::string& name, Options& options) {
  std::error_code unreadable;
  const std::filesystem::file_type type = std::filesystem::status(name, unreadable).type();
  const bool is_absent = type == std::filesystem::file_type::not_found;
  // A run's folder may well be named after its preset.
  if (presets().contains(name) && (is_absent || type == std::filesystem::file_type::directory)) {
    return load_preset(name, options);
  }
  if (is_absent) {
    throw Error("cannot read {}: No such file or preset; the presets are {}", name,
                fmt::join(std::views::keys(presets()), ", "));
  }
  load_config(name, options);
}

bool is_written_by_keima(const Path& config) {
  const std::string text = plain_text(read_file(config, kMaxConfigBytes));
  return text.starts_with("[keima]\n") || text.find("\n[keima]\n") != std::string::npos;
}

std::string config_text(const Options& options, std::string_view notes, const Path& commented) {
  std::map<std::string, ConfigComment> comments;
  if (!commented.empty()) comments = comments_of(plain_text(read_file(commented, kMaxConfigBytes)));
  const auto with_comments = [&](const std::string& name, const std::string& line) {
    const ConfigComment comment = comments[name];
    comments.erase(name);
    return comment.above + line + comment.beside + "\n";
  };

  std::string text = with_comments("keima", "[keima]");
  text += fmt::format("format = {}\nversion = \"{}\"\ncommit = \"{}\"\n{}", kConfigFormat,
                      version(), commit(), notes);
  std::string section;
  for (const Option& option : options.all()) {
    const size_t dot = option.key.find('.');
    if (option.key.substr(0, dot) != section) {
      section = option.key.substr(0, dot);
      text += "\n" + with_comments(section, "[" + section + "]");
    }
    const char* quote = option.is_text && !is_plain_number(option.get()) ? "\"" : "";
    text += with_comments(option.key, fmt::format("{} = {}{}{}", option.key.substr(dot + 1), quote,
                                                  option.get(), quote));
  }
  for (const ConfigComment& rest : std::views::values(comments))
    text += rest.above + (rest.beside.empty() ? "" : rest.beside + "\n");
  return text;
}

}  // namespace keima
