#include "base/options.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

// Integers go through doubles too, unless that would round them, so that 1e6 and 32.0 are allowed.
template <typename Number>
Option number_option(std::string key, Number& field, Number min, Number max, bool whole,
                     std::string help) {
  const std::string kind = whole ? "a whole number" : "a number";
  std::string allowed = std::isinf(max) ? fmt::format("{} from {}, or inf", kind, min)
                                        : fmt::format("{} from {} to {}", kind, min, max);
  const auto set = [&field, min, max, whole](std::string_view text) {
    std::optional<Number> value = parse_number<Number>(text);
    const std::optional<double> real = parse_number<double>(text);
    if (!real || (whole && std::floor(*real) != *real)) return false;
    if (!value && std::abs(*real) < 0x1p31) value = static_cast<Number>(*real);
    if (!value || !(*value >= min && *value <= max)) return false;
    field = *value;
    return true;
  };
  const auto get = [&field] { return fmt::format("{}", field); };
  return {std::move(key), std::move(allowed), std::move(help), false, get, set};
}

}  // namespace

void Options::add(std::string key, int& field, int min, int max, std::string help) {
  options_.push_back(number_option(std::move(key), field, min, max, true, std::move(help)));
}

void Options::add(std::string key, int64_t& field, int64_t min, int64_t max, std::string help) {
  options_.push_back(number_option(std::move(key), field, min, max, true, std::move(help)));
}

void Options::add(std::string key, double& field, double min, double max, std::string help) {
  options_.push_back(number_option(std::move(key), field, min, max, false, std::move(help)));
}

void Options::add_limit(std::string key, double& field, int min, std::string help) {
  options_.push_back(
      number_option<double>(std::move(key), field, min, kNoLimit, true, std::move(help)));
}

void Options::add(std::string key, bool& field, std::string help) {
  add_enum(std::move(key), field, {"false", "true"}, std::move(help));
  options_.back().is_text = false;
}

void Options::add_text(std::string key, std::string& field, std::string allowed,
                       std::function<bool(std::string_view)> is_allowed, std::string help) {
  const auto set = [&field, is_allowed = std::move(is_allowed)](std::string_view text) {
    const std::string lower = lower_case(text);
    if (!is_allowed(lower)) return false;
    field = lower;
    return true;
  };
  options_.push_back(
      {std::move(key), std::move(allowed), std::move(help), true, [&field] { return field; }, set});
}

void Options::add_words(std::string key, std::string& field, std::string help) {
  const auto set = [&field](std::string_view text) {
    // A run's config.toml is written with no escapes.
    if (text != one_line(text) || text.find_first_of("\"\\") != std::string_view::npos)
      return false;
    field = text;
    return true;
  };
  options_.push_back({std::move(key), "text with no quote or backslash", std::move(help), true,
                      [&field] { return field; }, set});
}

void Options::add_choice(std::string key, std::string& field, const std::vector<std::string>& names,
                         std::string help) {
  add_indexed(
      std::move(key), names, std::move(help),
      [&field, names] { return static_cast<int>(std::ranges::find(names, field) - names.begin()); },
      [&field, names](int index) { field = names[index]; });
}

void Options::add_choice(std::string key, std::string& field, const std::vector<std::string>& names,
                         std::optional<std::string> (*canonical)(std::string_view),
                         std::string help) {
  add_choice(std::move(key), field, names, std::move(help));
  options_.back().set = [canonical, set = options_.back().set](std::string_view text) {
    return set(canonical(text).value_or(std::string(text)));
  };
}

void Options::add_indexed(std::string key, const std::vector<std::string>& names, std::string help,
                          const std::function<int()>& get, const std::function<void(int)>& set) {
  const auto set_name = [names, set](std::string_view text) {
    const auto found = std::ranges::find(names, lower_case(text));
    if (found != names.end()) set(static_cast<int>(found - names.begin()));
    return found != names.end();
  };
  std::string allowed = names.back();
  if (names.size() > 1)
    allowed = fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), allowed);
  options_.push_back({std::move(key), std::move(allowed), std::move(help), true,
                      [names, get] { return names[get()]; }, set_name});
}

const Option& Options::find(std::string_view key) const {
  const auto found = std::ranges::find(options_, key, &Option::key);
  if (found != options_.end()) return *found;
  std::vector<std::string> keys;
  keys.reserve(options_.size());
  for (const Option& option : options_) keys.push_back(option.key);
  throw UsageError("unknown key '{}'{}", key, suggestion(key, keys));
}

void Options::set(std::string_view key, std::string_view value) {
  const Option& option = find(key);
  if (!option.set(trim(value))) {
    throw UsageError("{} must be {}, not '{}'", key, option.allowed, value);
  }
  set_keys_.emplace(key);
}

}  // namespace keima
