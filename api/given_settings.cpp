#include "api/given_settings.h"

#include <algorithm>

#include "base/config_file.h"
#include "base/error.h"

namespace keima {

void GivenSettings::apply(Options& options) const {
  apply_configs(options);
  apply_values(options);
}

void GivenSettings::apply_configs(Options& options) const {
  for (const Assignment& given : defaults) options.find(given.key).set(given.value);
  for (const std::string& name : configs) load_config_or_preset(name, options);
}

void GivenSettings::apply_values(Options& options) const {
  for (const Assignment& given : values) {
    const Option& option = options.find(given.key);
    try {
      options.set(given.key, given.value);
    } catch (const UsageError&) {
      throw UsageError("{} must be {}, not '{}'", given.name(), option.allowed, given.value);
    }
  }
}

const Assignment* GivenSettings::find(std::string_view key) const {
  const auto last = std::ranges::find(values.rbegin(), values.rend(), key, &Assignment::key);
  return last == values.rend() ? nullptr : &*last;
}

void GivenSettings::require_keys_in(const KeyList& read) const {
  for (const Assignment& given : values) {
    const auto covers = [&](const std::string& name) {
      return given.key == name || given.key.starts_with(name + ".");
    };
    if (given.argument.empty() && std::ranges::none_of(read, covers)) refuse(given.key);
  }
}

void GivenSettings::refuse(std::string_view key) const {
  throw UsageError("{} has no effect on {}", key, caller);
}

}  // namespace keima
