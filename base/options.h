#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace keima {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// A setting, bound to the field that holds it.
struct Option {
  std::string key;  // "section.name"
  std::string allowed;
  std::string help;
  bool is_text = false;  // TOML quotes it, unless it is a whole number.
  std::function<std::string()> get;
  std::function<bool(std::string_view)> set;  // False if the text is not allowed.
};

// The one declaration of each setting, from which config keys, --set, flags, --help and the
// reference page all come. A default is the field's initial value. The fields must outlive this.
class Options {
 public:
  void add(std::string key, int& field, int min, int max, std::string help);
  void add(std::string key, int64_t& field, int64_t min, int64_t max, std::string help);
  // A `max` of kNoLimit allows "inf".
  void add(std::string key, double& field, double min, double max, std::string help);
  void add(std::string key, bool& field, std::string help);
  // A whole number, or "inf".
  void add_limit(std::string key, double& field, int min, std::string help);
  void add_text(std::string key, std::string& field, std::string allowed,
                std::function<bool(std::string_view)> is_allowed, std::string help);
  // Any one line, with its case kept.
  void add_words(std::string key, std::string& field, std::string help);
  void add_choice(std::string key, std::string& field, const std::vector<std::string>& names,
                  std::string help);

  // `canonical` gives the name that an alias stands for.
  void add_choice(std::string key, std::string& field, const std::vector<std::string>& names,
                  std::optional<std::string> (*canonical)(std::string_view), std::string help);

  // `names` are in the order of the enumerators.
  template <typename Enum>
  void add_enum(std::string key, Enum& field, const std::vector<std::string>& names,
                std::string help) {
    add_indexed(
        std::move(key), names, std::move(help), [&field] { return static_cast<int>(field); },
        [&field](int index) { field = static_cast<Enum>(index); });
  }

  // For a field of any other type.
  void add(Option option) { options_.push_back(std::move(option)); }

  // Both throw a UsageError for an unknown key, and `set` for a value that is not allowed.
  const Option& find(std::string_view key) const;
  void set(std::string_view key, std::string_view value);

  // Whether `set` has been called for the key.
  bool was_set(std::string_view key) const { return set_keys_.contains(key); }
  const std::vector<Option>& all() const { return options_; }

 private:
  void add_indexed(std::string key, const std::vector<std::string>& names, std::string help,
                   const std::function<int()>& get, const std::function<void(int)>& set);

  std::vector<Option> options_;
  std::set<std::string, std::less<>> set_keys_;
};

}  // namespace keima
